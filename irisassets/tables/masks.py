"""Where each segmenter that needs no labels finds the iris."""

from collections.abc import Iterator
from functools import partial

import polars as pl

from irisassets import fusion, segmentation
from irisassets.arrays import Shape
from irisassets.catalog.conditions import UNCOMPRESSED
from irisassets.catalog.recipes import Recipe, mask_folder, recipe
from irisassets.catalog.sources import SourceFile
from irisassets.catalog.study import Study
from irisassets.catalog.table import Block, Column, Row, Table, per_image
from irisassets.catalog.work import Work
from irisassets.errors import Failure
from irisassets.segmentation import SEGMENTERS, Segmentation
from irisassets.tables import columns, images, outlines, variants

VERSION = 1


def recipe_for(study: Study, condition: str, segmenter: str) -> Recipe:
    if segmenter in study.dataset.mask_folders:
        method = recipe(mask_folder(segmenter), fusion.VERSION)
    else:
        members = SEGMENTERS.built_in if segmenter == "consensus" else [segmenter]
        method = recipe(segmenter, [SEGMENTERS[name].version for name in members], study.sizes)
    return recipe("masks", VERSION, variants.recipe_for(condition), method)


def of_the_originals(study: Study) -> list[str]:
    """The segmenters of the uncompressed images."""
    built_in = SEGMENTERS.built_in if study.grid.fusion else {}
    return sorted({*study.grid.segmenters, *built_in, *study.dataset.mask_folders})


def plan(study: Study) -> Iterator[Block]:
    cells = [(condition, name) for condition in study.grid.conditions for name in study.grid.segmenters]
    cells += [(UNCOMPRESSED, name) for name in of_the_originals(study) if name in SEGMENTERS]
    yield from per_image(study, {cell: recipe_for(study, *cell) for cell in cells})
    for name in study.dataset.mask_folders:
        cell = (UNCOMPRESSED, name)
        yield from per_image(study, {cell: recipe_for(study, *cell)}, given=partial(_file, study, name))


def _file(study: Study, segmenter: str, image: str) -> SourceFile | None:
    return next((study.opened[path] for path in study.files[mask_folder(segmenter).key].get(image, ())), None)


def compute(work: Work) -> Iterator[Row]:
    if (original := images.original(work)) is None:
        return
    shape = (original.shape[0], original.shape[1])
    wanted = {condition: [name for (name,) in cells] for condition, cells in work.wanted().items()}
    for picture, conditions in variants.decoded(work, original):
        names = sorted({name for condition in conditions for name in wanted[condition]})
        if work.givens:
            found = {names[0]: _outside(work.given, shape)}
        elif picture is None:
            found = dict.fromkeys(names, Segmentation.failed(shape, variants.NOT_COMPRESSIBLE))
        else:
            found = segmentation.segment_all(picture, names, work.sizes)
        rows = {name: outlines.to_row(found[name]) | {"confidence": found[name].confidence} for name in names}
        for condition in conditions:
            for name in wanted[condition]:
                yield {"condition": condition, "segmenter": name, **rows[name]}


def _outside(file: SourceFile | None, shape: Shape) -> Segmentation:
    """Another program's mask, with ellipses fitted to it."""
    if file is None:
        return Segmentation.failed(shape, "mask is not in the folder")
    try:
        return fusion.outline(file.mask(shape))
    except Failure as failure:
        return Segmentation.failed(shape, f"mask cannot be used: {failure}")


TABLE = Table(
    name="masks",
    description="One row for each image, condition and segmenter: the boundaries found. A failure is an empty mask.",
    stage="segmentation",
    version=VERSION,
    reads=(images.TABLE, variants.TABLE),
    columns=columns.IMAGE
    | columns.CONDITION
    | columns.SEGMENTER
    | {"confidence": Column(pl.Float32, "How sure the segmenter is, 0 to 1, if it can tell.", True)}
    | outlines.COLUMNS,
    key=("image_id", "condition", "segmenter"),
    item="image_id",
    cell=("condition", "segmenter"),
    plan=plan,
    compute=compute,
    summary=lambda rows: rows.group_by("segmenter").agg(
        masks=pl.len(), failures=pl.col("failure").count(), mean_limbus_radius=pl.mean("limbus_radius")
    ),
)
