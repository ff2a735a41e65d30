"""JPEG XR (ISO/IEC 29199-2) by jxrlib. The setting is its quality, between 0 and 1.

On 8-bit input, that quality reaches only the finer quantisers, and ratios end near 20. So the pixels are
stored as 16-bit samples, for which the same scale is coarse enough.
"""

import imagecodecs
import numpy as np

from irisassets.arrays import Grey
from irisassets.compression.codec import Codec
from irisassets.compression.settings import Rising

GAIN = 32  # sample values per grey level
BLACK = 2**15 - 128 * GAIN  # puts mid-grey at the format's zero
QUALITIES = tuple(step / 400 for step in range(1, 400))  # 0 and 1 would both mean lossless


def encode(image: Grey, quality: float) -> bytes:
    return bytes(imagecodecs.jpegxr_encode(image.astype(np.uint16) * GAIN + BLACK, level=quality))


def decode(data: bytes) -> Grey:
    samples = np.clip(imagecodecs.jpegxr_decode(data), BLACK, BLACK + 255 * GAIN)
    image: Grey = ((samples - (BLACK - GAIN // 2)) // GAIN).astype(np.uint8)
    return image


CODEC = Codec(
    extension="jxr",
    encode=encode,
    decode=decode,
    settings=Rising(QUALITIES),
    library=imagecodecs.jpegxr_version(),
    portable=False,  # others see the samples without the gain undone: 33 grey levels
)
