"""Step 4 of Wild et al.: each pair of segmenters fused, with and without selection, on the test half."""

from collections.abc import Iterator

import polars as pl

from irisassets import fusion
from irisassets.catalog.conditions import UNCOMPRESSED
from irisassets.catalog.recipes import Recipe, recipe
from irisassets.catalog.study import Study
from irisassets.catalog.table import Block, Column, Row, Table, per_image
from irisassets.catalog.work import Work
from irisassets.tables import columns, images, outlines, predictions, quality_features

VERSION = 1


def recipes(study: Study) -> dict[str, Recipe]:
    """For each fused segmenter: `a+b` selects by predicted error, and `a&b` does not."""
    predicted, plain = predictions.recipes(study), quality_features.recipes(study)
    fused = {}
    for a, b in quality_features.pairs(study) if predicted else ():
        both = f"{a}&{b}"
        fused[f"{a}+{b}"] = recipe("fused_masks", VERSION, predicted[a], predicted[b], predicted[both])
        fused[both] = recipe("fused_masks", VERSION, plain[both])
    return fused


def plan(study: Study) -> Iterator[Block]:
    cells = {(UNCOMPRESSED, name): cell for name, cell in recipes(study).items()}
    return per_image(study, cells, study.named("test"))


def compute(work: Work) -> Iterator[Row]:
    if not (shape := images.shape(work)):
        return
    candidates = {row["candidate"]: row for row in work.rows("quality_features")}
    predicted = {row["candidate"]: row["predicted_e2"] for row in work.rows("predictions")}
    for condition, name in work.cells:
        chosen = name
        if "+" in name:
            if not predicted:
                continue
            first, second = name.split("+")
            chosen = fusion.select(first, second, predicted)
        found = outlines.from_row(candidates[chosen], shape)
        yield {"condition": condition, "segmenter": name, "chosen": chosen, **outlines.to_row(found)}


TABLE = Table(
    name="fused_masks",
    description="One row for each uncompressed test image and fused pair: a+b with selection, a&b without.",
    stage="fusion",
    version=VERSION,
    reads=(images.TABLE, quality_features.TABLE, predictions.TABLE),
    columns=columns.IMAGE
    | columns.CONDITION
    | columns.SEGMENTER
    | {"chosen": Column(pl.String, "The candidate whose ellipses these are.")}
    | outlines.COLUMNS,
    key=("image_id", "condition", "segmenter"),
    item="image_id",
    cell=("condition", "segmenter"),
    plan=plan,
    compute=compute,
    summary=lambda rows: rows.group_by("segmenter").agg(
        share_fused=pl.col("chosen").str.contains("&").mean(), failures=pl.col("failure").count()
    ),
)
