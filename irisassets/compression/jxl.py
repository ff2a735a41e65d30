"""JPEG XL (ISO/IEC 18181) by libjxl. The setting is its distance: the larger, the smaller the file."""

import imagecodecs
import numpy as np

from irisassets.arrays import Grey
from irisassets.compression.codec import Codec
from irisassets.compression.settings import Rising

DISTANCES = tuple(np.geomspace(25, 0.1, 127).round(3).tolist())
# From effort 5, libjxl gives up fidelity for looks, and sizes no longer fall steadily with the distance.
EFFORT = 3


def encode(image: Grey, distance: float) -> bytes:
    return bytes(imagecodecs.jpegxl_encode(image, distance=distance, effort=EFFORT, numthreads=1))


def decode(data: bytes) -> Grey:
    image: Grey = imagecodecs.jpegxl_decode(data, numthreads=1)
    return image


CODEC = Codec(extension="jxl", encode=encode, decode=decode, settings=Rising(DISTANCES))
