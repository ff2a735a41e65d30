"""Pictures of eyes. They are biometric data, so they are shown only on request, or if we drew them."""

import re
from dataclasses import dataclass

import cv2
import numpy as np
import polars as pl

from irisassets import compression
from irisassets.arrays import Array, Grey
from irisassets.catalog import upgrade
from irisassets.catalog.design import UNCOMPRESSED
from irisassets.catalog.table import Table
from irisassets.datasets import synthetic
from irisassets.report import wording
from irisassets.report.results import Results
from irisassets.tables import outlines
from irisassets.tables.ground_truth import GROUND_TRUTH
from irisassets.tables.images import IMAGES
from irisassets.tables.masks import MASKS
from irisassets.tables.pictures import from_png
from irisassets.tables.variants import VARIANTS

WORST = 8
STRIP = 5
WIDEST = 480  # pixels
DRAWN_SHAPE = (240, 320)
FOUND, TRUE = (31, 140, 255), (255, 200, 90)  # orange and blue, as BGR


@dataclass(frozen=True)
class Gallery:
    title: str
    caption: str
    pictures: list[tuple[str, bytes]]  # a label and a WebP file


def galleries(results: Results, with_images: bool) -> list[Gallery]:
    # Stale variants may be of other images than those that are checked here.
    if results.doubt and not with_images:
        return []
    found = [_worst(results, with_images), *_strips(results, with_images)]
    return [gallery for gallery in found if gallery.pictures]


def is_drawn(image_id: str, image: Grey) -> bool:
    """The name only says which drawing to compare with. The pixels decide."""
    if not (name := re.fullmatch(r"([0-9]+)/([LR])/([0-9]+)\.png", image_id)) or image.shape != DRAWN_SHAPE:
        return False
    side: synthetic.Side = "L" if name[2] == "L" else "R"
    return np.array_equal(image, synthetic.draw(int(name[1]), side, int(name[3]), DRAWN_SHAPE).image)


def _worst(results: Results, with_images: bool) -> Gallery:
    caption = "Orange is what the segmenter found, and blue is the ground truth."
    worst = results.sql(
        f"""SELECT image_id, segmenter, printf('%.1f %% wrong pixels', 100 * e1)
            FROM segmentation_errors JOIN segmenters USING (dataset, segmenter)
            WHERE dataset = $name AND condition = 'none' AND truth = 'ring' AND role <> 'fusion'
            QUALIFY row_number() OVER (PARTITION BY image_id ORDER BY e1 DESC, segmenter) = 1
            ORDER BY e1 DESC, image_id LIMIT {WORST}"""
    )
    if worst.is_empty():
        caption = (
            "With no ground truth, these are the failures, and the images that a segmenter is least sure of."
        )
        worst = results.sql(
            f"""SELECT image_id, segmenter, printf('confidence %.2f', confidence) FROM masks
                WHERE dataset = $name AND condition = 'none' AND (failure IS NOT NULL OR confidence IS NOT NULL)
                QUALIFY row_number() OVER (PARTITION BY image_id ORDER BY confidence NULLS FIRST, segmenter) = 1
                ORDER BY confidence NULLS FIRST, image_id LIMIT {WORST}"""
        )
    chosen = worst["image_id"].to_list()
    masks = _stored(results, MASKS, chosen).filter(condition=UNCOMPRESSED).collect()
    truths = _stored(results, GROUND_TRUTH, chosen).collect()
    originals, pictures = _originals(results, chosen, with_images), []
    for image_id, segmenter, remark in worst.iter_rows():
        mask = masks.filter(image_id=image_id, segmenter=segmenter)
        if (image := originals.get(image_id)) is None or mask.is_empty():
            continue
        canvas = cv2.cvtColor(image, cv2.COLOR_GRAY2BGR)
        for rows, colour in ((truths.filter(image_id=image_id), TRUE), (mask, FOUND)):
            for row in rows.iter_rows(named=True):
                found = outlines.from_row(row, (image.shape[0], image.shape[1]))
                curves = [np.rint(16 * b.points).astype(np.int32) for b in (found.pupil, found.limbus) if b]
                cv2.polylines(canvas, curves, True, colour, max(2, image.shape[1] // 240), cv2.LINE_AA, 4)
        pictures.append((f"{image_id}, {segmenter}: {mask['failure'][0] or remark}", _webp(canvas)))
    return Gallery("The worst segmentations before compression", caption, pictures)


def _strips(results: Results, with_images: bool) -> list[Gallery]:
    first = results["images"]["image_id"].sort().head(1).to_list()
    strips = []
    for image_id, original in _originals(results, first, with_images).items():
        files = (
            _stored(results, VARIANTS, first)
            .filter(pl.col("precompression").is_null())
            .drop_nulls("bitstream")
        )
        falling = files.collect().unique(["codec", "bytes"]).sort("codec", -pl.col("bytes"))
        for (codec,), rows in falling.group_by("codec", maintain_order=True):
            spread = rows[np.unique(np.linspace(0, len(rows) - 1, STRIP).round().astype(int))]
            pictures = [("uncompressed", _webp(original))] + [
                (f"{size:,} bytes", _webp(compression.decode(codec, data)))
                for size, data in spread.select("bytes", "bitstream").iter_rows()
            ]
            strips.append(
                Gallery(f"{wording.codec(codec)} at falling sizes", f"The image {image_id}.", pictures)
            )
    return strips


def _stored(results: Results, table: Table, image_ids: list[str]) -> pl.LazyFrame:
    return upgrade.read(results.store, table, results.name).filter(pl.col("image_id").is_in(image_ids))


def _originals(results: Results, image_ids: list[str], with_images: bool) -> dict[str, Grey]:
    """Those that may be shown. Every picture starts from here."""
    stored = _stored(results, IMAGES, image_ids).select("image_id", "png").collect()
    decoded = {image_id: from_png(png) for image_id, png in stored.iter_rows()}
    return {
        image_id: image for image_id, image in decoded.items() if with_images or is_drawn(image_id, image)
    }


def _webp(image: Array) -> bytes:
    """At a quality that adds nothing visible to the artefacts on show."""
    if (factor := WIDEST / max(image.shape[:2])) < 1:
        size = max(1, round(factor * image.shape[1])), max(1, round(factor * image.shape[0]))
        image = cv2.resize(image, size, interpolation=cv2.INTER_AREA)
    return cv2.imencode(".webp", image, [cv2.IMWRITE_WEBP_QUALITY, 95])[1].tobytes()
