"""How small the images may be: the figures, and what they mean in plain sentences."""

import math
from dataclasses import dataclass

import polars as pl

from irisassets.catalog import database, settings
from irisassets.catalog.conditions import UNCOMPRESSED, parse
from irisassets.catalog.store import Store
from irisassets.catalog.table import Row
from irisassets.errors import InputError
from irisassets.evaluation.bootstrap import ALPHA
from irisassets.tables import rejections, scores
from irisassets.tables.roster import Roster
from irisassets.tables.segmentations import KEPT

SCENARIOS = {
    "CUC": "If only the probes are compressed (CUC)",
    "CCC": "If the enrolled images are compressed too (CCC)",
}
CODEC_NAMES = {
    "jpg": "JPEG",
    "j2k": "JPEG 2000",
    "jxr": "JPEG XR",
    "avif": "AVIF",
    "jxl": "JPEG XL",
    "webp": "WebP",
}

_SYSTEM = """
    SELECT segmenter, extractor, eer, impostor_pairs FROM systems
    WHERE dataset = $dataset AND (segmenter, extractor) IN (
        SELECT segmenter, extractor FROM eers WHERE dataset = $dataset AND codec <> 'none' AND precompression IS NULL
    )
    ORDER BY place"""


@dataclass(frozen=True)
class Advice:
    """`budgets` and `sizes` are one system's rows of the views `budgets` and `advice`. Rates are fractions."""

    segmenter: str
    extractor: str
    chosen: bool  # as the most accurate, and not by the user
    eer: float
    far: float
    tolerance: float
    budgets: pl.DataFrame
    sizes: pl.DataFrame

    @property
    def setting(self) -> str:
        """Which system this is about, and how it does before compression."""
        system = (
            self.segmenter if self.segmenter == self.extractor else f"{self.segmenter} with {self.extractor}"
        )
        return (
            f"The system is {system}{', the most accurate of those run on compressed images' * self.chosen} "
            f"(EER {100 * self.eer:.2f} %). Its threshold is fixed so that it accepts {100 * self.far:g} % of "
            f"impostors on the uncompressed images, where it rejects {100 * self.budgets['uncompressed_frr'][0]:.2f} % "
            "of genuine attempts."
        )

    def verdict(self, scenario: str) -> list[str]:
        sizes = self.sizes.filter(scenario=scenario)
        safe, unsafe = sizes.drop_nulls("mean_bytes"), sizes.filter(pl.col("mean_bytes").is_null())
        limit = f"the rise in false rejections within {_points(self.tolerance)}, with 95 % confidence"
        sentences = [f"{SCENARIOS[scenario]}, no tested size is shown to keep {limit}."]
        if len(safe):
            sentences = [
                f"{SCENARIOS[scenario]}, these sizes and all larger ones keep {limit}: {_list(safe)}."
            ]
        if len(unsafe):
            tolerance = _rounded_up(min(unsafe["least_tolerance"]))
            among = (
                f"For {', '.join(_name(codec) for codec in unsafe['codec'])} none does; the"
                if len(safe)
                else "The"
            )
            sentences.append(
                f"{among} smallest tolerance that this data supports is {_points(tolerance)}, for "
                f"{_list(self._within(scenario, tolerance).join(unsafe, on='codec', how='semi'))}."
            )
        if not len(safe) and len(wider := self._within(scenario, tolerance + self.tolerance)):
            sentences.append(f"A tolerance of {_points(tolerance + self.tolerance)} allows {_list(wider)}.")
        return sentences

    @property
    def caveat(self) -> str | None:
        """Where the number of subjects alone rules the tolerance out."""
        subjects = self.budgets["subjects"][0]
        if (floor := 1 - ALPHA ** (1 / subjects)) <= self.tolerance:
            return None
        needed = math.ceil(math.log(ALPHA) / math.log1p(-self.tolerance))
        return (
            f"With {subjects:,} subjects no bound can be under {_points(_rounded_up(floor))}, even if nothing "
            f"changes: a rarer fault could have missed them all. Showing {_points(self.tolerance)} takes at least "
            f"{needed:,} subjects."
        )

    def _within(self, scenario: str, tolerance: float) -> pl.DataFrame:
        within = self.budgets.filter(pl.col("needed_tolerance") <= tolerance, scenario=scenario)
        return within.sort("mean_target_bytes").unique("codec", keep="first").sort("mean_bytes", "codec")


def advise(
    store: Store,
    dataset: str,
    far: float = 0.001,
    tolerance: float = 0.01,
    segmenter: str | None = None,
    extractor: str | None = None,
) -> Advice:
    with database.connect(store) as connection:
        systems = database.rows(connection, _SYSTEM, {"dataset": dataset})
        system = _choose(systems, dataset, segmenter, extractor)
        names = {
            "dataset": dataset,
            "segmenter": system["segmenter"],
            "extractor": system["extractor"],
            "far": far,
        }
        if far not in rejections.FARS:
            # The connection is to a private copy, so the views can be fed with rows for any rate.
            connection.register(
                "computed", _rejections(store, dataset, names["segmenter"], names["extractor"], far)
            )
            connection.execute("CREATE OR REPLACE VIEW rejections AS FROM computed")
        connection.execute("SET VARIABLE tolerance = ?", [tolerance])
        where = " AND ".join(f"{name} = ${name}" for name in names)
        budgets, sizes = (
            database.rows(connection, f"FROM {view} WHERE {where}", names) for view in ("budgets", "advice")
        )
    if budgets.is_empty():
        raise InputError(
            f"{dataset} has {system['impostor_pairs']:,} impostor pairs, too few for a false accept rate of {far:g}. "
            'Ask for a higher one with --far, or set impostors = "all" in its grid.'
        )
    chosen = len(systems) > 1 and not (segmenter or extractor)
    return Advice(
        system["segmenter"], system["extractor"], chosen, system["eer"], far, tolerance, budgets, sizes
    )


def _choose(systems: pl.DataFrame, dataset: str, segmenter: str | None, extractor: str | None) -> Row:
    if systems.is_empty():
        raise InputError(
            f"{dataset} has no error rates for compressed images. That takes a grid with codecs, segmenters and "
            "extractors, and at least two eyes, one of them with two images."
        )
    for column, name in (("segmenter", segmenter), ("extractor", extractor)):
        known = sorted(set(systems[column]))
        if name is not None and name not in known:
            raise InputError(
                f"{dataset} was not run with the {column} {name!r}. Choose from: {', '.join(known)}."
            )
        systems = systems if name is None else systems.filter(pl.col(column) == name)
    return systems.row(0, named=True)


def _rejections(store: Store, dataset: str, segmenter: str, extractor: str, far: float) -> pl.DataFrame:
    known = settings.load(store)
    roster = Roster.from_images(
        store.scan("images", dataset), known.grid(known.dataset(dataset).grid).impostors
    )
    stored = store.scan("scores", dataset)
    before = scores.of_system(stored.filter(condition=UNCOMPRESSED), (segmenter, extractor, "CCC"), roster)
    cells = store.scan("eers", dataset).filter(
        pl.col("segmenter").is_in([segmenter, segmenter + KEPT]),
        pl.col("precompression").is_null() & (pl.col("condition") != UNCOMPRESSED),
        extractor=extractor,
        split="all",
    )
    rows = []
    for condition, *system in cells.select("condition", *rejections.TABLE.cell).collect().iter_rows():
        after = scores.of_system(stored.filter(condition=condition), tuple(system), roster)
        found = rejections.rows(tuple(system), before, after, roster, [far])
        rows += [{"dataset": dataset, **parse(condition).columns, **row} for row in found]
    return pl.DataFrame(rows, rejections.TABLE.schema)


def _name(codec: str) -> str:
    return CODEC_NAMES.get(codec, codec)


def _list(sizes: pl.DataFrame) -> str:
    return ", ".join(
        f"{_name(codec)} at {size:,.0f} bytes"
        for codec, size in sizes.select("codec", "mean_bytes").iter_rows()
    )


def _rounded_up(fraction: float) -> float:
    """To a tenth of a point, so that the printed figure can be typed as the tolerance."""
    return math.ceil(round(1000 * fraction, 9)) / 1000


def _points(fraction: float) -> str:
    return f"{100 * fraction:.3g} percentage point{'s' * (round(100 * fraction, 6) != 1)}"
