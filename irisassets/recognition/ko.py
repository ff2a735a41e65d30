"""Ko: the rises and falls of cumulative sums (Ko et al. 2007), in the form that USIT gave the method."""

import numpy as np

from irisassets.arrays import Array, Floats, Grey, Ints
from irisassets.errors import Failure
from irisassets.kernels import kernel
from irisassets.recognition.bits import popcount
from irisassets.recognition.extractor import FEATURELESS, BulkDistance, Extractor
from irisassets.recognition.rubber_sheet import COLUMNS

CELL_HEIGHT, CELL_WIDTH = 3, 10
CELLS_PER_STRIP = 52  # the last one overhangs, into the start of the next row of pixels
GRID_ROWS, GRID_COLUMNS = 20, 48
GROUP = 4
CODE_BYTES = 480
_WORDS_PER_HALF = CODE_BYTES // 16

_GRID = np.arange(GRID_ROWS * GRID_COLUMNS).reshape(-1, GROUP, GRID_COLUMNS)
# Across, then down.
_GROUPS = np.concatenate([_GRID.reshape(-1, GROUP), _GRID.swapaxes(1, 2).reshape(-1, GROUP)])


def encode(texture: Grey) -> bytes:
    """1,920 flags for "rising", then as many for "falling"."""
    means, symbols = np.empty(GRID_ROWS * GRID_COLUMNS, np.int64), np.zeros(_GROUPS.shape, np.int8)
    _cell_means(texture.ravel(), means)
    _symbols(means[_GROUPS], symbols)
    # Only opposite symbols add to a distance, so codes that lack either kind would match perfectly.
    if not symbols.min() < 0 < symbols.max():
        raise Failure(FEATURELESS)
    return np.packbits([symbols > 0, symbols < 0], bitorder="little").tobytes()


@kernel
def _cell_means(pixels: Array, means: Ints) -> None:
    for cell in range(len(means)):
        corner = cell // CELLS_PER_STRIP * CELL_HEIGHT * COLUMNS + cell % CELLS_PER_STRIP * CELL_WIDTH
        total = 0
        for y in range(CELL_HEIGHT):
            for x in range(CELL_WIDTH):
                total += pixels[np.uint64(corner + y * COLUMNS + x)]
        means[cell] = total // (CELL_HEIGHT * CELL_WIDTH)


@kernel
def _symbols(groups: Ints, symbols: Ints) -> None:
    """+1 or -1 between the extremes of each group's running sums. A group remembers the one before it."""
    memory = 0
    for group in range(len(groups)):
        s = groups[group]
        mean = (s[0] + s[1] + s[2] + s[3]) // GROUP
        s[0] -= mean
        for position in range(1, GROUP):
            s[position] += s[position - 1] - mean
        lowest, highest = 0, 0
        for position in range(1, GROUP):
            if s[position] < s[lowest]:
                lowest = position
            if s[position] >= s[highest]:
                highest = position
        direction = 1 if highest > lowest else -1
        span = abs(highest - lowest)
        clean = span == 2 or (span == 3 and direction * (s[2] - s[1]) >= 0)
        if clean and memory != -direction:
            memory = direction
            for position in range(min(lowest, highest), max(lowest, highest) + 1):
                symbols[group, position] = direction
        elif span == 3 and not clean and memory == -direction:
            symbols[group, 0] = symbols[group, 1] = symbols[group, 2] = memory
        else:
            memory = 0


@kernel
def _score(enrolled: Array, probes: Array, first: Ints, second: Ints) -> Floats:
    """The places where one code rises and the other falls, per byte of code."""
    scores = np.empty(len(first))
    for pair in range(len(first)):
        a, b = enrolled[first[pair]], probes[second[pair]]
        opposed = 0
        for rising in range(_WORDS_PER_HALF):
            falling = rising + _WORDS_PER_HALF
            opposed += popcount((a[rising] & b[falling]) | (a[falling] & b[rising]))
        scores[pair] = opposed / CODE_BYTES
    return scores


EXTRACTOR = Extractor(encode, BulkDistance(CODE_BYTES, _score), worst=4.0, version=2)
