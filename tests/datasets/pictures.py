"""Picture files, as the usual libraries write them."""

import io

import numpy as np
import tifffile
from PIL import Image


def save(pixels, form, mode=None, **options):
    image = pixels if isinstance(pixels, Image.Image) else Image.fromarray(pixels)
    buffer = io.BytesIO()
    (image.convert(mode) if mode else image).save(buffer, form, **options)
    return buffer.getvalue()


def with_palette(indices, colours):
    image = Image.fromarray(indices.astype(np.uint8))
    image.putpalette(np.asarray(colours, np.uint8).tobytes())
    return image


def tiff(*pages, **options):
    buffer = io.BytesIO()
    with tifffile.TiffWriter(buffer, byteorder=options.pop("byteorder", None)) as writer:
        for page in pages:
            writer.write(page, **options)
    return buffer.getvalue()
