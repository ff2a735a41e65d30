"""Where the iris is in each original. Cropping needs that before any picture is compressed."""

import polars as pl

from irisassets import kinds, segmentation
from irisassets.engine.price import MEGAPIXELS, Price
from irisassets.engine.table import Table
from irisassets.kinds import LOCATOR
from irisassets.tables import columns, outlines
from irisassets.tables.decoding import Original, map_pictures
from irisassets.tables.mapping import Row
from irisassets.tables.sources.images import IMAGES

CROPS = pl.col("kind") != kinds.WHOLE  # of a condition: its picture depends on this table


def locate(wanted: pl.LazyFrame, images: pl.LazyFrame) -> pl.LazyFrame:
    return map_pictures(_locate, wanted, images)


def _locate(original: Original, segmenter: str) -> Row:
    found = segmentation.segment(original.pixels, segmenter)
    row = outlines.to_row(found) | {"confidence": found.confidence, "second_eye": found.second_eye}
    if found.limbus is None:
        return row
    height, width = kinds.frame("cropped", found)[2]
    return row | {"crop_width": width, "crop_height": height, "padded": kinds.padded(found)}


def with_location(rows: pl.LazyFrame, locations: pl.LazyFrame) -> pl.LazyFrame:
    """The rows with the column `location`, for `outlines.from_row`. It is empty where `locations` has no row."""
    found = rows.join(locations.select("image_id", *outlines.Outline._fields), on="image_id", how="left")
    return found.with_columns(location=outlines.OUTLINE).drop(outlines.Outline._fields)


LOCATIONS = Table(
    name="locations",
    does="Finds the iris in each original, so that the image can be cropped or masked.",
    description=f"One row for each image: its pupil, limbus and eyelids by the segmenter {LOCATOR}, whatever the grid.",
    stage="segmentation",
    columns=columns.named("image_id confidence? crop_width? crop_height? padded? second_eye?")
    | outlines.COLUMNS,
    key=("image_id",),
    wanted=lambda _: pl.DataFrame({"segmenter": [LOCATOR]}),
    inputs={"images": IMAGES},
    algorithms={"segmenter": segmentation.SEGMENTERS},
    compute=locate,
    price=Price(7 + 20 * MEGAPIXELS, 250),
    summary=lambda rows: rows.select(
        images=pl.len(), failures=pl.col("failure").count(), mean_confidence=pl.mean("confidence")
    ),
)
