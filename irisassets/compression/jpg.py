"""Baseline JPEG (ISO/IEC 10918-1) by libjpeg-turbo. The setting is the IJG quality."""

import imagecodecs

from irisassets.arrays import Grey
from irisassets.compression.codec import Codec
from irisassets.compression.settings import Uneven

# An image that was a JPEG before can shrink when the quality rises. Eye images have shown dips of 6 %.
DIP = 0.1


def encode(image: Grey, quality: float) -> bytes:
    # The standard Huffman tables alone would nearly double the smallest file.
    return bytes(imagecodecs.jpeg8_encode(image, level=int(quality), optimize=True))


CODEC = Codec(
    extension="jpg",
    encode=encode,
    decode=imagecodecs.jpeg8_decode,
    settings=Uneven(range(1, 101), DIP),
    library=imagecodecs.jpeg8_version(),
)
