"""Each image under each condition: compressed to a size once, or after JPEG pre-compression."""

import polars as pl

from irisassets import compression
from irisassets.arrays import Shape
from irisassets.catalog.design import UNCOMPRESSED, Design
from irisassets.catalog.table import Column, Table
from irisassets.errors import Failure
from irisassets.tables import columns
from irisassets.tables.images import IMAGES
from irisassets.tables.mapping import Row
from irisassets.tables.pictures import Original, map_pictures


def wanted(design: Design) -> pl.DataFrame:
    return design.conditions.with_columns(
        last_codec=pl.col("codec").replace(UNCOMPRESSED, None),
        first_codec=pl.when(pl.col("precompression").is_not_null()).then(pl.lit("jpg")),
    )


def compress(wanted: pl.LazyFrame, images: pl.LazyFrame) -> pl.LazyFrame:
    requests = wanted.with_columns(request=pl.struct("basis", "ratio", "budget", "precompression"))
    return map_pictures(_compress, requests, images, each=["request"])


def _compress(original: Original, codec: str, request: list[Row]) -> list[Row]:
    if codec == UNCOMPRESSED:
        return [{"bytes": original.shape[0] * original.shape[1], "reached": True}]
    targets = [(_target(original.shape, each), each["precompression"]) for each in request]
    try:
        results = [
            {
                "setting": file.setting,
                "bytes": len(file.data),
                "reached": file.reached,
                "bitstream": file.data,
            }
            for file in compression.compress(original.pixels, codec, targets)
        ]
    except Failure as failure:
        results = [{"reached": False, "failure": str(failure)}] * len(targets)
    return [result | {"target_bytes": target} for (target, _), result in zip(targets, results, strict=True)]


def _target(shape: Shape, request: Row) -> int:
    whole = compression.bmp24_bytes(shape) if request["basis"] == "bmp24" else shape[0] * shape[1]
    return int(request["budget"] or max(1, round(whole / request["ratio"])))


VARIANTS = Table(
    name="variants",
    description="One row for each image and condition: the compressed file nearest to the target size.",
    stage="compression",
    columns=columns.IMAGE
    | columns.CONDITION
    | {
        "single": Column(
            pl.String,
            "The condition with the same codec and size, but no pre-compression.",
            formerly="split_part(condition, '/q', 1)",
        ),
        "target_bytes": Column(pl.Int64, "The size aimed at.", True),
        "setting": Column(pl.Float64, "The codec's own parameter that gave this file.", True),
        "bytes": Column(pl.Int64, "Size of the file; width x height for the uncompressed image.", True),
        "reached": Column(
            pl.Boolean,
            "The target is within the codec's range, and a recompressed file is no larger than the single one.",
        ),
        "bitstream": Column(pl.Binary, "The compressed file.", True, blob=True),
    }
    | columns.FAILURE,
    key=("image_id", "condition"),
    wanted=wanted,
    inputs={"images": IMAGES},
    algorithms={"last_codec": compression.CODECS, "first_codec": compression.CODECS},
    compute=compress,
    summary=lambda rows: rows.group_by("codec").agg(
        conditions=pl.n_unique("condition"), mean_bytes=pl.mean("bytes"), share_reached=pl.mean("reached")
    ),
)
