"""Applying a plain function to pictures, each of which is decoded once."""

from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from typing import Any

import imagecodecs
import polars as pl

from irisassets import compression
from irisassets.arrays import Grey, Shape
from irisassets.segmentation import Sizes
from irisassets.segmentation.framing import Framing
from irisassets.study.conditions import UNCOMPRESSED
from irisassets.tables.mapping import map_rows


class Original:
    """An image before compression. All calls for one image get the same object, so it can be a cache's key."""

    def __init__(self, png: bytes, shape: Shape) -> None:
        self.png, self.shape = png, shape
        self._framings: dict[Sizes, Framing] = {}

    @cached_property
    def pixels(self) -> Grey:
        return from_png(self.png)

    def framing_for(self, picture: Grey, crop: tuple[int, int], sizes: Sizes) -> Framing | None:
        """This image's framing, if the picture has the same frame. A crop is framed afresh, as its receiver would.

        So the eye is looked for once and not in each file, and a segmenter sees the same part of each.
        """
        if any(crop) or picture.shape != self.shape:
            return None
        if sizes not in self._framings:
            self._framings[sizes] = Framing.of(self.pixels, sizes)
        return self._framings[sizes]


def map_pictures(
    function: Callable[..., Any],
    rows: pl.LazyFrame,
    images: pl.LazyFrame,
    variants: pl.LazyFrame | None = None,
    each: Sequence[str] = (),
) -> pl.LazyFrame:
    """`map_rows`, for rows of readable images. The function may take `original`, which is an `Original`.

    Given `variants`, it may also take `picture`: the pixels under the row's condition. `crop_x` and `crop_y` say where
    it starts in the original. Without a file it is None, and `no_file` says why. Conditions that ended in the same
    file share one call.
    """
    originals = images.collect()
    rows = rows.join(originals.lazy().select("image_id").with_row_index("original"), on="image_id")

    @lru_cache(maxsize=1)
    def original(number: int) -> Original:
        return Original(originals["png"][number], (originals["height"][number], originals["width"][number]))

    if variants is None:
        return map_rows(function, rows.sort("original"), each, original=original)

    key = ["image_id", "condition"]
    files = variants.sort("kind", maintain_order=True).collect().with_row_index("picture")
    first_alike = pl.min("picture").over("image_id", "codec", "bitstream")
    rows = rows.join(files.lazy().select(*key, first_alike, "crop_x", "crop_y", no_file="failure"), on=key)
    numbers = {name: number for number, name in enumerate(originals["image_id"])}

    @lru_cache(maxsize=1)
    def picture(number: int) -> Grey | None:
        image, codec, bitstream = (files[name][number] for name in ("image_id", "codec", "bitstream"))
        if codec == UNCOMPRESSED:
            return original(numbers[image]).pixels
        return compression.decode(codec, bitstream) if bitstream else None

    return map_rows(function, rows.sort("original", "picture"), each, original=original, picture=picture)


def to_png(image: Grey) -> bytes:
    quick = {"level": 1, "filter": imagecodecs.PNG.FILTER.UP, "strategy": imagecodecs.PNG.STRATEGY.RLE}
    return bytes(imagecodecs.png_encode(image, **quick))


def from_png(data: bytes) -> Grey:
    image: Grey = imagecodecs.png_decode(data)
    return image
