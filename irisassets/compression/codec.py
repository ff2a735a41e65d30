"""What a codec is."""

from collections.abc import Callable
from dataclasses import dataclass

from irisassets.arrays import Grey
from irisassets.compression.settings import Settings

Files = Callable[[float], bytes]  # setting to a whole file, for one image


@dataclass(frozen=True)
class SharedWork:
    """An `encode` whose files of one image share work. `start` is called once for each image."""

    start: Callable[[Grey], Files]

    def __call__(self, image: Grey, setting: float) -> bytes:
        return self.start(image)(setting)


@dataclass(frozen=True, kw_only=True)
class Codec:
    """A lossy format with one setting that trades size for fidelity. Both functions are deterministic."""

    extension: str  # of its files, without the dot
    encode: Callable[[Grey, float], bytes]  # image and setting to a whole file
    decode: Callable[[bytes], Grey]
    settings: Settings
    version: int = 1  # raise it when the files change, so that catalogs compute them again
    # The name and version of what writes the bytes. An upgrade of it has the same effect.
    library: str | None = None
    # Other software shows its files as `decode` does. If not, exports get a PNG of that.
    portable: bool = True
    # For a format whose header names the image kind: a file and that kind to a file of the same size.
    label: Callable[[bytes, str], bytes] | None = None
