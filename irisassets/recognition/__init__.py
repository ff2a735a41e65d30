"""From an eye's boundaries to a texture, from a texture to a code, and from two codes to a distance."""

from irisassets.recognition.extractor import Extractor
from irisassets.recognition.matching import EXTRACTORS, compare, encode, match
from irisassets.recognition.rubber_sheet import unwrap

__all__ = ["EXTRACTORS", "Extractor", "compare", "encode", "match", "unwrap"]
