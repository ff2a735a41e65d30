"""How far each mask is from the visible iris, from the eyelid-free ring, and from the original's mask."""

from collections.abc import Iterator

import polars as pl

from irisassets.arrays import Mask
from irisassets.catalog.conditions import UNCOMPRESSED
from irisassets.catalog.recipes import Recipe, recipe
from irisassets.catalog.study import Study
from irisassets.catalog.table import Block, Column, Row, Table, per_image
from irisassets.catalog.work import Work
from irisassets.segmentation.errors import errors
from irisassets.tables import columns, fused_masks, ground_truth, images, masks, segmentations

VERSION = 1
ABSOLUTE = ("visible", "ring")


def plan(study: Study) -> Iterator[Block]:
    def cell(*parts: object) -> Recipe:
        return recipe("segmentation_errors", VERSION, *parts)

    found = {
        (condition, name): masks.recipe_for(study, condition, name)
        for condition in study.grid.measured
        for name in study.grid.segmenters
    }
    yield from per_image(
        study, {(*key, "relative"): cell(of, found[UNCOMPRESSED, key[1]]) for key, of in found.items()}
    )

    found |= {
        (UNCOMPRESSED, name): masks.recipe_for(study, UNCOMPRESSED, name)
        for name in masks.of_the_originals(study)
    }
    fused = {(UNCOMPRESSED, name): of for name, of in fused_masks.recipes(study).items()}
    for group, split in ((found, None), (fused, "test")):
        cells = {
            (*key, truth): cell(of, ground_truth.RECIPE) for key, of in group.items() for truth in ABSOLUTE
        }
        yield from per_image(study, cells, ground_truth.covered(study, split))


def compute(work: Work) -> Iterator[Row]:
    if not (shape := images.shape(work)):
        return
    found = segmentations.Found(work, shape, work.wanted())
    for condition, name, truth in work.cells:
        result, reference = found.get(condition, name), _reference(found, name, truth)
        if result and reference is not None:
            e1, e2 = errors(result.ring if truth == "ring" else result.mask, reference)
            row = {"condition": condition, "segmenter": name, "truth": truth}
            yield row | {"e1": e1, "e2": e2, "failure": result.failure}


def _reference(found: segmentations.Found, segmenter: str, truth: str) -> Mask | None:
    if truth == "visible":
        return found.truth.visible if found.truth else None
    reference = found.get(UNCOMPRESSED, segmentations.TRUTH if truth == "ring" else segmenter)
    if reference is None:
        return None
    return reference.ring if truth == "ring" else reference.mask


TABLE = Table(
    name="segmentation_errors",
    description="One row for each image, condition, segmenter and kind of truth. A failure counts as an empty mask.",
    stage="accuracy",
    version=VERSION,
    reads=(images.TABLE, *segmentations.READS),
    columns=columns.IMAGE
    | columns.CONDITION
    | columns.SEGMENTER
    | {
        "truth": Column(
            pl.String,
            "The reference: visible (eyelids excluded), ring (eyelid-free) or relative (the original's mask).",
        ),
        "e1": Column(pl.Float64, "Share of the image's pixels that are wrong."),
        "e2": Column(pl.Float64, "Mean of the false positive and false negative rates."),
    }
    | columns.FAILURE,
    key=("image_id", "condition", "segmenter", "truth"),
    item="image_id",
    cell=("condition", "segmenter", "truth"),
    plan=plan,
    compute=compute,
    summary=lambda rows: (
        rows.filter(pl.col("codec") == "none", pl.col("truth") != "relative")
        .group_by("segmenter", "truth")
        .agg(uncompressed_e1=pl.mean("e1"), images=pl.len())
    ),
)
