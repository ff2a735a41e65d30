"""What was done to an image before it is measured: a codec, a size and a JPEG pre-compression."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache

UNCOMPRESSED = "none"


@dataclass(frozen=True)
class Condition:
    """Written `jpg/grey/30/q75`, `j2k/bytes/2000` or `none`."""

    codec: str
    basis: str | None = None
    size: float | None = None  # a ratio, or a number of bytes where that is the basis
    precompression: int | None = None

    def __str__(self) -> str:
        if self.codec == UNCOMPRESSED:
            return UNCOMPRESSED
        single = f"{self.codec}/{self.basis}/{self.size:.12g}"
        return single if self.precompression is None else f"{single}/q{self.precompression}"

    @property
    def columns(self) -> dict[str, object]:
        return {
            "condition": str(self),
            "codec": self.codec,
            "basis": self.basis,
            "ratio": None if self.basis == "bytes" else self.size,
            "precompression": self.precompression,
        }


@cache
def parse(text: str) -> Condition:
    if text == UNCOMPRESSED:
        return Condition(UNCOMPRESSED)
    codec, basis, size, *quality = text.split("/")
    return Condition(codec, basis, float(size), int(quality[0][1:]) if quality else None)
