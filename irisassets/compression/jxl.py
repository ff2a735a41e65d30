"""JPEG XL (ISO/IEC 18181) by libjxl. The setting is its distance: the larger, the smaller the file."""

import imagecodecs
import numpy as np

from irisassets.arrays import Grey
from irisassets.compression.codec import Codec
from irisassets.compression.settings import Rising

# From distance 20, libjxl halves the resolution, which gives larger files of lower fidelity.
DISTANCES = tuple(np.geomspace(19.9, 0.1, 127).round(3).tolist())
# From effort 5, libjxl gives up fidelity for looks: 1 to 2 dB at equal size on eye images.
EFFORT = 3


def encode(image: Grey, distance: float) -> bytes:
    return bytes(imagecodecs.jpegxl_encode(image, distance=distance, effort=EFFORT, numthreads=1))


def decode(data: bytes) -> Grey:
    image: Grey = imagecodecs.jpegxl_decode(data, numthreads=1)
    return image


CODEC = Codec(
    extension="jxl",
    encode=encode,
    decode=decode,
    settings=Rising(DISTANCES),
    library=imagecodecs.jpegxl_version(),
)
