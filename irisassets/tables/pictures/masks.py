"""Where each segmenter finds the iris, apart from the fused pairs."""

from pathlib import Path

import polars as pl

from irisassets import segmentation
from irisassets.arrays import Grey, Mask
from irisassets.datasets import rings
from irisassets.engine.price import MEGAPIXELS, Price
from irisassets.engine.table import Table
from irisassets.errors import Failure
from irisassets.segmentation import Segmentation
from irisassets.study.design import Design
from irisassets.study.files import SourceFile
from irisassets.study.systems import OWN_ROLES
from irisassets.tables import columns, outlines
from irisassets.tables.decoding import Original, map_pictures
from irisassets.tables.mapping import Row
from irisassets.tables.pictures.variants import VARIANTS
from irisassets.tables.sources.images import IMAGES
from irisassets.tables.sources.inputs import MASK_FILES

MILLISECONDS = pl.col("segmenter").replace_strict(
    {"caht": 2.3, "wahet": 3.0, "consensus": 11.5, "learned": 4.5}, default=5
)


def wanted(design: Design) -> pl.DataFrame:
    supplied = pl.col("role") == "folder"
    segmenters = design.systems.segmenters.select(
        "segmenter",
        supplied=supplied,
        # It is learned that tells every other segmenter where the eye is, and how large.
        algorithms=pl.when(~supplied).then(pl.concat_list("segmenter", "members", pl.lit("learned"))),
        fitting=pl.when(pl.col("role").is_in(OWN_ROLES)).then(pl.lit(f"rings {rings.VERSION}")),
    )
    return design.with_sizes(design.segmentations.join(segmenters, on="segmenter", maintain_order="left"))


def segment(
    wanted: pl.LazyFrame, images: pl.LazyFrame, variants: pl.LazyFrame, files: pl.LazyFrame
) -> pl.LazyFrame:
    found = map_pictures(_segment, wanted.filter(supplied=False), images, variants, each=["segmenter"])
    supplied = wanted.filter("supplied").join(files, on=["image_id", "segmenter"], how="left")
    return pl.concat([found, map_pictures(_outline, supplied, images)], how="diagonal_relaxed")


def _segment(
    original: Original,
    picture: Grey | None,
    crop_x: int,
    crop_y: int,
    no_file: str | None,
    diameters: list[int],
    segmenter: list[str],
) -> list[Row]:
    """A crop is segmented afresh, as its receiver would, and the result is put back in the original's frame."""
    if picture is None:
        return [{"failure": no_file}] * len(segmenter)
    sizes = outlines.sizes(diameters)
    framing = original.framing_for(picture, (crop_x, crop_y), sizes)
    found = segmentation.segment_all(picture, segmenter, sizes, framing)
    found |= {
        name: _with_ring(of.visible) for name, of in found.items() if of.failure and of.visible is not None
    }
    placed = (found[name].seen_from(-crop_x, -crop_y, original.shape) for name in segmenter)
    return [outlines.to_row(each) | {"confidence": each.confidence} for each in placed]


def _outline(
    original: Original, path: str | None, sha256: str | None, iris_value: str | None, stretched: bool
) -> Row:
    """Another program's mask, from its file."""
    if path is None:
        return {"failure": "mask cannot be used: the folder has two for this image"}
    try:
        mask = SourceFile(Path(path), sha256).mask(original.shape, iris_value, stretched)
    except Failure as failure:
        return {"failure": f"mask cannot be used: {failure}"}
    return outlines.to_row(_with_ring(mask))


def _with_ring(mask: Mask) -> Segmentation:
    """The mask as it is, with boundaries found in the same way as the ground truth's."""
    try:
        return Segmentation(*rings.estimate(mask), mask.shape, mask)
    except Failure as failure:
        reason = f"mask is scored, but gives no boundaries and so no code: {failure}"
        return Segmentation(None, None, mask.shape, mask, failure=reason)


MASKS = Table(
    name="masks",
    does="Finds the iris with each segmenter, before and after each compression.",
    description="One row for each image, condition and segmenter: the boundaries found. A failure has none.",
    stage="segmentation",
    columns=columns.VARIANT | columns.named("segmenter confidence?") | outlines.COLUMNS,
    key=("image_id", "condition", "segmenter"),
    wanted=wanted,
    inputs={"images": IMAGES, "variants": VARIANTS.on("condition"), "files": MASK_FILES.on("segmenter")},
    algorithms={"algorithms": segmentation.SEGMENTERS},
    compute=segment,
    version=(2,),
    price=Price(MILLISECONDS * (1 + 3 * MEGAPIXELS), 150),
    summary=lambda rows: rows.group_by("segmenter").agg(
        masks=pl.len(), failures=pl.col("failure").count(), mean_limbus_radius=pl.mean("limbus_radius")
    ),
)
