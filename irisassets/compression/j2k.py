"""JPEG 2000 (ISO/IEC 15444-1) by OpenJPEG: a bare codestream, 9/7 wavelet. The setting is a byte budget."""

import io

import imagecodecs
from PIL import Image, features

from irisassets.arrays import Grey
from irisassets.compression.codec import Codec
from irisassets.compression.settings import ByteBudget

UNCOUNTED_BYTES = 17  # OpenJPEG's rate control leaves out the markers SOT, SOD and EOC, and rounds up


def encode(image: Grey, budget: float, boxed: bool = False) -> bytes:
    """`boxed` gives a JP2 file around the codestream."""
    # Pillow, because imagecodecs can aim at a PSNR but not at a size.
    file = io.BytesIO()
    Image.fromarray(image).save(
        file,
        "JPEG2000",
        quality_mode="rates",
        quality_layers=[image.size / max(budget - UNCOUNTED_BYTES, 1)],
        irreversible=True,
        no_jp2=not boxed,
        comment=" ",  # in place of the library's name, which takes 3 % of a kilobyte
    )
    return file.getvalue()


CODEC = Codec(
    extension="j2k",
    encode=encode,
    decode=imagecodecs.jpeg2k_decode,
    settings=ByteBudget(),
    library=f"OpenJPEG {features.version('jpg_2000')}",
)
