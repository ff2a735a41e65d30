"""The papers' figures for this data, as points."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from irisassets import evaluation
from irisassets.quality import METRICS
from irisassets.report import wording
from irisassets.report.exhibits import Axis, Chart, points
from irisassets.report.results import Results

REACHED = 0.95  # where fewer files met their target size, a point is marked as missed
MOST_DOTS = 1200  # in a panel
SCENARIOS = {"CUC": "Enrolled uncompressed (CUC)", "CCC": "Both compressed (CCC)"}
TRUTHS = {"visible": "against ground truth", "relative": "against its own uncompressed result"}

BYTES = Axis("Mean file size achieved, bytes", "log")
_CODEC = pl.col("codec").replace(wording.CODEC_NAMES)
_CODEC_ORDER = pl.col("codec").replace_strict(
    {name: n for n, name in enumerate(wording.CODEC_NAMES)}, default=99
)
_MISSED = pl.col("share_reached") < REACHED
_SYSTEM = (
    pl.when(pl.col("segmenter") == pl.col("extractor"))
    .then("segmenter")
    .otherwise(pl.format("{} with {}", "segmenter", "extractor"))
)


def rejections(results: Results) -> Iterator[Chart]:
    if isinstance(advice := results.advice, str):
        return
    curves = points(
        advice.sizes,
        panel=pl.col("scenario").replace(SCENARIOS),
        series=pl.format("{}, {}", _CODEC, "kind"),
        x="mean_bytes",
        y=100 * pl.col("rise"),
    )
    yield Chart(
        "rejections",
        "False non-matches added by compression",
        f"At a false match rate of {wording.rate(advice.system['fmr'])}. The scale is logarithmic above 1.",
        BYTES,
        Axis("Rise in FNMR, points", "symlog", (0, 3)),
        pl.concat([curves, _level(curves.with_columns(level=100 * advice.question.tolerance), "tolerance")]),
    )


def metrics(results: Results) -> Iterator[Chart]:
    rows = results["recompression.metric_series"]
    order = {name: place for place, name in enumerate(METRICS)}
    titles = {
        name: f"{name} ({'higher' if METRICS[name].higher_is_better else 'lower'} is better)"
        for name in set(rows["metric"]) & set(order)
    }
    rows = rows.sort(pl.col("metric").replace_strict(order, default=len(order)), "metric")
    yield from _against_size(
        results,
        rows.with_columns(panel=pl.col("metric").replace(titles), group="metric", y="mean_value"),
        "metrics",
        "Image quality",
        "Means over the images, without values that are off a metric's scale (Bergmüller et al., Figures 3 to 7).",
        Axis("Mean value"),
    )


def segmentation_errors(results: Results) -> Iterator[Chart]:
    rows = (
        results["recompression.error_series"]
        .filter(pl.col("truth").is_in(list(TRUTHS)))
        .sort("truth", "segmenter")
    )
    # A contrast's interval is that of the change, so it is drawn around the uncompressed error.
    changes = results["contrasts"].filter(comparison="compressed - uncompressed", measure="e1")
    key = ["condition", "segmenter", "truth"]
    rows = rows.join(
        changes.select(*key, "baseline_value", "ci_low", "ci_high"), on=key, how="left", maintain_order="left"
    )
    yield from _against_size(
        results,
        rows.filter((pl.col("codec") != "none") | (pl.col("truth") != "relative")).with_columns(
            panel=pl.format("{} {}", "segmenter", pl.col("truth").replace(TRUTHS)),
            group="truth",
            y=100 * pl.col("mean_e1"),
            low=100 * (pl.col("baseline_value") + pl.col("ci_low")).clip(0),
            high=100 * (pl.col("baseline_value") + pl.col("ci_high")),
        ),
        "segmentation_errors",
        "Segmentation error",
        "Mean share of wrong pixels. Bands are 95 % intervals of the change from the uncompressed images "
        "(Bergmüller et al., Figures 9 and 10).",
        Axis("Wrong pixels (E1), %"),
    )


def error_rates(results: Results, every_system: bool) -> Iterator[Chart]:
    """The most accurate system comes first. Without `every_system`, the others get one chart in all."""
    places = results["systems"].select("segmenter", "extractor", "place")
    series = (
        results["recompression.eer_series"]
        .join(results["segmenters"].filter(role="kept"), on="segmenter", how="anti", maintain_order="left")
        .join(places, on=["segmenter", "extractor"], how="left")
        # An imported matcher may have no scores for the uncompressed images, and so no place.
        .with_columns(pl.col("place").fill_null(len(places) + _SYSTEM.rank("dense")))
    )
    compressed = series.filter(pl.col("codec") != "none")
    if compressed.is_empty():
        return
    before = series.filter(codec="none", scenario="CCC")
    rows = pl.concat([compressed, before, before.with_columns(scenario=pl.lit("CUC"))]).sort(
        "place", pl.col("scenario") == "CCC"
    )
    is_best = pl.col("place") == compressed["place"].min()
    best = rows.filter(is_best).with_columns(panel=pl.col("scenario").replace(SCENARIOS), group=pl.lit(""))
    others = rows.filter(~is_best).with_columns(
        panel=pl.format("{}, {}", _SYSTEM, "scenario"), group="extractor"
    )
    system = best.select(_SYSTEM)[0, 0]

    eer = {"y": 100 * pl.col("eer"), "low": 100 * pl.col("ci_low"), "high": 100 * pl.col("ci_high")}
    frr = {"y": 100 * pl.col("frr_at_far0")}
    for name, title, caption, columns in (
        (
            "eer",
            "Equal error rate",
            "Bands are 95 % intervals over subjects (Bergmüller et al., Figures 11 to 14).",
            eer,
        ),
        (
            "frr",
            "False rejections with no false accept",
            "The closest pair of different eyes sets this rate, so it is erratic and has no interval "
            "(Bergmüller et al., Figures 15 to 17).",
            frr,
        ),
    ):
        y = Axis(f"{name.upper()}, %", include=(0, 1))
        yield from _against_size(
            results, best.with_columns(**columns), name, f"{title}, {system}", caption, y
        )
        rest = (
            others
            if every_system
            else others.filter(pl.col("precompression").is_null(), pl.lit(name == "eer"))
        )
        yield from _against_size(
            results,
            rest.with_columns(**columns),
            f"{name}_others",
            f"{title}, other systems",
            caption,
            y,
            folded=True,
        )


def _against_size(
    results: Results, rows: pl.DataFrame, name: str, title: str, caption: str, y: Axis, folded: bool = False
) -> Iterator[Chart]:
    """One chart that compares the codecs, and one that compares the pre-compressions within each codec.

    `rows` has a condition's columns, `panel`, `group`, `y` and perhaps `low` and `high`. A point stands at the
    size that was achieved, never at its target.
    """
    before = rows.filter(codec="none").select(whole="panel", level="y")
    rows = (
        rows.with_columns(whole="panel", order=pl.int_range(pl.len()))
        .with_columns(pl.min("order").over("panel"))
        .filter(pl.col("codec") != "none")
        .join(
            results["conditions"].select("condition", "mean_target_bytes"),
            on="condition",
            maintain_order="left",
        )
    )
    if rows.is_empty():
        return
    x, place = BYTES, pl.col("mean_bytes")
    if (bases := set(rows["basis"])) in ({"grey"}, {"bmp24"}):
        x = Axis("Compression ratio achieved" + ", of 24-bit BMP" * (bases == {"bmp24"}))
        place = pl.col("ratio") * pl.col("mean_target_bytes") / pl.col("mean_bytes")
    rows = rows.sort("order", _CODEC_ORDER, "codec", "precompression", place, "condition")
    common = {"x": place, "missed": _MISSED} | {
        c: pl.col(c) for c in ("group", "y", "low", "high") if c in rows
    }

    def with_baseline(chosen: pl.DataFrame, series: pl.Expr) -> pl.DataFrame:
        curves = points(chosen, panel="panel", series=series, **common)
        levels = chosen.select("panel", "whole").unique().join(before, on="whole")
        return pl.concat(
            [curves, _level(curves.join(levels, on="panel", maintain_order="left"), "uncompressed")]
        )

    single = pl.col("precompression").is_null()
    yield Chart(name, title, caption, x, y, with_baseline(rows.filter(single), _CODEC), folded)
    if rows["precompression"].count():
        series = (
            pl.when(single)
            .then(pl.lit("compressed once"))
            .otherwise(pl.format("after JPEG quality {}", "precompression"))
        )
        split = rows.with_columns(
            pl.when(single).then(pl.col("^(low|high)$")), panel=pl.format("{}: {}", _CODEC, "panel")
        )
        caption += " Only single compression has its band drawn." * ("low" in rows)
        yield Chart(
            f"{name}_recompressed",
            f"{title}: once or after JPEG",
            caption,
            x,
            y,
            with_baseline(split, series),
            True,
        )


def _level(curves: pl.DataFrame, series: str) -> pl.DataFrame:
    """A horizontal guide across each panel, at its column `level`."""
    ends = curves.group_by("panel", "group", "level", maintain_order=True).agg(
        end=pl.concat_list(pl.min("x"), pl.max("x")).first()
    )
    return points(
        ends.explode("end"),
        panel="panel",
        group="group",
        series=pl.lit(series),
        style=pl.lit("guide"),
        x="end",
        y="level",
    )


def trade_off(results: Results) -> Chart:
    rows = _roc(results, "all").filter(pl.col("role") != "truth")
    imported = pl.col("role") == "imported"
    # An imported matcher stands in every panel, to be compared with each.
    panels = rows.filter(~imported).select(panel="extractor").unique().sort("panel")
    if len(panels):
        rows = panels.join(rows, how="cross").filter(imported | (pl.col("panel") == pl.col("extractor")))
    else:
        rows = rows.with_columns(panel="extractor")
    return _det(
        "det",
        "False rejections against false accepts",
        "DET curves on the uncompressed images, for each extractor. Lower left is better.",
        rows.sort("panel", "segmenter", "threshold").with_columns(series="segmenter"),
    )


def fused_trade_off(results: Results) -> Chart:
    rows = _roc(results, "test").filter(extractor="lg")
    pairs = (
        results["segmenters"]
        .filter("selects")
        .join(rows, on="segmenter", how="semi")
        .select("members", panel="segmenter")
    )
    member = pl.col("members").list.contains(pl.col("segmenter"))
    rows = pairs.join(rows, how="cross").filter(member | (pl.col("panel") == pl.col("segmenter")))
    return _det(
        "det_fused",
        "Each fusion beside its two inputs",
        "DET curves on the test half, with the extractor lg (the ROC curves of Wild et al.).",
        rows.with_columns(series=pl.when(member).then("segmenter").otherwise(pl.lit("fused")))
        .sort("panel", ~member, "segmenter", "threshold")
        .drop("members"),
        folded=True,
    )


def _roc(results: Results, split: str) -> pl.DataFrame:
    """A rate of 0 or 1 has no place on a DET plot, so it stands at half a pair from there."""
    return results.sql(
        f"""SELECT segmenter, role, extractor, threshold,
                100 * least(greatest(far, 0.5 / impostor_pairs), 1 - 0.5 / impostor_pairs) AS x,
                100 * least(greatest(frr, 0.5 / genuine_pairs), 1 - 0.5 / genuine_pairs) AS y
            FROM roc JOIN eers USING (dataset, condition, segmenter, extractor, scenario, split)
            JOIN segmenters USING (dataset, segmenter)
            WHERE dataset = $name AND condition = 'none' AND scenario = 'CCC' AND split = '{split}'"""
    )


def _det(name: str, title: str, caption: str, rows: pl.DataFrame, folded: bool = False) -> Chart:
    return Chart(
        name,
        title,
        f"{caption} A rate of zero is drawn as half a pair.",
        Axis("False accepts, %", "probit"),
        Axis("False rejections, %", "probit"),
        points(rows, panel="panel", series="series", style=pl.lit("line"), x="x", y="y"),
        folded,
    )


def prediction(results: Results) -> Chart:
    rows = results.sql(
        f"""SELECT candidate, 100 * greatest(e2, 0.001) AS x, 100 * greatest(predicted_e2, 0.001) AS y
            FROM quality_features
            JOIN predictions USING (dataset, image_id, candidate)
            JOIN images USING (dataset, image_id)
            WHERE dataset = $name AND split = 'test' AND e2 IS NOT NULL AND predicted_e2 IS NOT NULL
                AND candidate IN (SELECT segmenter FROM segmenters WHERE dataset = $name AND role <> 'fusion')
            QUALIFY row_number() OVER (PARTITION BY candidate ORDER BY md5(image_id)) <= {MOST_DOTS}
            ORDER BY candidate, image_id"""
    )
    dots = points(rows, panel="candidate", series=pl.lit("one image"), style=pl.lit("dots"), x="x", y="y")
    ends = rows.select(end=pl.concat_list(pl.min("x"), pl.max("x"))).explode("end")
    diagonal = points(
        rows.select("candidate").unique(maintain_order=True).join(ends, how="cross"),
        panel="candidate",
        series=pl.lit("exact prediction"),
        style=pl.lit("guide"),
        x="end",
        y="end",
    )
    return Chart(
        "prediction",
        "Predicted against true segmentation error",
        f"On the test half, for up to {MOST_DOTS:,} images; errors under 0.1 % are drawn there. Fusion keeps the "
        "candidate whose predicted error is lowest (Wild et al., Figures 4 and 5).",
        Axis("True error (E2), %", "log"),
        Axis("Predicted error, %", "log"),
        pl.concat([dots, diagonal]),
    )


def significance(results: Results) -> Iterator[Chart]:
    if (systems := results["systems"]).is_empty():
        return
    genuine, impostor = systems.select("genuine_pairs", "impostor_pairs").row(0)
    effects = results["recompression.effects"].filter(comparison="recompressed - single")
    larger = pl.max_horizontal("value", "baseline_value")
    verdict = pl.col("significant").replace_strict(
        {False: "may be chance", True: "real"}, default="not judged"
    )
    parts = []
    for measure, title, pairs in (
        ("eer", "EER", genuine + impostor),
        ("frr_at_far0", "FRR with no false accept", genuine),
    ):
        panel = {"panel": pl.lit(title), "group": pl.lit(title)}
        rows = effects.filter(measure=measure)
        dots = points(
            rows,
            **panel,
            series=verdict,
            style=pl.lit("dots"),
            x=100 * larger,
            y=100 * pl.col("difference").abs(),
        )
        dots = dots.unique().sort("series", "x", "y")
        parts.append(
            dots.filter(
                (pl.col("series") == "real") | (pl.int_range(pl.len()) % (1 + len(dots) // MOST_DOTS) == 0)
            )
        )
        rates = np.linspace(0, 1, 40) ** 2 * max(0.1, rows.select(larger.max()).item() or 0)
        bound = pl.DataFrame(
            {"x": 100 * rates, "y": [100 * evaluation.significance_bound(rate, pairs) for rate in rates]}
        )
        parts.append(
            points(bound, **panel, series=pl.lit("the paper's bound"), style=pl.lit("guide"), x="x", y="y")
        )
    yield Chart(
        "significance",
        "How large must a difference be?",
        "Bergmüller et al. (Figure 18) call a difference above the curve significant. That takes pairs to be "
        "independent, which they are not."
        + " Each dot is a difference between recompression and single compression, coloured by the corrected test "
        "over subjects." * bool(len(effects)),
        Axis("The larger of two rates, %"),
        Axis("Their difference, points", include=(0,)),
        pl.concat(parts),
    )
