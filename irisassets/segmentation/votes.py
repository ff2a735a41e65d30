"""The votes of a circular Hough transform, and their smoothing.

scikit-image's `hough_circle` takes 117 ms for the limbus's votes alone, where all of CAHT takes under 3.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from irisassets.arrays import Ints
from irisassets.kernels import kernel

# One 64-bit addition casts the votes of three edges in a column. Strengths of 255 fit up to a radius of 1,300.
LANES, LANE_BITS = 3, 21
_LANE = (1 << LANE_BITS) - 1
_BY_21 = (1 << 36) // 21 + 1  # divides any sum of votes exactly, and sooner than the compiler's way


class Box(NamedTuple):
    """A rectangle of pixels; `right` and `bottom` lie just outside it."""

    left: int
    top: int
    right: int
    bottom: int

    @classmethod
    def around(cls, x: int, y: int, reach: int) -> Box:
        return cls(x - reach, y - reach, x + reach + 1, y + reach + 1)

    @property
    def width(self) -> int:
        return self.right - self.left

    @property
    def height(self) -> int:
        return self.bottom - self.top

    def __and__(self, other: Box) -> Box:
        left, top = max(self.left, other.left), max(self.top, other.top)
        right, bottom = min(self.right, other.right), min(self.bottom, other.bottom)
        return Box(left, top, max(left, right), max(top, bottom))

    def __or__(self, other: Box) -> Box:
        left, top = min(self.left, other.left), min(self.top, other.top)
        return Box(left, top, max(self.right, other.right), max(self.bottom, other.bottom))


def stack(edges: Ints, cell: int = 1) -> Ints:
    """The edges' cells as x, y and strengths, whose lanes hold the sums in that cell and in those below it."""
    stacks = np.empty(edges.shape, np.int64)
    return stacks[: _merge(edges, cell, np.full(edges[:, 0].max(initial=0) + 1, -1), stacks)]


@kernel
def _merge(edges: Ints, cell: int, latest: Ints, stacks: Ints) -> int:
    """An edge joins the latest stack in its column if it can. Chains mostly run downwards, so most can."""
    count = 0
    for edge in range(len(edges)):
        x, y = edges[edge, 0] // cell, edges[edge, 1] // cell
        if latest[x] < 0 or not 0 <= y - stacks[latest[x], 1] < LANES:
            latest[x], stacks[count, 0], stacks[count, 1], stacks[count, 2] = count, x, y, 0
            count += 1
        stacks[latest[x], 2] += edges[edge, 2] << LANE_BITS * (y - stacks[latest[x], 1])
    return count


def vote(stacks: Ints, radii: Sequence[int], box: Box) -> Ints:
    """For each radius, row and column: the sum of the edge strengths on that circle."""
    votes = np.empty((len(radii), box.height, box.width), np.int32)
    if votes.size:
        arcs = _arcs(max(128, 1 << max(radii).bit_length()))
        height = box.height + LANES - 1  # a stack's lower lanes vote below its first
        voters, ends = np.empty((4 * len(stacks), 6), np.int64), np.zeros(5, np.int64)
        _enrol(stacks, box.left, box.bottom - height, box.width, height, max(radii), voters, ends)
        lanes, steps = np.zeros(height * box.width, np.int64), np.empty(arcs[0].shape[1], np.int32)
        slices, planes = np.empty((len(stacks), 4), np.int64), votes.reshape(len(radii), -1)
        _vote(voters, ends, np.array(radii), *arcs, box.width, steps, slices, lanes, planes)
    return votes


@cache
def _arcs(count: int) -> tuple[Ints, Ints, Ints, Ints]:
    """The four quarters of `count` circles, each mirrored so that x rises from 0 while y falls to 0.

    Gives the points' x and y, how many points have x below a value, and how many have y at or above it.
    The part of an arc that lies in any rectangle is thus one slice, found in four look-ups.
    """
    xs, ys = np.zeros((2, 4 * count, 2 * count), np.int16)
    before, above = np.zeros((2, 4 * count, count + 1), np.uint16)
    values = np.arange(count + 1)
    for radius in range(1, count):
        angles = np.linspace(0, 2 * np.pi, int(2 * np.pi * radius), endpoint=False)
        circle = np.rint(radius * np.array([np.cos(angles), np.sin(angles)])).astype(np.int16)
        quarters = (circle[0] < 0) + 2 * (circle[1] < 0)
        for quarter in range(4):
            x, y = np.abs(circle[:, quarters == quarter])
            x, y, arc = np.sort(x), np.sort(y), 4 * radius + quarter
            xs[arc, : len(x)], ys[arc, : len(y)] = x, y[::-1]
            before[arc], above[arc] = np.searchsorted(x, values), len(y) - np.searchsorted(y, values)
    return xs, ys, before, above


@kernel
def _enrol(
    stacks: Ints, left: int, top: int, width: int, height: int, radius: int, voters: Ints, ends: Ints
) -> None:
    """List, for one quarter of the circle after another, the stacks that have the box within `radius`.

    A voter is the box as the stack sees it, mirrored like the arcs; the stack's own place; and its strengths.
    """
    count = 0
    for quarter in range(4):
        for index in range(len(stacks)):
            x, y = stacks[index, 0] - left, stacks[index, 1] - top
            x0, y0 = -x if quarter & 1 else x - width + 1, -y if quarter & 2 else y - height + 1
            x0, x1, y0, y1 = max(x0, 0), min(x0 + width, radius + 1), max(y0, 0), min(y0 + height, radius + 1)
            if x0 < x1 and y0 < y1 and x0 * x0 + y0 * y0 < (radius + 1) * (radius + 1):
                voters[count, 0], voters[count, 1], voters[count, 2], voters[count, 3] = x0, x1, y0, y1
                voters[count, 4], voters[count, 5] = y * width + x, stacks[index, 2]
                count += 1
        ends[quarter + 1] = count


@kernel
def _vote(
    voters: Ints,
    ends: Ints,
    radii: Ints,
    xs: Ints,
    ys: Ints,
    before: Ints,
    above: Ints,
    width: int,
    steps: Ints,
    slices: Ints,
    lanes: Ints,
    votes: Ints,
) -> None:
    """Each arc's slices are found before any is walked, which spares the processor many wrong guesses.

    Unsigned indices spare the test for a negative one.
    """
    for index in range(len(radii)):
        for quarter in range(4):
            arc = np.uint64(4 * radii[index] + quarter)
            across, down = -1 if quarter & 1 else 1, -width if quarter & 2 else width
            for point in range(above[arc, 0]):
                steps[point] = down * ys[arc, point] + across * xs[arc, point]
            count = 0
            for voter in range(np.uint64(ends[quarter]), np.uint64(ends[quarter + 1])):
                start = max(before[arc, np.uint64(voters[voter, 0])], above[arc, np.uint64(voters[voter, 3])])
                stop = min(before[arc, np.uint64(voters[voter, 1])], above[arc, np.uint64(voters[voter, 2])])
                at = np.uint64(count)
                slices[at, 0], slices[at, 1] = start, stop
                slices[at, 2], slices[at, 3] = voters[voter, 4], voters[voter, 5]
                count += start < stop
            for each in range(count):
                place, strengths = slices[each, 2], slices[each, 3]
                for along in range(np.uint64(slices[each, 0]), np.uint64(slices[each, 1])):
                    lanes[np.uint64(place - steps[along])] += strengths
        for cell in range(votes.shape[1]):
            first = lanes[np.uint64(cell + 2 * width)] & _LANE
            second = lanes[np.uint64(cell + width)] >> LANE_BITS & _LANE
            votes[index, cell] = first + second + (lanes[cell] >> 2 * LANE_BITS)
        for cell in range(len(lanes)):
            lanes[cell] = 0


@kernel
def smooth(votes: Ints) -> None:
    """Replace each vote by the mean of 7 x 3, in raster order and in place. The rim stays as it is.

    Reusing values that are already smoothed is a quirk of the original, but its circles depend on it.
    """
    count, height, width = votes.shape
    if width < 7:
        return
    for plane in range(count):
        for y in range(1, height - 1):
            upper, row, lower = votes[plane, y - 1], votes[plane, y], votes[plane, y + 1]
            total = mean = 0  # the sum that the next window shares with the last, less the last mean
            for x in range(6):
                total += upper[x] + row[x] + lower[x]
            for x in range(width - 6):
                total += upper[x + 6] + row[x + 6] + lower[x + 6]
                whole = total + mean
                total = whole - row[x + 3]
                mean = whole * _BY_21 >> 36
                row[x + 3] = mean
                total -= upper[x] + row[x] + lower[x]
