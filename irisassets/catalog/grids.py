"""A grid: the conditions and the algorithms that a data set is run with."""

from collections.abc import Callable
from itertools import product
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from irisassets.catalog.conditions import UNCOMPRESSED, Condition
from irisassets.compression import CODECS
from irisassets.quality import METRICS
from irisassets.recognition import EXTRACTORS
from irisassets.registry import Registry
from irisassets.segmentation import SEGMENTERS

MOST_CONDITIONS = 2000


class Section(BaseModel):
    """A part of the settings file. A mistyped key is an error, never ignored."""

    model_config = ConfigDict(extra="forbid", frozen=True)


def _members_of(registry: Registry[Any]) -> Callable[[list[str]], list[str]]:
    def check(typed: list[str]) -> list[str]:
        names = [name if name in registry else name.strip().lower() for name in typed]
        for name in names:
            registry[name]
        return list(dict.fromkeys(names))

    return check


class Grid(Section):
    """The defaults are the grid `quick`."""

    codecs: Annotated[list[str], AfterValidator(_members_of(CODECS))] = ["jpg", "j2k", "jxr"]
    ratios: list[Annotated[float, Field(gt=1, le=10_000)]] = [5, 10, 20, 40, 60]
    bytes: list[Annotated[int, Field(ge=100, le=100_000_000)]] = []
    basis: Literal["grey", "bmp24", "paper"] = "grey"
    precompression: list[Annotated[int, Field(ge=1, le=100, strict=True)]] = [75]
    metrics: Annotated[list[str], AfterValidator(_members_of(METRICS))] = list(METRICS.built_in)
    segmenters: Annotated[list[str], AfterValidator(_members_of(SEGMENTERS))] = ["caht", "wahet"]
    extractors: Annotated[list[str], AfterValidator(_members_of(EXTRACTORS))] = list(EXTRACTORS.built_in)
    fusion: bool = True
    kept_boundaries: bool = True
    impostors: Literal["first", "all"] = "first"

    @model_validator(mode="before")
    @classmethod
    def _bytes_replace_ratios(cls, typed: Any) -> Any:
        return {"ratios": [], **typed} if isinstance(typed, dict) and typed.get("bytes") else typed

    @model_validator(mode="after")
    def _of_a_sane_size(self) -> "Grid":
        count = len(self.codecs) * (len(self.ratios) + len(self.bytes)) * (len(self.precompression) + 1)
        if count > MOST_CONDITIONS:
            raise ValueError(f"it has {count:,} conditions, and the limit is {MOST_CONDITIONS:,}")
        return self

    @property
    def measured(self) -> list[str]:
        """The conditions that get metrics and segmentation errors."""
        return self._conditions("bmp24" if self.basis == "paper" else self.basis)

    @property
    def recognised(self) -> list[str]:
        """The conditions that get codes, scores and error rates."""
        return self._conditions("grey" if self.basis == "paper" else self.basis)

    @property
    def conditions(self) -> list[str]:
        return list(dict.fromkeys(self.measured + self.recognised))

    def _conditions(self, basis: str) -> list[str]:
        sizes = [(basis, ratio) for ratio in self.ratios] + [("bytes", size) for size in self.bytes]
        compressed = (
            str(Condition(codec, *size, quality))
            for codec, size, quality in product(self.codecs, sizes, [None, *self.precompression])
        )
        return list(dict.fromkeys([UNCOMPRESSED, *compressed]))


BUILT_IN = {
    "none": Grid(codecs=[]),
    "quick": Grid(),
    "paper": Grid(
        ratios=list(range(15, 80, 5)), basis="paper", precompression=[70, 75, 80, 100], kept_boundaries=False
    ),
}
