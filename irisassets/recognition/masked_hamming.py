"""The share of differing bits among those that both codes can use, at the best rotation.

Few bits agree by chance more easily than many, so the share is pulled towards a half by the root of the share
of bits compared (Daugman 2007). A word of a code holds all bits of two opposite angles, so turning the code
by one angle is moving on by one word, and no bit has to be shifted.
"""

import numpy as np

from irisassets.arrays import Array, Floats, Ints, Mask
from irisassets.kernels import kernel
from irisassets.recognition.bits import popcount
from irisassets.recognition.extractor import BulkDistance

DEPTHS, ANGLES = 16, 256
CODE_BITS = 2 * DEPTHS * ANGLES
LEAST_BITS = CODE_BITS // 16  # a comparison of fewer fails
MAX_SHIFT = 16  # angles each way, which is 22.5 degrees

_WORDS = CODE_BITS // 64


def pack(bits: Mask) -> bytes:
    """Bits of shape (2, depth, angle), in the order (angle within a half turn, half turn, 2, depth)."""
    return np.packbits(bits.reshape(2 * DEPTHS, 2, _WORDS).T).tobytes()


@kernel
def _score(enrolled: Array, probes: Array, first: Ints, second: Ints) -> Floats:
    """NaN where no rotation leaves enough bits."""
    scores = np.empty(len(first))
    signs, usable = np.empty(_WORDS + 2 * MAX_SHIFT, np.uint64), np.empty(_WORDS + 2 * MAX_SHIFT, np.uint64)
    words = probes.shape[1] // 2  # with the constant here, a pair takes 2.7 µs instead of 1.5
    for pair in range(len(first)):
        if pair == 0 or first[pair] != first[pair - 1]:
            _extend(enrolled[first[pair], :words], signs)
            _extend(enrolled[first[pair], words:], usable)
        probe_signs, probe_usable = probes[second[pair], :words], probes[second[pair], words:]
        best = np.inf
        for shift in range(2 * MAX_SHIFT + 1):
            compared = differing = 0
            for word in range(words):
                both = usable[shift + word] & probe_usable[word]
                compared += popcount(both)
                differing += popcount(both & (signs[shift + word] ^ probe_signs[word]))
            if compared >= LEAST_BITS:
                best = min(best, (differing - compared / 2) / np.sqrt(compared * CODE_BITS))
        scores[pair] = 0.5 + best if best < np.inf else np.nan
    return scores


@kernel
def _extend(words: Array, extended: Array) -> None:
    """Continue the circle at both ends. Half a turn on, the two angles of a word have changed places."""
    half = np.uint64(32)
    for word in range(_WORDS):
        extended[MAX_SHIFT + word] = words[word]
    for word in range(MAX_SHIFT):
        before, after = words[_WORDS - MAX_SHIFT + word], words[word]
        extended[word] = before << half | before >> half
        extended[MAX_SHIFT + _WORDS + word] = after << half | after >> half


distance = BulkDistance(2 * CODE_BITS // 8, _score)
