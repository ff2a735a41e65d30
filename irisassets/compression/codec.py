"""What a codec is."""

from collections.abc import Callable
from dataclasses import dataclass

from irisassets.arrays import Grey
from irisassets.compression.settings import Settings


@dataclass(frozen=True, kw_only=True)
class Codec:
    """A lossy format with one setting that trades size for fidelity. Both functions are deterministic."""

    extension: str  # of its files, without the dot
    encode: Callable[[Grey, float], bytes]  # image and setting to a whole file
    decode: Callable[[bytes], Grey]
    settings: Settings
    version: int = 1  # raise it when the files change, so that catalogs compute them again
    library: str | None = (
        None  # name and version of what writes the bytes: an upgrade of it has the same effect
    )
    portable: bool = (
        True  # other software shows its files as `decode` does; if not, exports get a PNG of that
    )
