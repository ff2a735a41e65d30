"""The share of differing bits at the best rotation, for codes of 20 circular rows of 512 bits.

Iris codes consist of long runs. Turning the enrolled code by one more column therefore changes the count of
differing bits only at the probe's edges: by twice the enrolled ones under its rising edges, less twice those
under its falling edges. With the enrolled code spread to a byte a bit, one vector addition an edge gives that
change for all 32 steps. The result is exactly that of counting 33 times.
"""

import numpy as np

from irisassets.arrays import Array, Floats, Ints
from irisassets.kernels import kernel
from irisassets.recognition.bands import BANDS
from irisassets.recognition.bits import WINDOW, WINDOWS_AT_ONCE, popcount, sum_windows
from irisassets.recognition.extractor import BulkDistance
from irisassets.recognition.rubber_sheet import COLUMNS

MAX_SHIFT = WINDOW // 2  # columns each way, which is 11.25 degrees
CODE_ROWS = 2 * BANDS
CODE_BITS = CODE_ROWS * COLUMNS

_ROW_WORDS, _ROW_BYTES = COLUMNS // 64, COLUMNS // 8
_SPREAD_ROW = COLUMNS + 2 * MAX_SHIFT  # a row, continued round the circle at both ends
_SPREAD_BYTE = np.unpackbits(np.arange(256, dtype=np.uint8)).view(np.uint64)


def _score(enrolled: Array, probes: Array, first: Ints, second: Ints) -> Floats:
    edges, starts = _edges(probes.byteswap())  # now a word's first column is its highest bit
    return _fewest_differing(enrolled, probes, edges, starts, first, second) / CODE_BITS


@kernel
def _edges(codes: Array) -> tuple[Array, Ints]:
    """Where bits rise (row 0) and fall (row 1), as places in a spread code.

    Code i owns `starts[i] : starts[i + 1]` of both rows, since a circle falls as often as it rises.
    """
    one = np.uint64(1)
    changes = np.empty(codes.shape, np.uint64)
    starts = np.zeros(len(codes) + 1, np.int64)
    for code in range(len(codes)):
        count = 0
        for word in range(CODE_ROWS * _ROW_WORDS):
            here, before = codes[code, word], codes[code, word - word % _ROW_WORDS + (word - 1) % _ROW_WORDS]
            changes[code, word] = here ^ (here >> one | before << np.uint64(63))
            count += popcount(changes[code, word] & here)
        starts[code + 1] = starts[code] + count

    edges = np.empty((2, starts[-1]), np.uint16)
    for code in range(len(codes)):
        for falling in range(2):
            count = starts[code]
            for word in range(CODE_ROWS * _ROW_WORDS):
                last_column = word // _ROW_WORDS * _SPREAD_ROW + word % _ROW_WORDS * 64 + 63
                found = changes[code, word] & (~codes[code, word] if falling else codes[code, word])
                while found:
                    edges[falling, count] = last_column - popcount(~found & (found - one))
                    found &= found - one
                    count += 1
    return edges, starts


@kernel
def _fewest_differing(
    enrolled: Array, probes: Array, edges: Array, starts: Ints, first: Ints, second: Ints
) -> Ints:
    fewest = np.empty(len(first), np.int64)
    enrolled_bytes = enrolled.view(np.uint8)
    spread = np.empty(CODE_ROWS * _SPREAD_ROW, np.uint8)
    spread_words = spread.view(np.uint64)
    rising, falling = edges[0], edges[1]
    gained, lost, steps = np.empty(WINDOW, np.uint8), np.empty(WINDOW, np.uint8), np.empty(WINDOW, np.int32)
    for pair in range(len(first)):
        a, b = first[pair], second[pair]
        if pair == 0 or a != first[pair - 1]:
            for row in range(CODE_ROWS):
                for byte in range(_SPREAD_ROW // 8):
                    eight = enrolled_bytes[a, row * _ROW_BYTES + (byte - MAX_SHIFT // 8) % _ROW_BYTES]
                    spread_words[row * (_SPREAD_ROW // 8) + byte] = _SPREAD_BYTE[eight]

        steps[:] = 0
        for start in range(starts[b], starts[b + 1], WINDOWS_AT_ONCE):
            stop = min(start + WINDOWS_AT_ONCE, starts[b + 1])
            sum_windows(spread, rising[start:stop], gained)
            sum_windows(spread, falling[start:stop], lost)
            for step in range(WINDOW):
                steps[step] += 2 * (np.int32(gained[step]) - np.int32(lost[step]))

        unturned = 0
        for word in range(CODE_ROWS * _ROW_WORDS):
            unturned += popcount(enrolled[a, word] ^ probes[b, word])
        best = forwards = backwards = unturned
        for shift in range(MAX_SHIFT):
            forwards += steps[MAX_SHIFT + shift]
            backwards -= steps[MAX_SHIFT - 1 - shift]
            best = min(best, forwards, backwards)
        fewest[pair] = best
    return fewest


distance = BulkDistance(CODE_BITS // 8, _score)
