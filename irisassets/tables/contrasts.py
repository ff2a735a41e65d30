"""Differences between two settings on the same images, and whether they are real."""

import numpy as np
import polars as pl

from irisassets import evaluation
from irisassets.catalog.design import UNCOMPRESSED
from irisassets.catalog.protocol import Protocol, protocol_of
from irisassets.catalog.table import Column, Table
from irisassets.tables import columns
from irisassets.tables.eers import EERS
from irisassets.tables.images import IMAGES
from irisassets.tables.mapping import Row, map_rows
from irisassets.tables.segmentation_errors import SEGMENTATION_ERRORS
from irisassets.tables.segmenters import SEGMENTERS
from irisassets.tables.sources import CONDITIONS, LABELS

SETTING = ["measure", "split", "condition", "segmenter", "extractor", "scenario", "truth"]


def contrast(
    wanted: pl.LazyFrame,
    images: pl.LazyFrame,
    labels: pl.LazyFrame,
    conditions: pl.LazyFrame,
    segmenters: pl.LazyFrame,
    eers: pl.LazyFrame,
    errors: pl.LazyFrame,
) -> pl.LazyFrame:
    protocol = protocol_of(images, labels)
    measured = [*_error_rates(eers), *(_mean_errors(errors, protocol, split) for split in ("all", "test"))]
    results = pl.concat(measured, how="diagonal_relaxed").collect().lazy()
    settings = results.join(conditions, on="condition").join(segmenters, on="segmenter")
    baselines = results.select(pl.all().name.prefix("baseline_"))
    pairs = _with_baselines(settings).join(
        baselines, on=[f"baseline_{name}" for name in SETTING], nulls_equal=True
    )
    pairs = pairs.with_columns(difference=pl.col("value") - pl.col("baseline_value")).sort(
        *SETTING, "baseline_segmenter"
    )
    families = pairs.collect().partition_by("comparison", "measure", "subjects")
    if not families:
        return pl.LazyFrame()
    return map_rows(_paper_bound, pl.concat(map(_judged, families), how="diagonal_relaxed").lazy())


def _with_baselines(settings: pl.LazyFrame) -> pl.LazyFrame:
    """Each setting once for every comparison that it is in. Its baseline differs from it only as named."""

    def against(comparison: str, rows: pl.LazyFrame, **changed: str | pl.Expr) -> pl.LazyFrame:
        baseline = {f"baseline_{name}": changed.get(name, name) for name in SETTING}
        return rows.with_columns(comparison=pl.lit(comparison), **baseline).drop("members")

    compressed = settings.filter(pl.col("condition") != UNCOMPRESSED, pl.col("role") != "kept", split="all")
    recompressed = compressed.filter(pl.col("condition") != pl.col("single"))
    fused = settings.filter(condition=UNCOMPRESSED, split="test").explode("members").drop_nulls("members")
    alike = pl.when(pl.col("scenario").is_not_null()).then(pl.lit("CCC"))
    return pl.concat(
        [
            against("recompressed - single", recompressed, condition="single"),
            against("CUC - CCC", compressed.filter(scenario="CUC"), scenario=alike),
            against("compressed - uncompressed", compressed, condition=pl.lit(UNCOMPRESSED), scenario=alike),
            against("fused - single", fused, segmenter="members"),
        ]
    )


def _error_rates(eers: pl.LazyFrame) -> list[pl.LazyFrame]:
    """`pairs` are those that the paper's bound counts."""
    setting = ("split", "condition", *columns.SYSTEM, "subjects")
    all_pairs = pl.col("genuine_pairs") + pl.col("impostor_pairs")
    return [
        eers.select(*setting, "replicates", measure=pl.lit("eer"), value="eer", pairs=all_pairs),
        # One pair decides this rate, and a bootstrap of an extreme is not to be trusted.
        eers.select(*setting, measure=pl.lit("frr_at_far0"), value="frr_at_far0", pairs="genuine_pairs"),
    ]


def _mean_errors(errors: pl.LazyFrame, protocol: Protocol, split: str) -> pl.LazyFrame:
    subject, subjects = protocol.subjects(split)

    def mean(image: list[int], e1: list[float]) -> Row:
        replicates = evaluation.mean_replicates(
            np.array(e1), subject[image], evaluation.subject_counts(subjects)
        )
        return {
            "value": float(np.mean(e1)),
            "subjects": len(set(subject[image])),
            "replicates": pl.Series(replicates),
        }

    inside = pl.col("image_id").is_in(protocol.names.filter(protocol.within(split)).implode())
    image = protocol.position("image_id")
    cells = (
        errors.filter(inside, (pl.col("condition") == UNCOMPRESSED) | (split == "all"))
        .group_by("condition", "segmenter", "truth")
        .agg(image=image.sort(), e1=pl.col("e1").sort_by(image))  # in one order, so that sums are repeatable
    )
    return map_rows(mean, cells).drop("image", "e1").with_columns(measure=pl.lit("e1"), split=pl.lit(split))


def _judged(family: pl.DataFrame) -> pl.DataFrame:
    rows = family.drop("replicates", "baseline_replicates").with_columns(family_size=pl.len())
    if family["replicates"].has_nulls():
        return rows
    paired = np.array([row.to_numpy() for row in family["replicates"] - family["baseline_replicates"]])
    judged = evaluation.contrasts(family["difference"].to_numpy(), paired, family["subjects"][0])
    verdicts = {"ci_low": judged.low, "ci_high": judged.high, "p_adjusted": judged.p_adjusted}
    return rows.hstack(pl.DataFrame(verdicts | {"significant": judged.significant}, nan_to_null=True))


def _paper_bound(value: float, baseline_value: float, pairs: int | None) -> Row:
    bound = None if pairs is None else evaluation.significance_bound(max(value, baseline_value), pairs)
    exceeds = None if bound is None else abs(value - baseline_value) >= bound > 0
    return {"paper_bound": bound, "exceeds_paper_bound": exceeds}


CONTRASTS = Table(
    name="contrasts",
    description="One row for each setting and its baseline: their difference, its paired interval and a verdict.",
    stage="answers",
    columns={
        "comparison": Column(
            pl.String, "recompressed - single, compressed - uncompressed, CUC - CCC, or fused - single."
        ),
        "measure": Column(pl.String, "e1, eer or frr_at_far0."),
        "split": Column(pl.String, "test for fusion, which is judged uncompressed, and otherwise all."),
    }
    | columns.CONDITION
    | columns.SEGMENTER
    | {
        "extractor": Column(pl.String, "Feature extractor; null for e1.", True),
        "scenario": Column(pl.String, "CCC, CUC or GT; null for e1.", True),
        "truth": Column(pl.String, "What e1 is measured against; null for error rates.", True),
        "baseline_condition": Column(pl.String, "The baseline's condition."),
        "baseline_segmenter": Column(pl.String, "The baseline's segmenter."),
        "value": Column(pl.Float64, "The measure in this setting."),
        "baseline_value": Column(pl.Float64, "The measure in the baseline."),
        "difference": Column(pl.Float64, "value - baseline_value. Positive is worse."),
        "ci_low": Column(
            pl.Float64, "Lower end of its 95 % interval, from a paired bootstrap over subjects.", True
        ),
        "ci_high": Column(pl.Float64, "Upper end of that interval. Both are null for frr_at_far0.", True),
        "p_adjusted": Column(pl.Float64, "The p-value, corrected by max-t for the whole family.", True),
        "significant": Column(
            pl.Boolean, "The difference is real at the 5 % level, after that correction.", True
        ),
        "family_size": Column(
            pl.Int64, "Number of contrasts with this comparison, measure and number of subjects."
        ),
        "paper_bound": Column(
            pl.Float64, "The difference that Bergmüller et al. require at the 1 % level.", True
        ),
        "exceeds_paper_bound": Column(
            pl.Boolean, "It is exceeded. That bound takes pairs as independent.", True
        ),
    },
    key=(
        "comparison",
        "measure",
        "condition",
        "segmenter",
        "extractor",
        "scenario",
        "truth",
        "baseline_segmenter",
    ),
    per="dataset",
    wanted=lambda design: pl.DataFrame({"rows": [1 + 4 * len(design.comparisons)]}),
    inputs={
        "images": IMAGES,
        "labels": LABELS,
        "conditions": CONDITIONS,
        "segmenters": SEGMENTERS,
        "eers": EERS,
        "errors": SEGMENTATION_ERRORS,
    },
    compute=contrast,
    summary=lambda rows: rows.group_by("comparison", "measure").agg(
        contrasts=pl.len(),
        significant=pl.sum("significant"),
        beyond_paper_bound=pl.sum("exceeds_paper_bound"),
    ),
)
