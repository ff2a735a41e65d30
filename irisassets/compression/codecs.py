"""The codecs by name."""

from irisassets.arrays import Grey
from irisassets.compression import j2k, jpg, jxr
from irisassets.compression.codec import Codec
from irisassets.registry import Registry

CODECS: Registry[Codec] = Registry(
    "codec",
    {
        "jpg": jpg.CODEC,
        "j2k": j2k.CODEC,
        "jxr": jxr.CODEC,
    },
)


def decode(codec: str, data: bytes) -> Grey:
    """The pixels of a file that `compress` wrote."""
    return CODECS[codec].decode(data)
