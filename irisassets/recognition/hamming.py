"""The share of differing bits at the best rotation, for codes of 20 circular rows of 512 bits."""

import numpy as np

from irisassets.arrays import Array, Floats, Ints
from irisassets.kernels import kernel
from irisassets.recognition.bits import popcount
from irisassets.recognition.extractor import BulkDistance

MAX_SHIFT = 16
WORDS = 160


def _score(enrolled: Array, probes: Array, first: Ints, second: Ints) -> Floats:
    return _best(enrolled.byteswap(), probes.byteswap(), first, second)


@kernel
def _best(enrolled: Array, probes: Array, first: Ints, second: Ints) -> Floats:
    scores = np.empty(len(first))
    rotated = np.empty((2 * MAX_SHIFT + 1, WORDS), np.uint64)
    for pair in range(len(first)):
        if pair == 0 or first[pair] != first[pair - 1]:
            a = enrolled[first[pair]]
            for w in range(WORDS):
                rotated[0, w] = a[w]
                before, after = a[w // 8 * 8 + (w - 1) % 8], a[w // 8 * 8 + (w + 1) % 8]
                for s in range(1, MAX_SHIFT + 1):
                    rotated[s, w] = a[w] << np.uint64(s) | after >> np.uint64(64 - s)
                    rotated[MAX_SHIFT + s, w] = a[w] >> np.uint64(s) | before << np.uint64(64 - s)
        b = probes[second[pair]]
        best = WORDS * 64
        for s in range(len(rotated)):
            differing = 0
            for w in range(WORDS):
                differing += popcount(rotated[s, w] ^ b[w])
            best = min(best, differing)
        scores[pair] = best / (WORDS * 64)
    return scores


distance = BulkDistance(WORDS * 8, _score)
