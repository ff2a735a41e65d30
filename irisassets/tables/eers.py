"""Error rates, with their uncertainty over subjects."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from irisassets import evaluation
from irisassets.catalog.conditions import UNCOMPRESSED
from irisassets.catalog.recipes import digest
from irisassets.catalog.study import Study
from irisassets.catalog.table import Block, Column, Row, Table
from irisassets.catalog.work import Work
from irisassets.tables import codes, columns, images, scores
from irisassets.tables.roster import Roster

VERSION = 1
ROC_POINTS = 120


def plan(study: Study) -> Iterator[Block]:
    for block in study.blocks(scores.TABLE):
        yield Block(
            block.items, {cell: digest("eers", VERSION, key) for cell, key in block.cells.items()}, rows=2
        )


def compute(work: Work) -> Iterator[Row]:
    roster = work.once(Roster.of)
    failures = (
        work.scan("codes", [work.item])
        .filter(pl.col("failure").is_not_null())
        .select("segmenter", "extractor", "image_id")
        .collect()
    )
    for (segmenter, extractor, scenario), pairs in scores.read(work, work.item, roster):
        failed = roster.positions(failures.filter(segmenter=segmenter, extractor=extractor)["image_id"])
        # Fused masks exist for the test half alone, which must not pass for the whole set.
        for split in ("test",) if {"+", "&"} & set(segmenter) else ("all", "test"):
            inside = roster.within(split)
            chosen = pairs.filter(inside[pairs["first"].to_numpy()] & inside[pairs["second"].to_numpy()])
            if chosen["genuine"].n_unique() == 2:
                yield {
                    "segmenter": segmenter,
                    "extractor": extractor,
                    "scenario": scenario,
                    "split": split,
                    "failures": int(inside[failed].sum()),
                    **_rates(chosen, roster, split),
                }


def _rates(pairs: pl.DataFrame, roster: Roster, split: str) -> Row:
    score, genuine, failed, first, second = (
        pairs[name].to_numpy() for name in ("score", "genuine", "failed", "first", "second")
    )
    rates = evaluation.error_rates(score, genuine)
    sound = score[~failed], genuine[~failed]
    both_kinds = sound[1].any() and not sound[1].all()
    subject, subjects = roster.subjects(split)
    replicates = evaluation.eer_replicates(
        score, genuine, subject[first], subject[second], evaluation.subject_counts(subjects)
    )
    compared = int(np.count_nonzero(np.bincount(np.append(subject[first], subject[second]))))
    ci_low, ci_high = (None if np.isnan(end) else end for end in evaluation.interval(replicates, compared))
    closest = int(np.where(genuine, np.inf, score).argmin())
    threshold, far, frr = evaluation.roc(score, genuine, ROC_POINTS)
    return {
        "eer": rates.eer,
        "ci_low": ci_low,
        "ci_high": ci_high,
        "eer_tie_low": rates.eer_low,
        "eer_tie_high": rates.eer_high,
        "eer_without_failures": evaluation.error_rates(*sound).eer if both_kinds else None,
        "frr_at_far0": rates.frr_at_far0,
        "frr_at_far_1e3": rates.frr_at_far_1e3,
        "frr_at_far_1e4": rates.frr_at_far_1e4,
        "d_prime": evaluation.d_prime(*sound) if both_kinds else None,
        "genuine_pairs": int(genuine.sum()),
        "impostor_pairs": int((~genuine).sum()),
        "impostors_sampled": roster.pairs.sampled,
        "failed_pairs": int(failed.sum()),
        "subjects": compared,
        "closest_impostors": f"{roster.names[int(first[closest])]} ~ {roster.names[int(second[closest])]}",
        "replicates": replicates.tolist(),
        "roc_threshold": threshold.tolist(),
        "roc_far": far.tolist(),
        "roc_frr": frr.tolist(),
    }


def _rate(comment: str, nullable: bool = False) -> Column:
    return Column(pl.Float64, comment, nullable)


def _series(comment: str) -> Column:
    return Column(pl.List(pl.Float32), comment, bulky=True)


TABLE = Table(
    name="eers",
    description="One row for each condition, segmenter, extractor, scenario and split: error rates, as fractions.",
    stage="accuracy",
    version=VERSION,
    reads=(images.TABLE, codes.TABLE, scores.TABLE),
    columns=columns.DATASET
    | columns.CONDITION
    | columns.SYSTEM
    | {
        "split": Column(pl.String, "all, or test for the pairs within the test half."),
        "eer": _rate("Equal error rate as in FVC2000. Failed comparisons count with the worst score."),
        "ci_low": _rate("Lower end of the EER's 95 % interval, from a bootstrap over subjects.", True),
        "ci_high": _rate("Upper end of that interval.", True),
        "eer_tie_low": _rate("The lower of FAR and FRR at the EER's threshold."),
        "eer_tie_high": _rate("The higher of the two. Tied scores keep them apart."),
        "eer_without_failures": _rate("EER of the comparisons that did not fail.", True),
        "frr_at_far0": _rate("False rejection rate with no false accept."),
        "frr_at_far_1e3": _rate("False rejection rate at a FAR of 0.1 %; null with too few impostors.", True),
        "frr_at_far_1e4": _rate(
            "False rejection rate at a FAR of 0.01 %; null with too few impostors.", True
        ),
        "d_prime": _rate("Decidability index of the comparisons that did not fail.", True),
        "genuine_pairs": Column(pl.Int64, "Number of genuine comparisons."),
        "impostor_pairs": Column(pl.Int64, "Number of impostor comparisons."),
        "impostors_sampled": Column(
            pl.Boolean, "The impostor pairs are a seeded sample, as there were too many."
        ),
        "failures": Column(pl.Int64, "Images that have no code under this condition."),
        "failed_pairs": Column(
            pl.Int64, "Comparisons that got the worst score for want of a code or a score."
        ),
        "subjects": Column(pl.Int64, "Number of people in the pairs."),
        "closest_impostors": Column(
            pl.String, "The impostor pair with the lowest score, which sets frr_at_far0."
        ),
        "replicates": _series("The EER in each bootstrap replicate; the same draws in every row of a split."),
        "roc_threshold": _series("Thresholds of the ROC points."),
        "roc_far": _series("False accept rate at each."),
        "roc_frr": _series("False rejection rate at each."),
    },
    key=("condition", "segmenter", "extractor", "scenario", "split"),
    item="condition",
    cell=("segmenter", "extractor", "scenario"),
    plan=plan,
    compute=compute,
    summary=lambda rows: rows.filter(condition=UNCOMPRESSED, scenario="CCC", split="all").select(
        "segmenter", "extractor", "eer", "ci_low", "ci_high", "failures"
    ),
)
