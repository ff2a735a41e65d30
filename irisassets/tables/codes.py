"""The iris code of each image, for each condition, segmenter and extractor."""

from collections.abc import Iterator
from dataclasses import dataclass

import polars as pl

from irisassets import recognition
from irisassets.arrays import Grey
from irisassets.catalog.conditions import UNCOMPRESSED, parse
from irisassets.catalog.recipes import Recipe, recipe
from irisassets.catalog.study import Study
from irisassets.catalog.table import Block, Cell, Column, Row, Table, per_image
from irisassets.catalog.work import Work
from irisassets.errors import Failure
from irisassets.segmentation import SEGMENTERS, Segmentation, Sizes, retouched
from irisassets.tables import columns, fused_masks, ground_truth, images, masks, segmentations, variants
from irisassets.tables.segmentations import KEPT, TRUTH

VERSION = 1
FUSION_EXTRACTORS = ("lg", "qsw")


@dataclass(frozen=True)
class System:
    """A source of boundaries, and what it is applied to."""

    segmenter: str
    boundaries: Recipe  # on the uncompressed images
    extractors: list[str]
    conditions: list[str]
    images: list[str]

    def recipe_for(self, condition: str, extractor: str) -> Recipe:
        version = recognition.EXTRACTORS[extractor].version
        return recipe("codes", VERSION, variants.recipe_for(condition), self.boundaries, extractor, version)


def systems(study: Study) -> Iterator[System]:
    grid, everything, originals = study.grid, study.named(), [UNCOMPRESSED]
    fusing = list(FUSION_EXTRACTORS) if grid.fusion else []
    compressed = [condition for condition in grid.recognised if condition != UNCOMPRESSED]
    for name in masks.of_the_originals(study):
        found = masks.recipe_for(study, UNCOMPRESSED, name)
        asked = grid.extractors if name in grid.segmenters or name in study.dataset.mask_folders else []
        yield System(name, found, list(dict.fromkeys(asked + fusing)), originals, everything)
        if name in grid.segmenters:
            yield System(name, found, grid.extractors, compressed, everything)
        if name in grid.segmenters and grid.kept_boundaries:
            single = [condition for condition in compressed if parse(condition).precompression is None]
            yield System(name + KEPT, found, grid.extractors, single, everything)
    for name, found in fused_masks.recipes(study).items():
        yield System(name, found, fusing, originals, study.named("test"))
    if covered := ground_truth.covered(study):
        yield System(TRUTH, ground_truth.RECIPE, fusing, originals, covered)


def plan(study: Study) -> Iterator[Block]:
    # Systems on the same images share blocks, so that a picture is decoded once for all of them.
    groups: dict[tuple[str, ...], dict[Cell, Recipe]] = {}
    for system in systems(study):
        groups.setdefault(tuple(system.images), {}).update(
            ((condition, system.segmenter, extractor), system.recipe_for(condition, extractor))
            for condition in system.conditions
            for extractor in system.extractors
        )
    for names, cells in groups.items():
        yield from per_image(study, cells, names)


def compute(work: Work) -> Iterator[Row]:
    if (original := images.original(work)) is None:
        return
    wanted = work.wanted()
    found = segmentations.Found(work, (original.shape[0], original.shape[1]), wanted)
    for picture, conditions in variants.decoded(work, original):
        encode = _Encoder(picture, work.sizes)
        for condition in conditions:
            for segmenter, extractor in wanted[condition]:
                if boundaries := found.get(condition, segmenter):
                    row = {"condition": condition, "segmenter": segmenter, "extractor": extractor}
                    yield row | encode(boundaries, segmenter.removesuffix(KEPT), extractor)


class _Encoder:
    """The codes of one picture, with no step done twice."""

    def __init__(self, picture: Grey | None, sizes: Sizes) -> None:
        self.picture = picture
        self.sizes = sizes
        self.retouched: dict[object, Grey] = {}
        self.textures: dict[object, Grey] = {}
        self.rows: dict[object, Row] = {}

    def __call__(self, found: Segmentation, segmenter: str, extractor: str) -> Row:
        if self.picture is None:
            return {"failure": variants.NOT_COMPRESSIBLE}
        if found.pupil is None or found.limbus is None:
            return {"failure": found.failure}
        retouch = SEGMENTERS[segmenter].retouch if segmenter in SEGMENTERS else None
        if retouch not in self.retouched:
            self.retouched[retouch] = (
                retouched(self.picture, segmenter, self.sizes) if retouch else self.picture
            )
        if (retouch, found) not in self.textures:
            self.textures[retouch, found] = recognition.unwrap(
                self.retouched[retouch], found.pupil, found.limbus
            )
        if (key := (retouch, found, extractor)) not in self.rows:
            try:
                self.rows[key] = {"code": recognition.encode(self.textures[retouch, found], extractor)}
            except Failure as failure:
                self.rows[key] = {"failure": str(failure)}
        return self.rows[key]


TABLE = Table(
    name="codes",
    description="One row for each image, condition, segmenter and extractor: the iris code.",
    stage="recognition",
    version=VERSION,
    reads=(images.TABLE, variants.TABLE, *segmentations.READS),
    columns=columns.IMAGE
    | columns.CONDITION
    | columns.SEGMENTER
    | columns.EXTRACTOR
    | {"code": Column(pl.Binary, "The packed bits.", True, bulky=True)}
    | columns.FAILURE,
    key=("image_id", "condition", "segmenter", "extractor"),
    item="image_id",
    cell=("condition", "segmenter", "extractor"),
    plan=plan,
    compute=compute,
    summary=lambda rows: rows.group_by("extractor").agg(codes=pl.len(), failures=pl.col("failure").count()),
)
