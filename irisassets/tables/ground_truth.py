"""The true iris of each image that has a mask or point files."""

from collections.abc import Iterator

import polars as pl

from irisassets import datasets
from irisassets.arrays import Shape
from irisassets.catalog.recipes import TRUTH, recipe
from irisassets.catalog.sources import SourceFile
from irisassets.catalog.study import Study
from irisassets.catalog.table import Block, Column, Row, Table, per_image
from irisassets.catalog.work import Work
from irisassets.datasets import rings
from irisassets.errors import Failure
from irisassets.segmentation import Ellipse, Segmentation
from irisassets.tables import columns, images, outlines

VERSION = 1
RECIPE = recipe("ground_truth", VERSION, rings.VERSION, images.RECIPE, TRUTH)


def covered(study: Study, split: str | None = None) -> list[str]:
    """The images that have ground truth."""
    return [name for name in study.named(split) if name in study.files[TRUTH.key]]


def plan(study: Study) -> Iterator[Block]:
    def given(name: str) -> object:
        image = study.images[name]
        return image.mask and study.opened[image.mask], [study.opened[path] for path in image.points or ()]

    return per_image(study, {(): RECIPE}, covered(study), given=given)


def compute(work: Work) -> Iterator[Row]:
    mask, points = work.given
    if shape := images.shape(work):
        yield outlines.to_row(_read(mask, points, shape)) | {"estimated": not points}


def _read(mask_file: SourceFile | None, points: list[SourceFile], shape: Shape) -> Segmentation:
    visible = None
    try:
        if mask_file:
            visible = mask_file.mask(shape)
        if points or visible is None:
            pupil, limbus = (Ellipse.fit(datasets.read_points(file.content())) for file in points)
        else:
            pupil, limbus = rings.estimate(visible)
    except Failure as failure:
        return Segmentation(None, None, shape, visible, failure=str(failure))
    return Segmentation(pupil, limbus, shape, visible)


def truth(work: Work, shape: Shape) -> Segmentation | None:
    """The current image's truth. Either its `visible` or its boundaries may be absent."""
    return next((outlines.from_row(row, shape) for row in work.rows("ground_truth")), None)


TABLE = Table(
    name="ground_truth",
    description="One row for each image with ground truth: the visible iris, and the eyelid-free ring.",
    stage="sources",
    version=VERSION,
    reads=(images.TABLE,),
    columns=columns.IMAGE
    | {"estimated": Column(pl.Boolean, "The ring was estimated from the mask, for want of point files.")}
    | outlines.COLUMNS,
    key=("image_id",),
    item="image_id",
    cell=(),
    plan=plan,
    compute=compute,
    summary=lambda rows: rows.group_by("estimated").agg(images=pl.len(), failures=pl.col("failure").count()),
)
