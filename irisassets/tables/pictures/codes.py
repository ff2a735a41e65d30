"""The iris code of each image, for each condition, segmenter and extractor."""

from functools import cache

import polars as pl

from irisassets import recognition
from irisassets.arrays import Grey
from irisassets.engine.price import MEGAPIXELS, Price
from irisassets.engine.table import Table
from irisassets.errors import Failure
from irisassets.segmentation import retouched
from irisassets.study.conditions import UNCOMPRESSED
from irisassets.study.design import Design
from irisassets.study.systems import TRUTH
from irisassets.tables import columns, outlines
from irisassets.tables.decoding import Original, map_pictures
from irisassets.tables.mapping import Row
from irisassets.tables.pictures.fused_masks import FUSED_MASKS
from irisassets.tables.pictures.masks import MASKS
from irisassets.tables.pictures.variants import VARIANTS
from irisassets.tables.sources.ground_truth import GROUND_TRUTH
from irisassets.tables.sources.images import IMAGES


def wanted(design: Design) -> pl.DataFrame:
    """`found_under` and `found_by` say whose boundaries are used, and `retoucher` who may prepare the picture."""
    probes = design.comparisons.filter(pl.col("role") != "imported", scenario="CCC")
    return design.with_sizes(probes).select(
        *columns.CONDITION,
        "segmenter",
        "extractor",
        "images",
        "diameters",
        found_under=pl.when(role="kept").then(pl.lit(UNCOMPRESSED)).otherwise("condition"),
        found_by="baseline",
        retoucher=pl.when(pl.col("role").is_in(["built in", "plug-in", "kept"])).then("baseline"),
        is_truth=pl.col("role") == "truth",
    )


def encode(
    wanted: pl.LazyFrame,
    images: pl.LazyFrame,
    variants: pl.LazyFrame,
    masks: pl.LazyFrame,
    fused: pl.LazyFrame,
    truth: pl.LazyFrame,
) -> pl.LazyFrame:
    rings = truth.filter(pl.col("failure").is_null())
    rings = rings.with_columns(condition=pl.lit(UNCOMPRESSED), segmenter=pl.lit(TRUTH))
    found = pl.concat(
        rows.select("image_id", found_under="condition", found_by="segmenter", found=outlines.OUTLINE)
        for rows in (masks, fused, rings)
    )
    rows = wanted.join(found, on=["image_id", "found_under", "found_by"])
    return map_pictures(_encode, rows, images, variants, each=["found", "retoucher", "extractor"])


def _encode(
    original: Original,
    picture: Grey | None,
    crop_x: int,
    crop_y: int,
    no_file: str | None,
    diameters: list[int],
    found: list[Row],
    retoucher: list[str | None],
    extractor: list[str],
) -> list[Row]:
    """The codes of one picture, with no step done twice."""
    if picture is None:
        return [{"failure": no_file}] * len(extractor)
    sizes = outlines.sizes(diameters)
    framing = original.framing_for(picture, (crop_x, crop_y), sizes)

    @cache
    def prepared(segmenter: str | None) -> Grey:
        return retouched(picture, segmenter, sizes, framing) if segmenter else picture

    @cache
    def iris(outline: outlines.Outline, segmenter: str | None) -> recognition.Iris:
        in_picture = outlines.restore(outline, original.shape).seen_from(crop_x, crop_y, picture.shape)
        return recognition.Iris(prepared(segmenter), in_picture)

    @cache
    def code(outline: outlines.Outline, segmenter: str | None, name: str) -> Row:
        try:
            return {"code": iris(outline, segmenter).code(name)}
        except Failure as failure:
            return {"failure": str(failure)}

    return list(map(code, map(outlines.Outline.of, found), retoucher, extractor))


CODES = Table(
    name="codes",
    does="Unwraps each segmented iris and turns its texture into an iris code.",
    description="One row for each image, condition, segmenter and extractor: the iris code.",
    stage="recognition",
    columns=columns.VARIANT | columns.named("segmenter extractor code? failure?"),
    key=("image_id", "condition", "segmenter", "extractor"),
    wanted=wanted,
    inputs={
        "images": IMAGES,
        "variants": VARIANTS.on("condition"),
        "masks": MASKS.on(condition="found_under", segmenter="found_by"),
        "fused": FUSED_MASKS.on(condition="found_under", segmenter="found_by"),
        "truth": GROUND_TRUTH.where("is_truth"),
    },
    algorithms={"extractor": recognition.EXTRACTORS},
    compute=encode,
    price=Price(pl.when(extractor="daugman").then(7).otherwise(1) * (0.2 + 2 * MEGAPIXELS), 1000),
    summary=lambda rows: rows.group_by("extractor").agg(codes=pl.len(), failures=pl.col("failure").count()),
)
