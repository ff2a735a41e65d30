"""How small the images may be: the figures, and what they mean in plain sentences."""

import math
from dataclasses import dataclass

import polars as pl

from irisassets.catalog import upgrade
from irisassets.catalog.design import UNCOMPRESSED
from irisassets.catalog.store import Store
from irisassets.database import connection as database
from irisassets.errors import InputError
from irisassets.evaluation.bootstrap import ALPHA
from irisassets.report import wording
from irisassets.tables import columns, rejections
from irisassets.tables.images import IMAGES
from irisassets.tables.mapping import Row
from irisassets.tables.scores import SCORES

SCENARIOS = {
    "CUC": "If the enrolled images stay uncompressed (CUC)",
    "CCC": "If the enrolled images are compressed too (CCC)",
}

_SYSTEM = """
    SELECT segmenter, extractor, eer, impostor_pairs FROM systems
    WHERE dataset = $dataset AND (segmenter, extractor) IN (
        SELECT segmenter, extractor FROM eers WHERE dataset = $dataset AND codec <> 'none' AND precompression IS NULL
    )
    ORDER BY place"""
_CELLS = f"""
    SELECT {", ".join(columns.CONDITION | columns.SYSTEM)}, $segmenter AS baseline, [$far::DOUBLE] AS fars
    FROM eers JOIN segmenters USING (dataset, segmenter)
    WHERE dataset = $dataset AND $segmenter IN (segmenter, keeps) AND extractor = $extractor
        AND codec <> 'none' AND precompression IS NULL AND split = 'all'"""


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
        return (
            f"The system is {wording.system(self.segmenter, self.extractor)}"
            f"{', the most accurate of those run on compressed images' * self.chosen} "
            f"(EER {wording.percent(self.eer)}). Its threshold is fixed on the uncompressed images, so that it "
            f"accepts at most {100 * self.far:g} % of impostors. There it rejects "
            f"{wording.percent(self.budgets['uncompressed_frr'][0])} of genuine attempts."
        )

    def verdict(self, scenario: str) -> list[str]:
        safe, measured = self.safe(scenario), self.measured(scenario)
        unsafe = self.sizes.filter(pl.col("mean_bytes").is_null(), scenario=scenario)
        opening = SCENARIOS[scenario]
        limit = f"the rise in false rejections within {wording.points(self.tolerance)}, with 95 % confidence"
        if len(safe):
            sentences = [f"{opening}, these sizes and all larger tested ones keep {limit}: {sizes_of(safe)}."]
        else:
            sentences = [f"{opening}, no tested size is shown to keep {limit}."]
        if len(unsafe):
            least, supported = self.least_tolerance(scenario)
            others = wording.listed(map(wording.codec, unsafe["codec"]))
            sentences.append(
                f"{f'For {others} none does, and the' if len(safe) else 'The'} smallest tolerance that this data "
                f"supports is {wording.points(least)}, for {sizes_of(supported)}."
            )
            unproven = measured.join(safe, on="codec", how="anti", maintain_order="left")
            same = unproven.select(supported.columns).equals(supported)
            if len(unproven):
                sentences.append(
                    f"As measured, with no allowance for chance, the rise is within {wording.points(self.tolerance)} "
                    f"down to {'just these sizes' if same else sizes_of(unproven)}."
                )
        return sentences + self.false_accepts(pl.concat([safe, measured]))

    def false_accepts(self, sizes: pl.DataFrame) -> list[str]:
        """A warning if they double at any of these sizes. Blurred eyes look alike, which also spares rejections."""
        worst = sizes.filter(pl.col("far_change") > self.far).sort("far_change", "codec").tail(1)
        return [
            f"Mind the false accepts: with {sizes_of(worst)} ({scenario}) they rise by {wording.points(change)}."
            for scenario, change in worst.select("scenario", "far_change").iter_rows()
        ]

    def least_tolerance(self, scenario: str) -> tuple[float, pl.DataFrame]:
        """Among the codecs that have no safe size: the tolerance that would give one some, and those sizes."""
        unsafe = self.sizes.filter(pl.col("mean_bytes").is_null(), scenario=scenario)
        least = rounded_up(min(unsafe["least_tolerance"]))
        supported = unsafe.filter(pl.col("least_tolerance") <= least)
        return least, supported.select("codec", mean_bytes="mean_bytes_at_least_tolerance").sort(
            "mean_bytes", "codec"
        )

    @property
    def caveat(self) -> str | None:
        """Where the number of subjects alone rules the tolerance out."""
        subjects = self.budgets["subjects"][0]
        if (floor := 1 - ALPHA ** (1 / subjects)) <= self.tolerance:
            return None
        needed = math.ceil(math.log(ALPHA) / math.log1p(-self.tolerance))
        return (
            f"With {wording.count(subjects, 'subject')}, no bound can be under {wording.points(rounded_up(floor))} "
            "even if no decision changes, since a fault that strikes fewer people could have missed them all. "
            f"Showing {wording.points(self.tolerance)} takes at least {needed:,} subjects."
        )

    def safe(self, scenario: str) -> pl.DataFrame:
        """Each codec's smallest size that is shown to be within the tolerance, the smallest first."""
        return self.named_in("condition", scenario)

    def measured(self, scenario: str) -> pl.DataFrame:
        """The same by the measured rise, which promises nothing for other people's eyes."""
        return self.named_in("condition_as_measured", scenario)

    def named_in(self, column: str, scenario: str) -> pl.DataFrame:
        """The budgets of the conditions in this column of the view `advice`."""
        named = self.sizes.filter(scenario=scenario).select("scenario", condition=column)
        return self.budgets.join(named, on=["scenario", "condition"], how="semi").sort("mean_bytes", "codec")


def advise(
    store: Store,
    dataset: str,
    far: float = 0.001,
    tolerance: float = 0.01,
    segmenter: str | None = None,
    extractor: str | None = None,
) -> Advice:
    with database.connect(store, dataset) as connection:
        for sentence in database.out_of_step(connection):
            raise InputError(sentence)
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
                "computed", _rejections(store, dataset, database.rows(connection, _CELLS, names))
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
    if sizes.is_empty():
        raise InputError(f"No image of {dataset} could be compressed. The table variants has the reasons.")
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


def _rejections(store: Store, dataset: str, cells: pl.DataFrame) -> pl.DataFrame:
    images, scores = (upgrade.read(store, table, dataset) for table in (IMAGES, SCORES))
    rows = rejections.count(cells.lazy(), images, images, scores.filter(condition=UNCOMPRESSED), scores)
    return upgrade.conform(rows, rejections.REJECTIONS).with_columns(dataset=pl.lit(dataset)).collect()


def sizes_of(budgets: pl.DataFrame) -> str:
    """Achieved sizes, never targets."""
    rows = budgets.select("codec", "mean_bytes").iter_rows()
    return wording.listed(f"{wording.codec(codec)} at {size:,.0f} bytes" for codec, size in rows)


def rounded_up(fraction: float) -> float:
    """To a tenth of a point, so that the printed figure can be typed as the tolerance."""
    tenths = math.ceil(round(1000 * fraction, 9))
    return (tenths + (tenths / 1000 < fraction)) / 1000
