"""Lossy WebP by libwebp at its default effort. The setting is its quality, from 0 to 100."""

import io

import numpy as np
from PIL import Image, features

from irisassets.arrays import Grey
from irisassets.compression.codec import Codec
from irisassets.compression.settings import Rising

# The quantiser follows the cube root of the quality, so whole numbers would skip most of the small files.
QUALITIES = tuple(round(100 * (level / 126) ** 3, 5) for level in range(127))


def encode(image: Grey, quality: float) -> bytes:
    file = io.BytesIO()
    Image.fromarray(image).save(file, "WEBP", quality=quality, method=4)
    return file.getvalue()


def decode(data: bytes) -> Grey:
    return np.array(Image.open(io.BytesIO(data)).convert("L"))  # the format has no grey mode


CODEC = Codec(
    extension="webp",
    encode=encode,
    decode=decode,
    settings=Rising(QUALITIES),
    library=f"libwebp {features.version('webp')}",
)
