"""The body of a report: which charts and tables, in which order. What the data lacks is left out."""

from dataclasses import dataclass, replace

import polars as pl

from irisassets.report import captures, charts, segmenters, wording
from irisassets.report.exhibits import Chart, Listing
from irisassets.report.results import Results

_CORRELATIONS = {
    1: "Mean quality against caht's mean error, under JPEG",
    2: "Quality against caht's error within each image, under JPEG",
    3: "Mean quality against wahet's mean error, under JPEG XR",
    4: "Mean relative against mean absolute error",
    5: "Relative against absolute error within each image",
}


@dataclass(frozen=True)
class Section:
    title: str
    introduction: str
    exhibits: list[Chart | Listing]


def sections(results: Results, every_system: bool = False) -> list[Section]:
    """With `every_system`, each system gets the charts that otherwise only the most accurate one gets."""
    everything = [
        Section(
            "File size",
            "A system is tuned on uncompressed images and then given compressed ones. How many more genuine "
            "attempts does it turn away? Sizes are means of what the codecs achieved, not the targets.",
            [*charts.rejections(results), *_sizes(results)],
        ),
        Section(
            "Recognition",
            "A system is a segmenter, which finds the iris, with an extractor, which encodes its texture. Here each "
            "condition gets its own best threshold. Lower is better throughout.",
            [
                *_systems(results),
                charts.trade_off(results),
                *charts.error_rates(results, every_system),
                *charts.significance(results),
                _verdicts(results),
            ],
        ),
        Section(
            "Quality and segmentation",
            "How compression wears down the image and the segmenters, and whether a quality metric foretells the "
            "segmentation error. The relative error needs no ground truth; the absolute (visible) one does.",
            [*charts.segmentation_errors(results), *charts.metrics(results), *_correlations(results)],
        ),
        Section("Segmenters", segmenters.INTRODUCTION, segmenters.exhibits(results)),
        Section(
            "Fusion",
            "Two segmenters' boundaries are fused, and a network that was trained on the other half of the images "
            "chooses between the fusion and its inputs. All results are on the uncompressed test half.",
            [*_fusion(results), charts.prediction(results), charts.fused_trade_off(results)],
        ),
        Section("Captures", captures.INTRODUCTION, captures.exhibits(results)),
        Section(
            "Problems and failures",
            "What was left out, what looks wrong, and where algorithms gave up.",
            _problems(results),
        ),
    ]
    filled = (replace(s, exhibits=[e for e in s.exhibits if len(e.rows)]) for s in everything)
    return [section for section in filled if section.exhibits]


def _pct(**columns: str) -> list[pl.Expr]:
    return [(100 * pl.col(column)).alias(f"{name}_pct") for name, column in columns.items()]


def _paper(results: Results, view: str, values: str) -> pl.DataFrame:
    """A paper's table without the rows that this grid has no `values` for."""
    rows = results[view].drop("dataset")
    return rows.filter(pl.any_horizontal(pl.col(values).is_not_null()))


def _sizes(results: Results) -> list[Listing]:
    missed = results["conditions"].filter(pl.col("share_reached") < charts.REACHED)
    return [
        Listing(
            "Targets that were missed",
            f"Under these conditions, fewer than {100 * charts.REACHED:.0f} % of the files met their target size. "
            "Charts show them as hollow points, at the size achieved.",
            missed.sort("codec", "basis", "mean_target_bytes", "precompression").select(
                "condition", "mean_target_bytes", "mean_bytes", *_pct(reached="share_reached")
            ),
            folded=True,
        ),
        Listing(
            "How closely the targets were met",
            "By how much the achieved ratio falls short of the target (Bergmüller et al., Figure 2).",
            results["recompression.size_accuracy"]
            .with_columns(_pct(reached="share_reached"))
            .drop("dataset", "share_reached"),
            folded=True,
        ),
    ]


def _systems(results: Results) -> list[Listing]:
    rates = _pct(EER="eer", low="ci_low", high="ci_high", FRR_at_FAR_0="frr_at_far0")
    return [
        Listing(
            "All systems on the uncompressed images",
            "Low and high are the ends of the EER's 95 % interval. FRR and FAR are the rates of false rejections and "
            "false accepts. A greater d' means that the two kinds of score lie further apart.",
            results["systems"].select(
                "segmenter",
                "extractor",
                *rates,
                *_pct(**{"FRR_at_FAR_0.001": "frr_at_far_1e3"}),
                pl.col("d_prime").alias("d'"),
                "failures",
            ),
        ),
        Listing(
            "Equal error rates as in Bergmüller et al.",
            "Their Table 6. Masek is lg, Ma is qsw, and Monro is dct.",
            _paper(results, "recompression.table_6", "^.*_pct$"),
            folded=True,
        ),
    ]


def _verdicts(results: Results) -> Listing:
    real = pl.col("significant")
    return Listing(
        "Which differences are real?",
        "Worse and better count the differences that stand after the correction, at the 5 % level.",
        results["contrasts"]
        .filter(pl.col("measure") != "frr_at_far0")
        .group_by("comparison", "measure")
        .agg(
            comparisons=pl.len(),
            worse=(real & (pl.col("difference") > 0)).sum(),
            better=(real & (pl.col("difference") < 0)).sum(),
            beyond_paper_bound=pl.when(pl.col("paper_bound").count() > 0).then(pl.sum("exceeds_paper_bound")),
        )
        .sort("comparison", "measure"),
    )


def _correlations(results: Results) -> list[Listing]:
    if results["recompression.error_series"].filter(pl.col("codec") != "none").is_empty():
        return []  # these views take a while even to find that they have no rows
    single = (
        results["srcc_a"]
        .filter(pl.col("precompression").is_null() & (pl.col("truth") != "ring"))
        .drop_nulls("srcc")
    )
    key = ["basis", "truth", "segmenter", "metric"]
    overview = single.sort(*key, "codec").pivot("codec", index=key, values="srcc").rename(wording.codec)
    meaning = "Spearman's rank correlation across the sizes: 1 or -1 is a perfect agreement in order, and 0 is none."
    return [
        Listing(
            "Mean quality against mean error, for every codec",
            f"{meaning} For single compression.",
            overview,
            folded=True,
        ),
        *(
            Listing(
                title,
                f"{meaning} Rec 75 is after JPEG quality 75 (Bergmüller et al., Table {number}).",
                _paper(results, f"recompression.table_{number}", r"^(single|rec_\d+)$")
                .with_columns(_pct(reached="share_reached"))
                .drop("share_reached"),
                folded=True,
            )
            for number, title in _CORRELATIONS.items()
        ),
    ]


def _fusion(results: Results) -> list[Listing]:
    if not any(grid.fusion for grid in results.grids.values()):
        return []
    errors = _paper(results, "fusion.table_5", "^e1_.*$")
    diagonal = "A segmenter with itself is that segmenter alone"
    return [
        *(
            Listing(
                title,
                f"{diagonal} (Wild et al., Table 5).",
                errors.select("segmenter", pl.col(f"^{prefix}.*$").name.replace(f"^{prefix}", "")),
                folded=prefix != "e1_",
            )
            for prefix, title in (
                ("e1_", "Wrong pixels (E1), alone and in pairs"),
                ("e2_", "Mean of false positive and false negative rates (E2), alone and in pairs"),
                ("outliers_", "Images with over 10 % wrong pixels, alone and in pairs"),
            )
        ),
        Listing(
            "Equal error rates, alone and in pairs",
            f"{diagonal}. In GT, the enrolled image has its true boundaries (Wild et al., Table 6).",
            _paper(results, "fusion.table_6", "^.*_pct$"),
            folded=True,
        ),
        Listing(
            "What the choice by predicted error adds",
            "Without selection, the two segmenters' boundaries are always fused.",
            results["fusion.selection"].drop("dataset"),
            folded=True,
        ),
        Listing(
            "How good the prediction is",
            "Beside always answering the training half's median. Accuracy and recall are for spotting E2 over 10 %.",
            results["fusion.prediction"].drop("dataset"),
            folded=True,
        ),
    ]


def _problems(results: Results) -> list[Chart | Listing]:
    problems = results["problems"].group_by("kind", "reason").agg(files=pl.len(), example=pl.min("path"))
    failures = results.failures.group_by("algorithm", "reason").agg(
        images=pl.len(), before_compression=pl.sum("uncompressed"), example=pl.min("image_id")
    )
    return [
        Listing(
            "Suspect labels",
            "A distance of 0 is typical of the same eye, and 1 of different eyes. All rows: "
            '`irisassets sql "from suspect_labels"`',
            results["suspect_labels"].drop("dataset"),
        ),
        Listing(
            "Files that were skipped or are suspect",
            'Every file: `irisassets sql "from problems"`',
            problems.sort("files", "kind", "reason", descending=[True, False, False]),
        ),
        Listing(
            "Failures",
            "The number of images on which an algorithm gave up under at least one condition.",
            failures.sort("images", "algorithm", "reason", descending=[True, False, False]),
            folded=len(failures) > 8,
        ),
    ]
