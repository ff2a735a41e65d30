"""Whether the "uncompressed" images were JPEG files once."""

from dataclasses import asdict
from pathlib import Path

import polars as pl

from irisassets import compression
from irisassets.catalog.files import SourceFile
from irisassets.catalog.table import Column, Table
from irisassets.tables import columns
from irisassets.tables.images import IMAGES
from irisassets.tables.mapping import Row
from irisassets.tables.pictures import Original, map_pictures
from irisassets.tables.sources import IMAGE_FILES


def examine(wanted: pl.LazyFrame, files: pl.LazyFrame, images: pl.LazyFrame) -> pl.LazyFrame:
    return map_pictures(_history, files, images)


def _history(original: Original, path: str, sha256: str) -> Row:
    return asdict(compression.jpeg_history(original.pixels, SourceFile(Path(path), sha256).content()))


COMPRESSION_HISTORY = Table(
    name="compression_history",
    description="One row for each image: the traces of JPEG compression in its header or its pixels.",
    stage="compression",
    version=(1, compression.HISTORY_VERSION),
    columns=columns.IMAGE
    | {
        "verdict": Column(pl.String, "jpeg, or none_found."),
        "quality": Column(pl.Int32, "Estimated JPEG quality, 1 to 100.", True),
        "strength": Column(pl.Float64, "Strength of the evidence in the pixels."),
        "source": Column(pl.String, "Where the quality was read: header or pixels.", True),
        "header_quality": Column(pl.Int32, "The quality that the file's header states.", True),
        "pixel_quality": Column(pl.Int32, "The quality that the pixels show.", True),
    },
    key=("image_id",),
    inputs={"files": IMAGE_FILES, "images": IMAGES},
    compute=examine,
    summary=lambda rows: rows.group_by("verdict", "quality").agg(images=pl.len()),
)
