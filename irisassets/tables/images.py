"""The readable images with their labels, stored losslessly so that later stages need only the catalog."""

from collections.abc import Iterator
from contextlib import suppress

import imagecodecs
import polars as pl

from irisassets import datasets
from irisassets.arrays import Grey, Shape
from irisassets.catalog.recipes import IMAGE, LABELS, recipe
from irisassets.catalog.study import Study
from irisassets.catalog.table import Block, Column, Row, Table, per_image
from irisassets.catalog.work import Work
from irisassets.errors import Failure
from irisassets.tables import columns

VERSION = 1
RECIPE = recipe("images", VERSION, datasets.READER_VERSION, IMAGE)


def plan(study: Study) -> Iterator[Block]:
    def given(name: str) -> object:
        return study.images[name], study.opened[study.images[name].path]

    return per_image(study, {(): recipe(RECIPE, LABELS)}, given=given)


def compute(work: Work) -> Iterator[Row]:
    labels, file = work.given
    with suppress(Failure):  # `skipped_files` has the reason
        image = datasets.read_image(file.content())
        yield {
            "subject": labels.subject,
            "eye": labels.eye,
            "sample": labels.sample,
            "split": labels.split,
            "width": image.shape[1],
            "height": image.shape[0],
            "sha256": file.sha256,
            "png": to_png(image),
        }


def original(work: Work) -> Grey | None:
    """The current image, unless its file could not be read."""
    return next((from_png(row["png"]) for row in work.rows("images")), None)


def shape(work: Work) -> Shape | None:
    return next(((row["height"], row["width"]) for row in work.rows("images")), None)


def to_png(image: Grey) -> bytes:
    quick = {"level": 1, "filter": imagecodecs.PNG.FILTER.UP, "strategy": imagecodecs.PNG.STRATEGY.RLE}
    return bytes(imagecodecs.png_encode(image, **quick))


def from_png(data: bytes) -> Grey:
    image: Grey = imagecodecs.png_decode(data)
    return image


TABLE = Table(
    name="images",
    description="One row for each readable image: its labels, its size and its pixels.",
    stage="sources",
    version=VERSION,
    reads=(),
    columns=columns.IMAGE
    | {
        "subject": Column(pl.String, "The person."),
        "eye": Column(pl.String, "Which of the subject's eyes. A subject and an eye make a class."),
        "sample": Column(pl.Int64, "Number of the image, from its file name."),
        "split": Column(pl.String, "train or test."),
        "width": Column(pl.Int32, "Width in pixels."),
        "height": Column(pl.Int32, "Height in pixels."),
        "sha256": Column(pl.String, "SHA-256 of the source file."),
        "png": Column(pl.Binary, "The 8-bit grey pixels as a PNG file.", bulky=True),
    },
    key=("image_id",),
    item="image_id",
    cell=(),
    plan=plan,
    compute=compute,
    summary=lambda rows: rows.group_by("split").agg(
        images=pl.len(), subjects=pl.n_unique("subject"), eyes=pl.struct("subject", "eye").n_unique()
    ),
)
