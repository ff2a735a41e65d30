"""Image quality under each condition."""

from collections.abc import Iterator

import polars as pl

from irisassets import quality
from irisassets.catalog.recipes import recipe
from irisassets.catalog.study import Study
from irisassets.catalog.table import Block, Column, Row, Table, per_image
from irisassets.catalog.work import Work
from irisassets.tables import columns, images, variants

VERSION = 1


def plan(study: Study) -> Iterator[Block]:
    for on_hold in (False, True):
        cells = {
            (condition, metric): recipe(
                "metrics", VERSION, variants.recipe_for(condition), metric, quality.METRICS[metric].version
            )
            for condition in study.grid.measured
            for metric in study.grid.metrics
            if (metric not in study.usable_metrics) == on_hold
        }
        yield from per_image(study, cells, on_hold=on_hold)


def compute(work: Work) -> Iterator[Row]:
    if (original := images.original(work)) is None:
        return
    wanted = {condition: tuple(metric for (metric,) in cells) for condition, cells in work.wanted().items()}
    judges = {metrics: quality.Judge(original, metrics) for metrics in set(wanted.values())}
    for picture, conditions in variants.decoded(work, original):
        readings: dict[str, quality.Reading] = {}
        for condition in conditions:
            metrics = wanted[condition]
            if picture is None:
                readings = dict.fromkeys(metrics, quality.Reading(None, variants.NOT_COMPRESSIBLE, False))
            elif not readings.keys() >= set(metrics):
                readings |= judges[metrics](picture)
            for metric in metrics:
                reading = readings[metric]
                yield {
                    "condition": condition,
                    "metric": metric,
                    "value": reading.value,
                    "saturated": reading.saturated,
                    "failure": reading.failure,
                }


TABLE = Table(
    name="metrics",
    description="One row for each image, condition and quality metric.",
    stage="quality",
    version=VERSION,
    reads=(images.TABLE, variants.TABLE),
    columns=columns.IMAGE
    | columns.CONDITION
    | {
        "metric": Column(pl.String, "Name of the quality metric."),
        "value": Column(pl.Float64, "The metric's value; null where it is undefined.", True),
        "saturated": Column(
            pl.Boolean, "The distortion is too small for the metric's scale. Leave such values out of means."
        ),
    }
    | columns.FAILURE,
    key=("image_id", "condition", "metric"),
    item="image_id",
    cell=("condition", "metric"),
    plan=plan,
    compute=compute,
    summary=lambda rows: rows.group_by("metric").agg(
        mean=pl.col("value").filter(~pl.col("saturated")).mean(),
        saturated=pl.sum("saturated"),
        undefined=pl.col("failure").count(),
    ),
    notes=lambda study: [study.metrics_note] if study.metrics_note else [],
)
