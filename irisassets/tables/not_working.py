"""Which segmenters do not work on a data set's images. It takes no ground truth to tell."""

import polars as pl

from irisassets.kinds import LOCATOR
from irisassets.segmentation import LOW_CONFIDENCE, SEGMENTERS
from irisassets.study.conditions import UNCOMPRESSED

LOW_FOR_OTHERS = 0.15  # consensus gives a good mask about 0.5, and a wrong one mostly under 0.1
FAR = 0.25  # of the iris's radius: the distance between two circles' x, y and radius

_CIRCLES = [[f"{boundary}_{part}" for part in ("x", "y", "radius")] for boundary in ("pupil", "limbus")]


def segmenters(masks: pl.LazyFrame, locations: pl.LazyFrame) -> pl.DataFrame:
    """Those for which most originals are `failed`, `unsure` or `astray`. Each image counts under the first that fits.

    Most built-in segmenters give no confidence. They are astray if they contradict a locator that is sure.
    """
    located = locations.select("image_id", "failure", "confidence", *_CIRCLES[0], *_CIRCLES[1])
    others = masks.filter(pl.col("segmenter") != LOCATOR, condition=UNCOMPRESSED)
    rows = pl.concat([others, located.with_columns(segmenter=pl.lit(LOCATOR))], how="diagonal_relaxed").join(
        located.filter(pl.col("confidence") >= LOW_CONFIDENCE), on="image_id", how="left", suffix="_sure"
    )
    distance = pl.max_horizontal(
        pl.sum_horizontal((pl.col(name) - pl.col(f"{name}_sure")) ** 2 for name in circle).sqrt()
        for circle in _CIRCLES
    )
    low = pl.when(segmenter=LOCATOR).then(LOW_CONFIDENCE).otherwise(LOW_FOR_OTHERS)
    is_ours = pl.col("segmenter").is_in(list(SEGMENTERS.built_in))
    fault = (
        pl.when(pl.col("failure").is_not_null())
        .then(pl.lit("failed"))
        .when(pl.col("confidence") < low)
        .then(pl.lit("unsure"))
        .when(is_ours, distance > FAR * pl.col("limbus_radius_sure"))
        .then(pl.lit("astray"))
    )
    counts = {name: (fault == name).sum() for name in ("failed", "unsure", "astray")}
    return (
        rows.group_by("segmenter")
        .agg(images=pl.len(), **counts)
        .filter(2 * pl.sum_horizontal(*counts) > pl.col("images"))
        .sort("segmenter")
        .collect()
    )
