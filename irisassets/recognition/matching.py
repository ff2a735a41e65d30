"""Coding and matching with an extractor chosen by name."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from irisassets.arrays import Grey, Ints, Mask
from irisassets.errors import Failure, InputError
from irisassets.recognition import daugman, dct, ko, lg, qsw
from irisassets.recognition.extractor import FEATURELESS, BulkDistance, Extractor, is_featureless
from irisassets.recognition.rubber_sheet import COLUMNS, ROWS
from irisassets.registry import Registry

EXTRACTORS: Registry[Extractor] = Registry(
    "extractor",
    {
        "lg": lg.EXTRACTOR,
        "qsw": qsw.EXTRACTOR,
        "ko": ko.EXTRACTOR,
        "dct": dct.EXTRACTOR,
        "daugman": daugman.EXTRACTOR,
    },
)


class Matches(NamedTuple):
    """A distance for each pair, and whether it is the extractor's worst because the comparison failed."""

    scores: NDArray[np.float32]
    failed: NDArray[np.bool_]


def encode(texture: Grey, name: str, mask: Mask | None = None) -> bytes:
    """The code of a texture. One that never changes with the angle is a `Failure`: all such would match.

    An extractor that uses masks leaves out the samples where `mask` is false. The others ignore it.
    """
    extractor = EXTRACTORS[name]
    if texture.shape != (ROWS, COLUMNS) or texture.dtype != np.uint8:
        raise InputError(
            f"A texture is a uint8 array of shape ({ROWS}, {COLUMNS}), not {texture.dtype} of shape "
            f"{texture.shape}. Make one from an eye image with unwrap()."
        )
    if mask is not None and (mask.shape != texture.shape or mask.dtype != np.bool_):
        raise InputError(
            f"A texture's mask is a boolean array of shape ({ROWS}, {COLUMNS}), not {mask.dtype} of shape "
            f"{mask.shape}. Make one from a segmentation with unwrap_mask()."
        )
    if is_featureless(texture):
        raise Failure(FEATURELESS)
    texture = np.ascontiguousarray(texture)
    if not extractor.masked:
        return extractor.encode(texture)
    return extractor.encode(texture, np.ones(texture.shape, np.bool_) if mask is None else mask.copy())


def compare(a: bytes, b: bytes, name: str) -> float:
    """The distance between two codes: low means the same eye. A failed comparison gets the worst one."""
    extractor = EXTRACTORS[name]
    distance = float(extractor.distance(a, b))
    return extractor.worst if np.isnan(distance) else distance


def match(
    enrolled: Sequence[bytes | None], probes: Sequence[bytes | None], first: Ints, second: Ints, name: str
) -> NDArray[np.float32]:
    """The distance of `enrolled[first[k]]` to `probes[second[k]]`, or the worst one where that fails.

    Pairs may come in any order, but are scored fastest when sorted by `first`.
    """
    return match_with_failures(enrolled, probes, first, second, name).scores


def search(gallery: Sequence[bytes | None], probes: Sequence[bytes | None], name: str) -> NDArray[np.float32]:
    """A row for each probe, with its distance to each code of the gallery."""
    enrolled, searched = np.indices((len(gallery), len(probes))).reshape(2, -1)
    return match(gallery, probes, enrolled, searched, name).reshape(len(gallery), -1).T


def match_with_failures(
    enrolled: Sequence[bytes | None], probes: Sequence[bytes | None], first: Ints, second: Ints, name: str
) -> Matches:
    """Like `match`. A comparison fails if a code is None, or if the two have too little in common to tell."""
    extractor = EXTRACTORS[name]
    if len(first) != len(second):
        raise InputError(f"There are {len(first)} first and {len(second)} second indices. Pass one of each.")
    enrolled_codes, first = _without_failures(enrolled, first)
    probe_codes, second = _without_failures(probes, second)
    scores = np.full(len(first), np.nan, np.float32)
    coded = (first >= 0) & (second >= 0)
    first, second, distance = first[coded], second[coded], extractor.distance
    if isinstance(distance, BulkDistance):
        enrolled_words = distance.words(enrolled_codes)
        probe_words = enrolled_words if probes is enrolled else distance.words(probe_codes)
        scores[coded] = distance.score(enrolled_words, probe_words, first, second)
    else:
        scores[coded] = [
            distance(enrolled_codes[i], probe_codes[j]) for i, j in zip(first, second, strict=True)
        ]
    if (scores > extractor.worst).any():
        raise InputError(
            f"The extractor {name!r} gave a distance of {np.nanmax(scores):g}, so failures at its `worst` of "
            f"{extractor.worst:g} would pass for better matches. Raise `worst`, or leave it out."
        )
    return Matches(np.fmin(scores, np.float32(extractor.worst)), np.isnan(scores))


def _without_failures(codes: Sequence[bytes | None], indices: Ints) -> tuple[list[bytes], Ints]:
    """The codes that exist, and the indices renumbered to suit them, with -1 for the others."""
    indices = np.asarray(indices, np.intp)
    if len(indices) and not 0 <= indices.min() <= indices.max() < len(codes):
        raise InputError(
            f"The pairs name codes {indices.min()} to {indices.max()}, but there are {len(codes)}. "
            "Pass a code, or None, for every image."
        )
    exists = np.array([code is not None for code in codes], np.bool_)
    return [code for code in codes if code is not None], np.where(exists, exists.cumsum() - 1, -1)[indices]
