"""Each image under each condition: compressed to a size once, or after JPEG pre-compression."""

from collections import defaultdict
from collections.abc import Iterator

import polars as pl

from irisassets import compression
from irisassets.arrays import Grey
from irisassets.catalog.conditions import UNCOMPRESSED, Condition, parse
from irisassets.catalog.recipes import Recipe, recipe
from irisassets.catalog.study import Study
from irisassets.catalog.table import Block, Column, Row, Table, per_image
from irisassets.catalog.work import Work
from irisassets.errors import Failure
from irisassets.tables import columns, images

VERSION = 1


def recipe_for(condition: str) -> Recipe:
    parts = parse(condition)
    codecs = [] if condition == UNCOMPRESSED else [parts.codec, *["jpg"] * bool(parts.precompression)]
    versions = [compression.CODECS[codec].version for codec in codecs]
    return recipe("variants", VERSION, images.RECIPE, condition, versions)


def plan(study: Study) -> Iterator[Block]:
    return per_image(study, {(condition,): recipe_for(condition) for condition in study.grid.conditions})


def compute(work: Work) -> Iterator[Row]:
    if (image := images.original(work)) is None:
        return
    conditions = [parse(condition) for condition in work.wanted()]
    codec = conditions[0].codec  # a block has one codec
    if codec == UNCOMPRESSED:
        yield {"condition": UNCOMPRESSED, "bytes": image.size, "reached": True}
        return
    requests = [(_target(image, condition), condition.precompression) for condition in conditions]
    try:
        results = [
            {
                "setting": file.setting,
                "bytes": len(file.data),
                "reached": file.reached,
                "bitstream": file.data,
            }
            for file in compression.compress(image, codec, requests)
        ]
    except Failure as failure:
        results = [{"reached": False, "failure": str(failure)}] * len(requests)
    for condition, (target, _), result in zip(conditions, requests, results, strict=True):
        yield {"condition": str(condition), "target_bytes": target, **result}


def _target(image: Grey, condition: Condition) -> int:
    assert condition.size is not None
    if condition.basis == "bytes":
        return round(condition.size)
    height, width = image.shape
    whole = compression.bmp24_bytes((height, width)) if condition.basis == "bmp24" else image.size
    return max(1, round(whole / condition.size))


NOT_COMPRESSIBLE = "the codec cannot take this image"


def decoded(work: Work, original: Grey) -> Iterator[tuple[Grey | None, list[str]]]:
    """Each distinct picture among the wanted conditions, with those that have it. None where a codec failed."""
    alike = defaultdict(list)
    for row in work.rows("variants", work.wanted()):
        alike[row["codec"], row["bitstream"]].append(row["condition"])
    for (codec, bitstream), conditions in alike.items():
        if codec == UNCOMPRESSED:
            yield original, conditions
        else:
            yield compression.decode(codec, bitstream) if bitstream else None, conditions


TABLE = Table(
    name="variants",
    description="One row for each image and condition: the compressed file nearest to the target size.",
    stage="compression",
    version=VERSION,
    reads=(images.TABLE,),
    columns=columns.IMAGE
    | columns.CONDITION
    | {
        "target_bytes": Column(pl.Int64, "The size aimed at.", True),
        "setting": Column(pl.Float64, "The codec's own parameter that gave this file.", True),
        "bytes": Column(pl.Int64, "Size of the file; width x height for the uncompressed image.", True),
        "reached": Column(
            pl.Boolean,
            "The target is within the codec's range, and a recompressed file is no larger than the single one.",
        ),
        "bitstream": Column(pl.Binary, "The compressed file.", True, bulky=True),
    }
    | columns.FAILURE,
    key=("image_id", "condition"),
    item="image_id",
    cell=("condition",),
    plan=plan,
    compute=compute,
    summary=lambda rows: rows.group_by("codec").agg(
        conditions=pl.n_unique("condition"), mean_bytes=pl.mean("bytes"), share_reached=pl.mean("reached")
    ),
)
