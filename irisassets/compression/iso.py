"""JPEG 2000 in an iris image record after ISO/IEC 19794-6:2011. The setting is a byte budget, header included."""

import imagecodecs

from irisassets import records
from irisassets.arrays import Grey
from irisassets.compression import j2k
from irisassets.compression.codec import Codec
from irisassets.compression.settings import ByteBudget


def encode(image: Grey, budget: float) -> bytes:
    height, width = image.shape
    file = j2k.encode(image, budget - records.HEADER_BYTES, boxed=True)
    return records.write(
        records.Representation(image=file, format="jpeg 2000", width=width, height=height, history="lossy")
    )


def decode(data: bytes) -> Grey:
    image: Grey = imagecodecs.jpeg2k_decode(records.read(data)[0].image)
    return image


CODEC = Codec(
    extension="iso",
    encode=encode,
    decode=decode,
    settings=ByteBudget(),
    library=j2k.CODEC.library,
    label=records.relabel,
)
