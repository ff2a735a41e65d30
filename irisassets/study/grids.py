"""A grid: the conditions and the algorithms that a data set is run with."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from irisassets.compression import CODECS
from irisassets.kinds import WHOLE, Kind
from irisassets.quality import METRICS
from irisassets.recognition import EXTRACTORS
from irisassets.registry import Registry
from irisassets.segmentation import SEGMENTERS

MOST_CONDITIONS = 2000

# The systems that foresee how other people's matchers fare on small files, which our most accurate one does not.
# They ask for the fewest pairs, since an extractor has the same ones in all grids, and the papers need FVC's for lg.
PANEL: list[dict[str, Any]] = [
    {"segmenters": [segmenter], "extractors": [extractor], "impostors": "first"}
    | {"metrics": [], "fusion": False, "kept_boundaries": False, "identification": False}
    for segmenter, extractor in (("osiris", "daugman"), ("wahet", "lg"))
]
# What the grid `storage` tries. The other combinations of its codecs, kinds and sizes never decide a recommendation.
STORAGE_FILES: list[dict[str, Any]] = [
    {"codecs": ["iso-tuned"], "kinds": ["masked"]},
    {"codecs": ["iso-tuned"], "kinds": ["whole"], "bytes": [4000, 8000, 16000]},
    {"codecs": ["iso-tuned"], "kinds": ["cropped"], "bytes": [4000]},
    {"codecs": ["iso"], "kinds": ["masked"], "bytes": [4000]},
]

Impostors = Literal["first", "sample", "all"]  # from the fewest pairs to the most


class Section(BaseModel):
    """A part of the settings file. A mistyped key is an error, never ignored."""

    model_config = ConfigDict(extra="forbid", frozen=True)


def _names_in(registry: Registry[Any]) -> AfterValidator:
    """An unknown name is no error yet: a missing plug-in must stop only the data sets that use it."""
    return AfterValidator(
        lambda typed: list(
            dict.fromkeys(name if name in registry else name.strip().lower() for name in typed)
        )
    )


class Grid(Section):
    """The defaults are the grid `quick`."""

    like: str = "quick"  # the built-in grid that gives the keys which are left out
    codecs: Annotated[list[str], _names_in(CODECS)] = ["jpg", "j2k", "jxr"]
    kinds: Annotated[list[Kind], Field(min_length=1)] = [WHOLE]
    ratios: list[Annotated[float, Field(gt=1, le=10_000)]] = [5, 10, 20, 40, 60]
    bytes: list[Annotated[int, Field(ge=100, le=100_000_000)]] = []
    basis: Literal["grey", "bmp24", "paper"] = "grey"
    precompression: list[Annotated[int, Field(ge=1, le=100, strict=True)]] = [75]
    metrics: Annotated[list[str], _names_in(METRICS)] = list(METRICS.built_in)
    segmenters: Annotated[list[str], _names_in(SEGMENTERS)] = ["caht", "wahet"]
    extractors: Annotated[list[str], _names_in(EXTRACTORS)] = ["lg", "qsw", "ko", "dct"]
    fusion: bool = True
    kept_boundaries: bool = False
    impostors: Impostors = "first"
    identification: bool = False
    panel: bool = False  # adds the systems of `PANEL`

    @model_validator(mode="before")
    @classmethod
    def _with_the_keys_left_out(cls, typed: Any) -> Any:
        if not isinstance(typed, dict):
            return typed
        if typed.get("bytes"):
            typed = {"ratios": [], **typed}
        if "like" not in typed:
            return typed
        if (base := BUILT_IN.get(str(typed["like"]))) is None:
            raise ValueError(f"like names a built-in grid, and not {typed['like']!r}: {', '.join(BUILT_IN)}")
        return base.model_dump() | typed

    @model_validator(mode="after")
    def _of_a_sane_size(self) -> "Grid":
        sizes = len(self.ratios) + len(self.bytes)
        count = len(self.codecs) * len(self.kinds) * sizes * (len(self.precompression) + 1)
        if count > MOST_CONDITIONS:
            raise ValueError(f"it has {count:,} conditions, and the limit is {MOST_CONDITIONS:,}")
        return self

    @property
    def algorithms(self) -> list[tuple[Registry[Any], list[str]]]:
        return [
            (CODECS, self.codecs),
            (METRICS, self.metrics),
            (SEGMENTERS, self.segmenters),
            (EXTRACTORS, self.extractors),
        ]

    def plain(self) -> list["PlainGrid"]:
        """The grid as a union of simple ones, in each of which every value meets every other."""
        values = self.model_dump()
        bases: list[dict[str, Any]] = [{}]
        if self.basis == "paper":  # short for one basis for quality and masks, and another for recognition
            bases = [{"basis": "bmp24", "recognises": False}, {"basis": "grey", "measures": False}]
        storage = BUILT_IN["storage"]
        is_storage = all(values[key] == getattr(storage, key) for key in ("like", "codecs", "kinds", "bytes"))
        return [
            PlainGrid.model_validate(values | basis | files | system)
            for basis in bases
            for files in (STORAGE_FILES if is_storage else [{}])
            for system in ([{}, *PANEL] if self.panel else [{}])
        ]


class PlainGrid(Grid):
    measures: bool = True  # its conditions get metrics and segmentation errors
    recognises: bool = True  # they get codes, scores and error rates


BUILT_IN: dict[str, Grid] = {
    "none": Grid(codecs=[]),
    "masks": Grid(
        codecs=[],
        metrics=[],
        segmenters=list(SEGMENTERS.built_in),
        extractors=["lg", "daugman"],
        fusion=False,
    ),
    "quick": Grid(),
    "paper": Grid(ratios=list(range(15, 80, 5)), basis="paper", precompression=[70, 75, 80, 100]),
    "storage": Grid(
        codecs=["iso", "iso-tuned"],
        kinds=["whole", "cropped", "masked"],
        bytes=[1400, 2000, 3000, 4000, 8000, 16000],
        precompression=[],
        metrics=[],
        segmenters=["learned"],
        extractors=["daugman"],
        fusion=False,
        impostors="sample",
        identification=True,
        panel=True,
    ).model_copy(update={"like": "storage"}),
}
FOR_NEW_DATASETS = ("quick", "storage")
