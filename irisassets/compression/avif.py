"""Monochrome AVIF by libavif and libaom. The setting is libavif's quality, from 0 to 100."""

import io

import imagecodecs
from PIL import AvifImagePlugin, Image, features

from irisassets.arrays import Grey
from irisassets.compression.codec import Codec
from irisassets.compression.settings import Rising

QUALITIES = tuple(round(100 * level / 63) for level in range(63))  # one for each lossy quantiser


def encode(image: Grey, quality: float) -> bytes:
    # Pillow, because imagecodecs ignores the quality of a grey image and stores it losslessly.
    file = io.BytesIO()
    Image.fromarray(image).save(
        file,
        "AVIF",
        quality=int(quality),
        subsampling="4:0:0",
        codec="aom",
        speed=7,  # within 0.3 dB of libavif's default, 6, in half the time
        advanced={"tune": "psnr"},  # as JPEG 2000 does; the default is tuned for human viewers
        max_threads=1,
    )
    return file.getvalue()


def decode(data: bytes) -> Grey:
    image: Grey = imagecodecs.avif_decode(data, numthreads=1)
    return image


CODEC = Codec(
    extension="avif",
    encode=encode,
    decode=decode,
    settings=Rising(QUALITIES),
    library=f"libavif {features.version('avif')}, libaom {AvifImagePlugin.get_codec_version('aom')}",
)
