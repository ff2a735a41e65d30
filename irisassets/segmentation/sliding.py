"""Scoring many curves at once, each at every distance: circles of every size, or eyelids at every height."""

import numpy as np

from irisassets.arrays import Floats, Ints
from irisassets.kernels import kernel


def curve_sums(evidence: Floats, curves: Ints, shifts: int) -> Floats:
    """The sum of `evidence[row, curves[curve, row] + shift]` over all rows, by curve and shift.

    `evidence` must be wide enough to hold every curve at every shift.
    """
    rows, width = evidence.shape
    sums = np.zeros((len(curves), shifts), np.float32)
    starts = (curves + width * np.arange(rows)).view(np.uint64)  # numba tests a signed index for wrapping
    _add_runs(evidence.astype(np.float32, copy=False).ravel(), starts, sums)
    return sums


@kernel
def _add_runs(values: Floats, starts: Ints, sums: Floats) -> None:
    """Four runs at a time, because storing a sum takes longer than adding to it."""
    curves, rows = starts.shape
    for curve in range(curves):
        start, total = starts[curve], sums[curve]
        for row in range(0, rows - 3, 4):
            a, b, c, d = start[row], start[row + 1], start[row + 2], start[row + 3]
            for i in range(np.uint64(len(total))):
                total[i] = total[i] + values[a + i] + values[b + i] + values[c + i] + values[d + i]
        for row in range(rows - rows % 4, rows):
            a = start[row]
            for i in range(np.uint64(len(total))):
                total[i] += values[a + i]
