"""What compression does to a system whose threshold was fixed on the uncompressed images."""

from collections.abc import Iterator, Sequence

import polars as pl

from irisassets import evaluation
from irisassets.catalog.conditions import UNCOMPRESSED, parse
from irisassets.catalog.recipes import digest
from irisassets.catalog.study import Study
from irisassets.catalog.table import Block, Cell, Column, Row, Table
from irisassets.catalog.work import Work
from irisassets.tables import columns, images, scores
from irisassets.tables.roster import Roster
from irisassets.tables.segmentations import KEPT

VERSION = 1
FARS = (0.01, 0.001, 0.0001)


def baseline_of(system: Cell) -> Cell:
    segmenter, extractor, _ = system
    return segmenter.removesuffix(KEPT), extractor, "CCC"


def plan(study: Study) -> Iterator[Block]:
    blocks = study.blocks(scores.TABLE)
    baselines = {
        cell: (block.items[UNCOMPRESSED], key)
        for block in blocks
        if UNCOMPRESSED in block.items
        for cell, key in block.cells.items()
    }
    for block in blocks:
        single = {
            condition: key
            for condition, key in block.items.items()
            if condition != UNCOMPRESSED and parse(condition).precompression is None
        }
        cells = {
            cell: digest("rejections", VERSION, key, baselines[baseline_of(cell)])
            for cell, key in block.cells.items()
            if baseline_of(cell) in baselines
        }
        yield Block(single, cells, rows=len(FARS))


def compute(work: Work) -> Iterator[Row]:
    roster, before = work.once(Roster.of), work.once(_uncompressed)
    for system, after in scores.read(work, work.item, roster):
        yield from rows(system, before[baseline_of(system)], after, roster, FARS)


def _uncompressed(work: Work) -> dict[Cell, pl.DataFrame]:
    stored, roster = work.scan("scores", [UNCOMPRESSED]), work.once(Roster.of)
    return {system: scores.of_system(stored, system, roster) for system in set(map(baseline_of, work.cells))}


def rows(
    system: Cell, before: pl.DataFrame, after: pl.DataFrame, roster: Roster, fars: Sequence[float]
) -> Iterator[Row]:
    """From the scores of the same pairs. A FAR that the impostors are too few for gives no row."""
    pairs = before.join(after, on=("first", "second", "genuine"), suffix="_after").sort("first", "second")
    genuine, impostor = pairs.filter("genuine"), pairs.filter(~pl.col("genuine"))
    if genuine.is_empty() or impostor.is_empty():
        return
    subject, subjects = roster.subjects("all")
    owner = subject[genuine["first"].to_numpy()]
    for far in fars:
        if (threshold := evaluation.threshold_at_far(impostor["score"].to_numpy(), far)) is None:
            continue
        rejected = [genuine[side].to_numpy() > threshold for side in ("score", "score_after")]
        accepted = [impostor[side].to_numpy() <= threshold for side in ("score", "score_after")]
        rise = evaluation.rise_in_rejections(
            rejected[0], rejected[1], owner, evaluation.subject_counts(subjects)
        )
        yield dict(zip(columns.SYSTEM, system, strict=True)) | {
            "far": far,
            "threshold": threshold,
            "uncompressed_frr": rejected[0].mean(),
            "rise": rise.rise,
            "upper_bound": rise.upper,
            "far_change": accepted[1].mean() - accepted[0].mean(),
            "subjects_changed": rise.subjects_changed,
            "subjects": len(set(owner)),
            "genuine_pairs": len(genuine),
        }


TABLE = Table(
    name="rejections",
    description="One row for each single compression, system and FAR: the errors added at a fixed threshold.",
    stage="answers",
    version=VERSION,
    reads=(images.TABLE, scores.TABLE),
    columns=columns.DATASET
    | columns.CONDITION
    | columns.SYSTEM
    | {
        "far": Column(
            pl.Float64, "The false accept rate on the uncompressed images that fixes the threshold."
        ),
        "threshold": Column(pl.Float64, "Scores up to this are accepted."),
        "uncompressed_frr": Column(pl.Float64, "False rejection rate before compression."),
        "rise": Column(pl.Float64, "What compression adds to the false rejection rate."),
        "upper_bound": Column(pl.Float64, "One-sided 95 % bound on that rise, over subjects."),
        "far_change": Column(pl.Float64, "What compression adds to the false accept rate."),
        "subjects_changed": Column(pl.Int64, "Subjects with a genuine pair that is decided differently."),
        "subjects": Column(pl.Int64, "Subjects that have genuine pairs."),
        "genuine_pairs": Column(pl.Int64, "Number of genuine comparisons."),
    },
    key=("condition", "segmenter", "extractor", "scenario", "far"),
    item="condition",
    cell=("segmenter", "extractor", "scenario"),
    plan=plan,
    compute=compute,
    summary=lambda rows: rows.group_by("codec", "scenario").agg(
        least_rise=pl.min("rise"), greatest_rise=pl.max("rise")
    ),
)
