"""Pictures of eyes. They are biometric data, so only synthetic ones are shown without a request."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

import cv2
import numpy as np
import polars as pl

from irisassets import compression, kinds
from irisassets.arrays import Array, Grey
from irisassets.datasets import synthetic
from irisassets.engine.table import Table
from irisassets.render import wording
from irisassets.render.text_table import TextTable
from irisassets.results import overlay
from irisassets.results.results import Results
from irisassets.segmentation import Segmentation
from irisassets.study.conditions import UNCOMPRESSED
from irisassets.tables import outlines, stored
from irisassets.tables.decoding import from_png
from irisassets.tables.pictures.locations import LOCATIONS
from irisassets.tables.pictures.masks import MASKS
from irisassets.tables.pictures.variants import VARIANTS
from irisassets.tables.sources.ground_truth import GROUND_TRUTH
from irisassets.tables.sources.images import IMAGES

WORST = 4  # for each segmenter
STRIP = 5
WIDEST = 480  # pixels
DRAWN_SHAPE = (240, 320)
# Of the WebP files. In a strip, they must add nothing visible to the artefacts on show.
OVERLAY_QUALITY, STRIP_QUALITY = 75, 95

_KINDS = {
    kinds.WHOLE: "",
    "cropped": ", cut down to the iris before compression",
    "masked": ", cut down to the iris, and with the lids and the sclera painted flat",
}


@dataclass(frozen=True)
class Gallery:
    title: str
    caption: str
    pictures: list[tuple[str, bytes]]  # a label and a WebP file
    cells: Sequence[
        tuple[str, int]
    ] = ()  # of a table's gallery: the column and the row that name each picture


def galleries(results: Results, with_images: bool) -> list[Gallery]:
    if not _may_show(results, with_images):
        return []
    found = [*_worst(results, with_images), *_strips(results, with_images)]
    return [gallery for gallery in found if gallery.pictures]


def of_table(results: Results, table: TextTable, with_images: bool) -> Gallery | None:
    """Each image that a table names, under its row's condition, and with the mask of its segmenter or else ours."""
    if "image_id" not in table.rows or not _may_show(results, with_images):
        return None
    named = table.rows.select(pl.col("^(other_)?image_id$"))
    originals = _originals(results, pl.concat(named.get_columns()).drop_nulls().to_list(), with_images)
    conditions = list(table.rows.get_column("condition", default=pl.Series([UNCOMPRESSED])))
    files, masks = (
        _stored(results, each, list(originals)).filter(pl.col("condition").is_in(conditions)).collect()
        for each in (VARIANTS, MASKS)
    )
    locations = _stored(results, LOCATIONS, list(originals)).collect()
    pictures, cells = [], []
    for (number, row), column in product(enumerate(table.rows.iter_rows(named=True)), named.columns):
        if (image := originals.get(image_id := row[column])) is None:
            continue
        picture = {"image_id": image_id, "condition": row.get("condition", UNCOMPRESSED)}
        segmenter = row.get("segmenter") or row.get("algorithm")
        outline = (
            masks.filter(**picture, segmenter=segmenter) if segmenter else locations.filter(image_id=image_id)
        )
        found = _segmentation(outline, image) or Segmentation.failed(image.shape, "no mask")
        for file in files.filter(**picture).drop_nulls("bitstream").iter_rows(named=True):
            image = compression.decode(file["codec"], file["bitstream"])
            found = found.seen_from(file["crop_x"], file["crop_y"], image.shape)
        label = ", ".join(filter(None, [image_id, segmenter, row.get("condition")]))
        pictures.append((label, _webp(overlay.segmented(image, found, None), OVERLAY_QUALITY)))
        cells.append((column, number))
    return Gallery(table.title, overlay.legend(with_truth=False), pictures, cells) if pictures else None


def _may_show(results: Results, with_images: bool) -> bool:
    if with_images:
        results.store.require_sources()
    # In stale tables, a compressed file may be of a real eye although today's image of that name is synthetic.
    return with_images or not (results.doubt or results.store.results_file.exists())


def is_drawn(image_id: str, image: Grey) -> bool:
    """Whether its pixels are exactly those of the synthetic eye that its name stands for."""
    if not (name := re.fullmatch(r"([0-9]+)/([LR])/([0-9]+)\.png", image_id)) or image.shape != DRAWN_SHAPE:
        return False
    side: synthetic.Side = "L" if name[2] == "L" else "R"
    return np.array_equal(image, synthetic.draw(int(name[1]), side, int(name[3]), DRAWN_SHAPE).image)


def _worst(results: Results, with_images: bool) -> Iterator[Gallery]:
    """A gallery for each segmenter, the user's own first. Fusions only combine what these found."""
    chosen, criterion = _worst_cases(results)
    originals = _originals(results, chosen["image_id"].to_list(), with_images)
    masks = _stored(results, MASKS, list(originals)).filter(condition=UNCOMPRESSED).collect()
    truths = _stored(results, GROUND_TRUTH, list(originals)).collect()
    shown = chosen.filter(pl.col("image_id").is_in(list(originals)))
    for (segmenter,), cases in shown.group_by("segmenter", maintain_order=True):
        pictures = []
        for image_id, remark in cases.select("image_id", "remark").iter_rows():
            image = originals[image_id]
            if found := _segmentation(masks.filter(image_id=image_id, segmenter=segmenter), image):
                canvas = overlay.segmented(
                    image, found, _segmentation(truths.filter(image_id=image_id), image)
                )
                pictures.append((f"{image_id}: {found.failure or remark}", _webp(canvas, OVERLAY_QUALITY)))
        caption = f"Before compression, {criterion}. {overlay.legend(with_truth=len(truths) > 0)}"
        yield Gallery(f"The worst segmentations of {segmenter}", caption, pictures)


def _worst_cases(results: Results) -> tuple[pl.DataFrame, str]:
    """By the best criterion that the data set offers, and that criterion in words."""
    wrong = (
        "SELECT *, e1 AS badness, printf('%.1f %% wrong pixels', 100 * e1) AS remark FROM segmentation_errors"
    )
    criteria = {
        "the images with the most wrong pixels against the visible iris": f"{wrong} WHERE truth = 'visible'",
        "the images with the most wrong pixels against the whole true ring": f"{wrong} WHERE truth = 'ring'",
        "its failures and the images that it is least sure of, for want of ground truth": """
            SELECT *, -confidence AS badness, printf('confidence %.2f', confidence) AS remark FROM masks
            WHERE failure IS NOT NULL OR confidence IS NOT NULL""",
    }
    for criterion, rated in criteria.items():
        cases = results.sql(
            f"""SELECT segmenter, image_id, remark,
                    row_number() OVER (PARTITION BY segmenter ORDER BY badness DESC NULLS FIRST, image_id) AS place
                FROM ({rated}) JOIN segmenters USING (dataset, segmenter)
                WHERE dataset = $name AND condition = 'none' AND role <> 'fusion'
                QUALIFY place <= {WORST} ORDER BY role = 'built in', segmenter, place"""
        )
        if len(cases):
            return cases, criterion
    return cases, ""


def _strips(results: Results, with_images: bool) -> Iterator[Gallery]:
    """One image for each codec and kind. It is the one with the most files, since some cannot be cropped."""
    chosen = results.sql(
        """SELECT image_id FROM variants WHERE dataset = $name AND codec <> 'none' AND failure IS NULL
           GROUP BY image_id ORDER BY count(*) DESC, image_id LIMIT 1"""
    )
    for image_id, original in _originals(results, chosen["image_id"].to_list(), with_images).items():
        location = _segmentation(_stored(results, LOCATIONS, [image_id]).collect(), original)
        files = _stored(results, VARIANTS, [image_id]).filter(pl.col("precompression").is_null())
        falling = (
            files.drop_nulls("bitstream")
            .sort("codec", pl.col("kind").cast(pl.Enum(list(_KINDS))), -pl.col("bytes"), "condition")
            .unique(["codec", "kind", "bytes"], keep="first", maintain_order=True)
        )
        for (codec, kind), rows in falling.collect().group_by("codec", "kind", maintain_order=True):
            # Catalogs from before there were kinds have no locations, and need none.
            before = kinds.make(original, kind, location) if location else original
            spread = rows[np.unique(np.linspace(0, len(rows) - 1, STRIP).round().astype(int))]
            pictures = [("uncompressed", _webp(before, STRIP_QUALITY))] + [
                (f"{size:,} bytes", _webp(compression.decode(codec, data), STRIP_QUALITY))
                for size, data in spread.select("bytes", "bitstream").iter_rows()
            ]
            name = wording.codec(codec) if kind == kinds.WHOLE else f"{wording.codec(codec)}, {kind}"
            yield Gallery(f"One eye, compressed: {name}", f"The image {image_id}{_KINDS[kind]}.", pictures)


def _stored(results: Results, table: Table, image_ids: list[str]) -> pl.LazyFrame:
    return stored.read(results.store, table, results.name).filter(pl.col("image_id").is_in(image_ids))


def _segmentation(rows: pl.DataFrame, image: Grey) -> Segmentation | None:
    return outlines.from_row(rows.row(0, named=True), image.shape) if len(rows) else None


def _originals(results: Results, image_ids: list[str], with_images: bool) -> dict[str, Grey]:
    """The images that may be shown. Every picture is made from one of these, so no other can slip through."""
    rows = _stored(results, IMAGES, image_ids).select("image_id", "png").collect()
    decoded = {image_id: from_png(png) for image_id, png in rows.iter_rows()}
    return {
        image_id: image for image_id, image in decoded.items() if with_images or is_drawn(image_id, image)
    }


def _webp(picture: Array, quality: int) -> bytes:
    _, file = cv2.imencode(".webp", overlay.within(picture, WIDEST), [cv2.IMWRITE_WEBP_QUALITY, quality])
    return file.tobytes()
