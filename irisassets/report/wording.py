"""Names and numbers as they stand in a sentence."""

from collections.abc import Iterable

CODEC_NAMES = {
    "jpg": "JPEG",
    "j2k": "JPEG 2000",
    "jxr": "JPEG XR",
    "avif": "AVIF",
    "jxl": "JPEG XL",
    "webp": "WebP",
}


def codec(name: str) -> str:
    return CODEC_NAMES.get(name, name)


def system(segmenter: str, extractor: str | None) -> str:
    """An imported matcher is its own segmenter and extractor."""
    return segmenter if extractor in (None, segmenter) else f"{segmenter} with {extractor}"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def listed(words: Iterable[str]) -> str:
    *most, last = words
    return f"{', '.join(most)} and {last}" if most else last


def percent(fraction: float) -> str:
    return f"{100 * fraction:.2f} %"


def points(fraction: float) -> str:
    return f"{100 * fraction:.3g} percentage point{'s' * (round(100 * fraction, 6) != 1)}"
