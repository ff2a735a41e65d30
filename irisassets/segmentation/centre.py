"""A point inside the pupil, by the adaptive Hough transform of Uhl and Wild (2012).

The gradients of concentric boundaries all point through their centre, whatever their radii.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import cast

import cv2
import numpy as np

from irisassets.arrays import Floats, Grey, Ints, Mask
from irisassets.errors import Failure
from irisassets.kernels import fast_kernel, kernel

VOTING_SHARE = 0.2
GRID = 30  # the voters' agreement is judged in GRID x GRID cells
AGREEMENT = 0.5
ACCUMULATOR = 101
FINEST_WINDOW = 0.5  # pixels
MOST_LINES = 1500  # neighbours draw nearly the same line, so an even sample finds the same peak


@dataclass(frozen=True, eq=False)
class Gradient:
    dx: Floats
    dy: Floats

    @classmethod
    def sobel(cls, image: Grey | Floats, size: int, ignore: Mask) -> "Gradient":
        dx = cast(Floats, cv2.Sobel(image, cv2.CV_32F, 1, 0, ksize=size))
        dy = cast(Floats, cv2.Sobel(image, cv2.CV_32F, 0, 1, ksize=size))
        dx[ignore] = dy[ignore] = 0
        return cls(dx, dy)

    @cached_property
    def magnitude(self) -> Floats:
        # cv2.magnitude rounds by where the arrays happen to lie in memory, which breaks ties at random.
        return np.sqrt(self.dx * self.dx + self.dy * self.dy)


def voters(gradient: Gradient) -> Ints:
    """The flat indices of the strongest gradients, less those in cells that point every way, like lashes."""
    magnitude = gradient.magnitude
    sample = magnitude[::2, ::2].ravel()
    rank = int((1 - VOTING_SHARE) * sample.size)
    strong = np.flatnonzero(magnitude > np.partition(sample, rank)[rank])
    return _agreeing(strong, gradient.dx, gradient.dy, magnitude)


@kernel
def _agreeing(pixels: Ints, dx: Floats, dy: Floats, magnitude: Floats) -> Ints:
    height, width = dx.shape
    high, wide = max(height // GRID, 1), max(width // GRID, 1)
    across = width // wide + 1
    sums = np.zeros(((height // high + 1) * across, 3))
    cells = np.empty_like(pixels)
    for index, pixel in enumerate(pixels):
        y, x = divmod(pixel, width)
        cells[index] = cell = y // high * across + x // wide
        sums[cell, 0] += dx[y, x]
        sums[cell, 1] += dy[y, x]
        sums[cell, 2] += magnitude[y, x]
    kept, count = np.empty_like(pixels), 0
    for index, cell in enumerate(cells):
        kept[count] = pixels[index]
        count += sums[cell, 0] ** 2 + sums[cell, 1] ** 2 > AGREEMENT * sums[cell, 2] ** 2
    return kept[:count]


def elect(pixels: Ints, gradient: Gradient, spread: float = np.inf) -> tuple[float, float]:
    """Where most lines along the gradients at `pixels` cross, as x and y.

    Each round halves the window around the last peak. `spread`, in cells of the reduced accumulator,
    is the deviation of a Gaussian that favours the middle of the window.
    """
    if not len(pixels):
        raise Failure("no edges to find a centre from")
    height, width = gradient.dx.shape
    rows = pixels // width
    lines = np.array(
        [pixels - rows * width, rows, gradient.dx.take(pixels), gradient.dy.take(pixels)], np.float32
    )
    middle = ACCUMULATOR // 4
    bell = np.exp(-0.5 * (np.arange(-middle, middle + 1) / spread) ** 2)
    weights = np.outer(bell, bell)
    x, y, wide, high = width / 2, height / 2, float(width), float(height)
    while max(wide, high) > FINEST_WINDOW:
        votes = cv2.pyrDown(_draw(lines, x, y, wide / ACCUMULATOR, high / ACCUMULATOR)) * weights
        row, column = divmod(int(votes.argmax()), len(votes))
        if votes[row, column] == 0:
            break
        x += (column - middle) * wide / len(votes)
        y += (row - middle) * high / len(votes)
        wide, high = wide / 2, high / 2
    return (x, y) if 0 <= x <= width - 1 and 0 <= y <= height - 1 else (width / 2, height / 2)


@fast_kernel
def _draw(lines: Floats, x: float, y: float, cell_width: float, cell_height: float) -> Floats:
    """An accumulator centred on x, y, to which each line adds its gradient's magnitude."""
    xs, ys, dxs, dys = lines[0], lines[1], lines[2], lines[3]
    half = ACCUMULATOR // 2
    crossing, count = np.empty(len(xs), np.int64), 0
    for line in range(len(xs)):
        miss = abs((xs[line] - x) * dys[line] - (ys[line] - y) * dxs[line])
        crossing[count] = line
        count += miss < half * (cell_width * abs(dys[line]) + cell_height * abs(dxs[line]))

    votes = np.zeros(ACCUMULATOR * ACCUMULATOR, np.float32)
    drawn = min(count, MOST_LINES)
    for index in range(drawn):
        line = crossing[index * count // drawn]
        weight = np.sqrt(dxs[line] ** 2 + dys[line] ** 2)
        # Step along the axis on which the line is longer, u, and follow it on the other, v.
        u, v = (xs[line] - x) / cell_width + half, (ys[line] - y) / cell_height + half
        du, dv, u_stride, v_stride = dxs[line] / cell_width, dys[line] / cell_height, 1, ACCUMULATOR
        if abs(dv) > abs(du):
            u, v, du, dv, u_stride, v_stride = v, u, dv, du, v_stride, u_stride
        position, slope = int((v + 0.5 - u * dv / du) * 65536), int(dv / du * 65536)  # in fixed point
        for step in range(ACCUMULATOR):
            cell = (position + step * slope) >> 16
            if 0 <= cell < ACCUMULATOR:
                votes[np.uint64(step * u_stride + cell * v_stride)] += weight
    return votes.reshape(ACCUMULATOR, ACCUMULATOR)
