"""A point inside the pupil, by the adaptive Hough transform of Uhl and Wild (2012).

The gradients of concentric boundaries all point through their centre, whatever their radii.
"""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from irisassets.arrays import Array, Floats, Grey, Ints, Mask
from irisassets.errors import Failure
from irisassets.kernels import fast_kernel, kernel

VOTING_SHARE = 0.2
GRID = 30  # the voters' agreement is judged in GRID x GRID cells
AGREEMENT = 0.5
ACCUMULATOR = 101
FINEST_WINDOW = 0.5  # pixels
MOST_LINES = 1500  # neighbours draw nearly the same line, so an even sample finds the same peak

_Single = np.float32


@dataclass(frozen=True, eq=False)
class Gradient:
    dx: Floats
    dy: Floats

    @classmethod
    def sobel(cls, image: Grey | Floats, size: int, ignore: Mask) -> "Gradient":
        dx, dy = both = np.empty((2, *image.shape), np.float32)
        if image.dtype == np.uint8 and size == 7:
            spare = -(image.shape[1] + 6) % 16  # so that rows fill whole vectors
            framed = cv2.copyMakeBorder(image, 3, 3, 3, 3 + spare, cv2.BORDER_REFLECT_101)
            sums, rises = np.empty((2, framed.shape[1]), np.float32)
            _sobel_7(framed, ignore, sums, rises, dx, dy)
        else:
            cv2.Sobel(image, cv2.CV_32F, 1, 0, dx, size)
            cv2.Sobel(image, cv2.CV_32F, 0, 1, dy, size)
            np.copyto(both, 0, where=ignore)
        return cls(dx, dy)


# OpenCV's `Sobel` takes over twice as long. Its values are the same: 8-bit levels leave nothing to round.
@fast_kernel
def _sobel_7(framed: Array, ignore: Mask, sums: Floats, rises: Floats, dx: Floats, dy: Floats) -> None:
    for y in range(len(dx)):
        for x in range(len(sums)):
            a, b, c = np.float32(framed[y, x]), np.float32(framed[y + 1, x]), np.float32(framed[y + 2, x])
            e, f, g = np.float32(framed[y + 4, x]), np.float32(framed[y + 5, x]), np.float32(framed[y + 6, x])
            sums[x] = _bell(a, b, c, np.float32(framed[y + 3, x]), e, f, g)
            rises[x] = _slope(a, b, c, e, f, g)
        for x in range(dx.shape[1]):
            a, b, c, e, f, g = sums[x], sums[x + 1], sums[x + 2], sums[x + 4], sums[x + 5], sums[x + 6]
            dx[y, x] = np.float32(not ignore[y, x]) * _slope(a, b, c, e, f, g)
        for x in range(dy.shape[1]):
            a, b, c, e, f, g = rises[x], rises[x + 1], rises[x + 2], rises[x + 4], rises[x + 5], rises[x + 6]
            dy[y, x] = np.float32(not ignore[y, x]) * _bell(a, b, c, rises[x + 3], e, f, g)


@fast_kernel
def _bell(a: _Single, b: _Single, c: _Single, d: _Single, e: _Single, f: _Single, g: _Single) -> _Single:
    return a + g + np.float32(6) * (b + f) + np.float32(15) * (c + e) + np.float32(20) * d


@fast_kernel
def _slope(a: _Single, b: _Single, c: _Single, e: _Single, f: _Single, g: _Single) -> _Single:
    return g - a + np.float32(4) * (f - b) + np.float32(5) * (e - c)


def voters(gradient: Gradient) -> Ints:
    """The flat indices of the strongest gradients, less those in cells that point every way, like lashes."""
    dx, dy = gradient.dx, gradient.dy
    squares = np.empty((len(dx[::2]), len(dx[0, ::2])), np.float32)
    _sample_squares(dx, dy, squares)
    rank = int((1 - VOTING_SHARE) * squares.size)
    squares.ravel().partition(rank)
    voting = np.empty(dx.shape, np.bool_)
    x_sums, y_sums, lengths = np.zeros((3, dx.shape[1]))
    _mark_voters(dx, dy, np.sqrt(squares.flat[rank]), x_sums, y_sums, lengths, voting)
    return np.flatnonzero(voting)


@kernel
def _sample_squares(dx: Floats, dy: Floats, squares: Floats) -> None:
    """The squared magnitudes in every other row and column."""
    for y in range(squares.shape[0]):
        for x in range(squares.shape[1]):
            squares[y, x] = dx[2 * y, 2 * x] * dx[2 * y, 2 * x] + dy[2 * y, 2 * x] * dy[2 * y, 2 * x]


@kernel
def _mark_voters(
    dx: Floats, dy: Floats, bar: float, x_sums: Floats, y_sums: Floats, lengths: Floats, voting: Mask
) -> None:
    """A row of cells is summed by column first, which vectorises."""
    height, width = dx.shape
    high, wide, zero = max(height // GRID, 1), max(width // GRID, 1), np.float32(0)
    for top in range(0, height, high):
        rows = range(np.uint64(top), np.uint64(min(top + high, height)))
        for y in rows:
            for x in range(width):
                across, down = dx[y, x], dy[y, x]
                length = np.sqrt(across * across + down * down)
                voting[y, x] = strong = length > bar
                x_sums[x] += across if strong else zero
                y_sums[x] += down if strong else zero
                lengths[x] += length if strong else zero
        for left in range(0, width, wide):
            columns = range(np.uint64(left), np.uint64(min(left + wide, width)))
            across = down = length = 0.0
            for x in columns:
                across, down, length = across + x_sums[x], down + y_sums[x], length + lengths[x]
                x_sums[x] = y_sums[x] = lengths[x] = 0
            if length and across * across + down * down <= AGREEMENT * (length * length):
                for y in rows:
                    for x in columns:
                        voting[y, x] = False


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
    x, y, wide, high = width / 2, height / 2, float(width), float(height)
    while max(wide, high) > FINEST_WINDOW:
        votes = cv2.pyrDown(_draw(lines, x, y, wide / ACCUMULATOR, high / ACCUMULATOR)).astype(np.float64)
        votes *= _favour(spread)
        row, column = divmod(int(votes.argmax()), len(votes))
        if votes[row, column] == 0:
            break
        x += (column - middle) * wide / len(votes)
        y += (row - middle) * high / len(votes)
        wide, high = wide / 2, high / 2
    return (x, y) if 0 <= x <= width - 1 and 0 <= y <= height - 1 else (width / 2, height / 2)


@cache
def _favour(spread: float) -> Floats:
    bell = np.exp(-0.5 * (np.arange(-(ACCUMULATOR // 4), ACCUMULATOR // 4 + 1) / spread) ** 2)
    return np.outer(bell, bell)


def _draw(lines: Floats, x: float, y: float, cell_width: float, cell_height: float) -> Floats:
    """An accumulator centred on x, y, to which each line adds its gradient's magnitude."""
    votes = np.zeros((ACCUMULATOR, ACCUMULATOR), np.float32)
    courses, weights = np.empty((MOST_LINES, 3), np.int64), np.empty(MOST_LINES, np.float32)
    crossing = np.empty(lines.shape[1], np.int32)
    _add_lines(lines, (x, y, cell_width, cell_height), crossing, courses, weights, votes.ravel())
    return votes


@fast_kernel
def _add_lines(
    lines: Floats,
    window: tuple[float, float, float, float],
    crossing: Ints,
    courses: Ints,
    weights: Floats,
    votes: Floats,
) -> None:
    """Find the lines that cross the window, set the course of a sample of them, and then draw those."""
    x, y, cell_width, cell_height = window
    xs, ys, dxs, dys = lines[0], lines[1], lines[2], lines[3]
    half, count = ACCUMULATOR // 2, 0
    for line in range(len(xs)):
        miss = abs((xs[line] - x) * dys[line] - (ys[line] - y) * dxs[line])
        crossing[line] = miss < half * (cell_width * abs(dys[line]) + cell_height * abs(dxs[line]))
    for line in range(len(xs)):  # apart from the loop above, so that that one vectorises
        crosses = crossing[line]
        crossing[np.uint64(count)] = line
        count += crosses

    drawn = min(count, MOST_LINES)
    for index in range(drawn):
        line = crossing[index * count // drawn]
        weights[index] = np.sqrt(dxs[line] * dxs[line] + dys[line] * dys[line])
        # Step along the axis on which the line is longer, u, and follow it on the other, v.
        u, v = (xs[line] - x) / cell_width + half, (ys[line] - y) / cell_height + half
        du, dv = dxs[line] / cell_width, dys[line] / cell_height
        steep = abs(dv) > abs(du)
        if steep:
            u, v, du, dv = v, u, dv, du
        position, slope = int((v + 0.5 - u * dv / du) * 65536), int(dv / du * 65536)  # in fixed point
        courses[index, 0], courses[index, 1], courses[index, 2] = position, slope, steep
    for index in range(drawn):  # apart, so that no line waits for its divisions
        position, slope = courses[index, 0], courses[index, 1]
        start, stop = _steps_within(position, slope)
        weight = weights[index]
        if courses[index, 2]:
            for step in range(start, stop):
                votes[np.uint64(position + step * (slope + (ACCUMULATOR << 16)) >> 16)] += weight
        else:
            for step in range(start, stop):
                votes[np.uint64((position + step * slope >> 16) * ACCUMULATOR + step)] += weight


@kernel
def _steps_within(position: int, slope: int) -> tuple[int, int]:
    """The range of steps over which a line stays in the accumulator."""
    last = (ACCUMULATOR << 16) - 1
    if slope < 0:
        position, slope = last - position, -slope
    if 0 <= position <= last - (ACCUMULATOR - 1) * slope:
        return 0, ACCUMULATOR
    if not slope:
        return 0, 0
    return max(-(position // slope), 0), min((last - position) // slope + 1, ACCUMULATOR)
