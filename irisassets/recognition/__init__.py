"""From an eye's boundaries to a texture, from a texture to a code, and from two codes to a distance."""

from irisassets.recognition.extractor import Extractor
from irisassets.recognition.iris import Iris
from irisassets.recognition.matching import (
    EXTRACTORS,
    Matches,
    compare,
    encode,
    match,
    match_with_failures,
    search,
)
from irisassets.recognition.occlusion import unwrap_mask
from irisassets.recognition.rubber_sheet import unwrap

__all__ = [
    "EXTRACTORS",
    "Extractor",
    "Iris",
    "Matches",
    "compare",
    "encode",
    "match",
    "match_with_failures",
    "search",
    "unwrap",
    "unwrap_mask",
]
