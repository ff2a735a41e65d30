"""Whether the images that are labelled as one eye show one eye, and if not, why.

1. Their codes are clustered, so that different clusters match no better than different eyes do.
2. The largest cluster with a clear match in it stands for the eye. Images outside it are doubted, except blinks.
3. Each other cluster is tried turned, mirrored, and against the person's other eye.

The limits are fixed, since the scores of the extractor `daugman` are scaled so that chance is the same on all data.
Limits from the data would fail just where most labels are wrong.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from irisassets.arrays import Floats, Ints
from irisassets.recognition import daugman
from irisassets.recognition.masked_hamming import ANGLES, MAX_SHIFT
from irisassets.recognition.matching import match_with_failures

VERSION = 1  # raise it whenever the same codes give other doubts
EXTRACTOR = "daugman"

CHANCE = 0.475  # the median score of different eyes, with a standard deviation of 0.008
APART = 0.43  # clusters whose mean score is above this may well be different eyes
ALIKE = 0.38  # a score below this is the same eye beyond doubt
# A lone image with under this share of its eye's usable bits is a poor capture, and no wrong label.
HIDDEN = 2 / 3

TURNED, MIRRORED = "turned camera", "mirrored picture"
SWAPPED, ONE_FOLDER = "left and right mixed up", "both eyes under one label"


class Doubt(NamedTuple):
    """Of one image. Images are given by their positions among the eye's codes."""

    image: int
    in_group: bool  # it matches others that are doubted too
    cause: str | None
    nearest: int  # among the images that stand for the eye
    distance: float  # from that one: 0 is typical of the eye's matches, and 1 of different eyes


def check(codes: Sequence[bytes], other_eye: Sequence[bytes] = (), has_side: bool = True) -> Iterator[Doubt]:
    """The doubts about one eye. `has_side` is false if its label does not say which of a person's eyes it is."""
    from scipy.cluster import hierarchy
    from scipy.spatial.distance import squareform

    if len(codes) < 3:  # two images that do not match leave open whether either is any good
        return
    pairs = _scores(codes, codes, *np.triu_indices(len(codes), 1))
    numbers = hierarchy.fcluster(hierarchy.linkage(pairs, "average"), APART, "distance")
    clusters = sorted(
        (np.flatnonzero(numbers == number) for number in np.unique(numbers)),
        key=lambda cluster: (-len(cluster), cluster[0]),
    )
    scores = squareform(pairs)
    within = [squareform(scores[np.ix_(cluster, cluster)]) for cluster in clusters]
    is_group = [bool((each < ALIKE).any()) for each in within]
    if len(clusters) == 1 or not any(is_group):
        return
    main, alike = clusters[first := is_group.index(True)], min(float(np.median(within[first])), ALIKE)
    own = [codes[int(image)] for image in main]

    def most_typical(cluster: Ints) -> bytes:
        return codes[int(cluster[scores[np.ix_(cluster, cluster)].sum(axis=1).argmin()])]

    for cluster, in_group in zip(clusters, is_group, strict=True):
        if cluster is main:
            continue
        stray, typical = most_typical(cluster), most_typical(main)
        cause = _cause(stray, own, typical, other_eye)
        if not (cause or in_group) and daugman.usable_bits(stray) < HIDDEN * daugman.usable_bits(typical):
            continue
        if not cause and in_group and not has_side and sum(is_group) == 2:
            cause = ONE_FOLDER
        for image in cluster:
            nearest = main[scores[image, main].argmin()]
            distance = (scores[image, nearest] - alike) / (CHANCE - alike)
            yield Doubt(int(image), in_group, cause, int(nearest), float(distance))


def _cause(stray: bytes, own: Sequence[bytes], typical: bytes, other_eye: Sequence[bytes]) -> str | None:
    for mirrored, cause in ((False, TURNED), (True, MIRRORED)):
        # Each comparison searches `MAX_SHIFT` either way, so these steps cover the circle.
        turns = [daugman.turned(stray, angles, mirrored) for angles in range(0, ANGLES, 2 * MAX_SHIFT)]
        if _any_match(turns, own):
            return cause
    # It may be the larger group that belongs to the other eye.
    return SWAPPED if _any_match([stray, typical], other_eye) else None


def _any_match(some: Sequence[bytes], others: Sequence[bytes]) -> bool:
    first, second = np.indices((len(some), len(others))).reshape(2, -1)
    return bool(others) and bool((_scores(some, others, first, second) < ALIKE).any())


def _scores(some: Sequence[bytes], others: Sequence[bytes], first: Ints, second: Ints) -> Floats:
    """Codes with too little in common to compare are no evidence either way."""
    scores, failed = match_with_failures(some, others, first, second, EXTRACTOR)
    return np.where(failed, APART, scores.astype(np.float64))
