"""Whether the "uncompressed" images were JPEG files once."""

from collections.abc import Iterator
from dataclasses import asdict

import polars as pl

from irisassets import compression
from irisassets.catalog.recipes import recipe
from irisassets.catalog.study import Study
from irisassets.catalog.table import Block, Column, Row, Table, per_image
from irisassets.catalog.work import Work
from irisassets.tables import columns, images

VERSION = 1


def plan(study: Study) -> Iterator[Block]:
    cell = recipe("compression_history", VERSION, compression.HISTORY_VERSION, images.RECIPE)
    return per_image(study, {(): cell}, given=lambda name: study.opened[study.images[name].path])


def compute(work: Work) -> Iterator[Row]:
    if (image := images.original(work)) is not None:
        yield asdict(compression.jpeg_history(image, work.given.content()))


TABLE = Table(
    name="compression_history",
    description="One row for each image: the traces of JPEG compression in its header or its pixels.",
    stage="compression",
    version=VERSION,
    reads=(images.TABLE,),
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
    item="image_id",
    cell=(),
    plan=plan,
    compute=compute,
    summary=lambda rows: rows.group_by("verdict", "quality").agg(images=pl.len()),
)
