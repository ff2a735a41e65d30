"""The distance between the codes of each pair of images."""

from collections import Counter
from collections.abc import Iterator
from math import comb, inf

import polars as pl

from irisassets import evaluation, recognition
from irisassets.arrays import Mask
from irisassets.catalog.conditions import UNCOMPRESSED
from irisassets.catalog.parts import scan
from irisassets.catalog.recipes import recipe
from irisassets.catalog.study import Study
from irisassets.catalog.table import Block, Cell, Column, Table
from irisassets.catalog.work import Work
from irisassets.tables import codes, columns, ground_truth, images, imported, variants
from irisassets.tables.roster import Roster
from irisassets.tables.segmentations import KEPT, TRUTH

VERSION = 1
MOST_ROWS = 2_000_000  # of one condition that a worker holds at once


def plan(study: Study) -> Iterator[Block]:
    for system in codes.systems(study):
        if system.conditions != [UNCOMPRESSED]:
            scenarios = ["CCC", "CUC"]
        elif study.grid.fusion and system.segmenter != TRUTH and ground_truth.covered(study):
            scenarios = ["CCC", "GT"]
        else:
            scenarios = ["CCC"]
        cells: dict[Cell, str] = {
            (system.segmenter, extractor, scenario): study.whole(
                recipe(
                    "scores",
                    VERSION,
                    system.recipe_for(UNCOMPRESSED, extractor),
                    scenario == "GT" and ground_truth.RECIPE,
                    study.grid.impostors,
                    evaluation.IMPOSTOR_CAP,
                )
            )
            for extractor in system.extractors
            for scenario in scenarios
            if scenario != "GT" or extractor in codes.FUSION_EXTRACTORS
        }
        conditions = {condition: variants.recipe_for(condition).key for condition in system.conditions}
        pairs = max(1, sum(count_pairs(study, system.images)))
        for group in [cells] if pairs * len(cells) <= MOST_ROWS else [dict([cell]) for cell in cells.items()]:
            yield Block(conditions, group, rows=pairs)
    yield from imported.blocks(study, VERSION, max(1, sum(count_pairs(study, study.named()))))


def count_pairs(study: Study, names: list[str]) -> tuple[int, int]:
    """Genuine and impostor."""
    eyes = Counter((study.images[name].subject, study.images[name].eye) for name in names)
    genuine = sum(comb(count, 2) for count in eyes.values())
    impostor = comb(len(eyes), 2) if study.grid.impostors == "first" else comb(len(names), 2) - genuine
    return genuine, min(impostor, evaluation.IMPOSTOR_CAP)


def notes(study: Study) -> Iterator[str]:
    genuine, impostor = count_pairs(study, study.named())
    if not genuine:
        yield f"{study.name} has no genuine pairs, since no eye has two images. It has no EER."
    elif not impostor:
        yield f"{study.name} has no impostor pairs, since it has only one eye. It has no EER."
    yield from imported.notes(study)


def compute(work: Work) -> Iterator[pl.DataFrame]:
    roster = work.once(Roster.of)
    for (segmenter, extractor, scenario), pairs in (_imported if work.givens else _matched)(work, roster):
        yield pairs.with_columns(
            segmenter=pl.lit(segmenter), extractor=pl.lit(extractor), scenario=pl.lit(scenario)
        )


def _imported(work: Work, roster: Roster) -> Iterator[tuple[Cell, pl.DataFrame]]:
    (cell,) = work.cells
    given = scan([work.given]).collect()
    pairs = roster.named_pairs.join(given, on=("enrolled", "probe"), how="left", maintain_order="left")
    yield cell, pairs.with_columns(pl.col("score").fill_null(inf), failed=pl.col("score").is_null())


def _matched(work: Work, roster: Roster) -> Iterator[tuple[Cell, pl.DataFrame]]:
    segmenters = {TRUTH} if any(scenario == "GT" for *_, scenario in work.cells) else set()
    segmenters |= {name for segmenter in work.wanted() for name in (segmenter, segmenter.removesuffix(KEPT))}
    stored = (
        work.scan("codes", {UNCOMPRESSED, work.item})
        .filter(pl.col("segmenter").is_in(segmenters))
        .select("condition", "segmenter", "extractor", "image_id", "code", attempted=True)
        .collect()
        .partition_by("condition", "segmenter", "extractor", as_dict=True)
    )
    for segmenter, extractor, scenario in work.cells:
        enrolment = {
            "CCC": (work.item, segmenter),
            "CUC": (UNCOMPRESSED, segmenter.removesuffix(KEPT)),
            "GT": (UNCOMPRESSED, TRUTH),
        }[scenario]
        sides = [stored.get((*side, extractor)) for side in (enrolment, (work.item, segmenter))]
        if sides[0] is None or sides[1] is None:
            continue
        enrolled, probes = (
            roster.images.join(side, on="image_id", how="left", maintain_order="left")
            for side in sides
            if side is not None
        )
        # An image with no row (outside the test half, or without ground truth) is no failure: it has no pairs.
        covered = _given(enrolled["attempted"]) & _given(probes["attempted"])
        first, second, genuine = roster.pairs_among(covered, anew=TRUTH in enrolment)
        score = recognition.match(
            enrolled["code"].to_list(), probes["code"].to_list(), first, second, extractor
        )
        failed = ~(_given(enrolled["code"])[first] & _given(probes["code"])[second])
        named = roster.named_pairs if covered.all() else roster.name(first, second, genuine)
        yield (segmenter, extractor, scenario), named.with_columns(failed=failed, score=score)


def _given(values: pl.Series) -> Mask:
    return values.is_not_null().to_numpy()


def read(work: Work, condition: str, roster: Roster) -> Iterator[tuple[Cell, pl.DataFrame]]:
    """The stored scores of each of the work's cells, with the images as positions `first` and `second`."""
    for cell in work.cells:
        yield cell, of_system(work.scan("scores", [condition]), cell, roster)


def of_system(scores: pl.LazyFrame, system: Cell, roster: Roster) -> pl.DataFrame:
    segmenter, extractor, scenario = system
    rows = scores.filter(segmenter=segmenter, extractor=extractor, scenario=scenario)
    position = pl.col("enrolled", "probe").cast(pl.Enum(roster.names)).to_physical().cast(pl.Int32)
    return (
        rows.select(position, "genuine", "failed", "score")
        .rename({"enrolled": "first", "probe": "second"})
        .collect()
    )


TABLE = Table(
    name="scores",
    description="One row for each compared pair of images, condition, segmenter, extractor and scenario.",
    stage="recognition",
    version=VERSION,
    reads=(images.TABLE, codes.TABLE),
    columns=columns.DATASET
    | columns.CONDITION
    | columns.SYSTEM
    | {
        "enrolled": Column(pl.String, "image_id of the enrolled image, the earlier by name."),
        "probe": Column(pl.String, "image_id of the probe."),
        "genuine": Column(pl.Boolean, "Both images show the same eye."),
        "failed": Column(pl.Boolean, "One side has no code, so the score is the worst possible."),
        "score": Column(pl.Float32, "Distance: low means the same eye."),
    },
    key=("condition", "segmenter", "extractor", "scenario", "enrolled", "probe"),
    item="condition",
    cell=("segmenter", "extractor", "scenario"),
    plan=plan,
    compute=compute,
    summary=lambda rows: (
        rows.filter(condition=UNCOMPRESSED, scenario="CCC", failed=False)
        .group_by("extractor", "genuine")
        .agg(mean_uncompressed_score=pl.mean("score"))
    ),
    notes=notes,
)
