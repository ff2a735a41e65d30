"""The circular Hough transform of CAHT: votes, their smoothing, and each radius's best candidate.

scikit-image's `hough_circle` takes 117 ms for the limbus's votes alone, many times as long as all of CAHT.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from irisassets.arrays import Floats, Ints
from irisassets.kernels import kernel

NO_CANDIDATE = -1000  # a circle must score more than this
CELL = 4  # pixels along a side of a coarse cell
PROMISING = 0.7  # of the best coarse vote
NEAR = 13  # pixels from the expected centre
STRIDE = 3  # between the radii of a first look; smoothing spreads a circle's votes over seven
HOPEFUL = 0.7  # of the best score in that look
THREAT = 1.05  # how much a score may gain from the wider search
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


class Candidate(NamedTuple):
    score: int
    x: int
    y: int
    radius: int


@dataclass(frozen=True, eq=False)
class Search:
    """Which circles are admitted, and how they are scored.

    The answer is the best of the `candidates` for all radii and centres. The two strategies that look for it
    only decide which votes need counting: what they return is counted and scored in full.
    """

    edges: Ints  # (n, 3) as x, y, strength
    radii: range
    centres: Box
    expected: tuple[int, int]  # the likeliest centre
    reach: int  # no centre lies farther from it
    horizon: int  # votes farther from it do not count towards a radius's peak
    pull: float  # the penalty on distance from it

    @property
    def empty(self) -> bool:
        return not (len(self.edges) and self.radii and self.centres.width and self.centres.height)

    @cached_property
    def _stacks(self) -> Ints:
        return stack(self.edges)

    def coarse_to_fine(self) -> Candidate:
        """Search only the centres and radii that do well in a transform of larger cells. Needs `pull` 0."""
        left, top, right, bottom = self.centres
        cells = Box(left // CELL, top // CELL, (right - 1) // CELL + 1, (bottom - 1) // CELL + 1)
        radii = range(max(round(self.radii[0] / CELL), 1), max(round(self.radii[-1] / CELL), 1) + 1)
        # A score grows as the square of the vote over the radius.
        merits = vote(stack(self.edges, CELL), radii, cells) / np.sqrt(radii)[:, None, None]
        best = merits.max(axis=0)
        x = CELL * np.arange(cells.left, cells.right) + CELL // 2 - self.expected[0]
        y = CELL * np.arange(cells.top, cells.bottom) + CELL // 2 - self.expected[1]
        bar = PROMISING * best.max(initial=0, where=x**2 + y[:, None] ** 2 <= self.reach**2)

        def span(first: int, by_cell: Floats) -> tuple[int, int]:
            promising = first + np.flatnonzero(by_cell >= bar)
            return CELL * int(promising[0] - 1), CELL * int(promising[-1] + 2)

        left, right = span(cells.left, best.max(axis=0))
        top, bottom = span(cells.top, best.max(axis=1))
        least, most = span(radii.start, merits.max(axis=(1, 2)))
        fine = range(max(least, self.radii.start), min(most - CELL + 1, self.radii.stop))
        return max(self.candidates(fine, Box(left, top, right, bottom)), key=_merit)

    def near_to_far(self) -> Candidate:
        """Rank the radii by their circles near the expected centre, where `pull` puts nearly every winner.

        A radius can only lose those circles to a higher peak farther out, so radii are searched in full
        until the next one's near score is no threat.
        """
        near, far = (Box.around(*self.expected, reach) for reach in (NEAR, self.horizon))
        hopes = self.candidates(self.radii[::STRIDE], near, lead=2)
        top = max(hope.score for hope in hopes)
        hopeful = [hope.radius for hope in hopes if top <= 0 or hope.score >= HOPEFUL * top]
        beside = {radius + step for radius in hopeful for step in range(1 - STRIDE, STRIDE) if step}
        hopes += self.candidates([radius for radius in self.radii if radius in beside], near, lead=2)
        best = Candidate(NO_CANDIDATE, 0, 0, 0)
        for hope in sorted(hopes, key=_merit, reverse=True):
            if best.score > 0 and best.score > THREAT * hope.score:
                break
            best = max(best, *self.candidates([hope.radius], far), key=_merit)
        return best

    def candidates(self, radii: Sequence[int], window: Box, lead: int = 8) -> list[Candidate]:
        """Each radius's best circle, as if there were no centres outside `window`.

        Smoothing carries votes down and to the right, fading to under a half with each row and to a third
        with every two columns. So it starts `lead` rows above the window, and twice as far to the left.
        """
        window &= self.centres
        box = Box(window.left - 2 * lead, window.top - lead, window.right + 4, window.bottom + 2)
        box &= self.centres
        votes = vote(self._stacks, radii, box)
        smooth(votes)
        best = np.zeros((len(radii), 4), np.int64)
        best[:, 0], best[:, 3] = NO_CANDIDATE, radii
        within = (
            window.left - box.left,
            window.top - box.top,
            window.right - box.left,
            window.bottom - box.top,
        )
        expected = self.expected[0] - box.left, self.expected[1] - box.top
        _best(
            votes, within, expected, self.reach, self.horizon, self.pull, np.zeros(box.height, np.int32), best
        )
        return [Candidate(score, box.left + x, box.top + y, radius) for score, x, y, radius in best.tolist()]


def _merit(circle: Candidate) -> tuple[int, int]:
    return circle.score, -circle.radius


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
        _vote(voters, ends, np.array(radii), *arcs, box.width, steps, lanes, votes.reshape(len(radii), -1))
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
    lanes: Ints,
    votes: Ints,
) -> None:
    """Unsigned indices spare the test for a negative one."""
    for index in range(len(radii)):
        for quarter in range(4):
            arc = np.uint64(4 * radii[index] + quarter)
            across, down = -1 if quarter & 1 else 1, -width if quarter & 2 else width
            for point in range(above[arc, 0]):
                steps[point] = down * ys[arc, point] + across * xs[arc, point]
            for voter in range(np.uint64(ends[quarter]), np.uint64(ends[quarter + 1])):
                start = max(before[arc, np.uint64(voters[voter, 0])], above[arc, np.uint64(voters[voter, 3])])
                stop = min(before[arc, np.uint64(voters[voter, 1])], above[arc, np.uint64(voters[voter, 2])])
                place, strengths = voters[voter, 4], voters[voter, 5]
                for along in range(np.uint64(start), np.uint64(stop)):
                    lanes[np.uint64(place - steps[along])] += strengths
        for cell in range(votes.shape[1]):
            first, second, third = (
                lanes[np.uint64(cell + 2 * width)],
                lanes[np.uint64(cell + width)],
                lanes[cell],
            )
            votes[index, cell] = (
                (first & _LANE) + (second >> LANE_BITS & _LANE) + (third >> 2 * LANE_BITS & _LANE)
            )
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
            total = mean = 0
            for x in range(6):
                total += upper[x] + row[x] + lower[x]
            for x in range(width - 6):
                total += upper[x + 6] + row[x + 6] + lower[x + 6]
                whole = total + mean
                total = whole - row[x + 3]
                mean = whole * _BY_21 >> 36
                row[x + 3] = mean
                total -= upper[x] + row[x] + lower[x]


@kernel
def _best(
    votes: Ints,
    window: tuple[int, ...],
    expected: tuple[int, int],
    reach: int,
    horizon: int,
    pull: float,
    peaks: Ints,
    best: Ints,
) -> None:
    """Better each row of score, x, y and radius by the local maxima that come near that radius's peak."""
    count, height, width = votes.shape
    (left, top, right, bottom), (centre_x, centre_y) = window, expected
    for index in range(count):
        plane, radius, peak = votes[index], best[index, 3], 1
        for y in range(top, bottom):
            span = (horizon + 1) * (horizon + 1) - 1 - (y - centre_y) * (y - centre_y)
            if span >= 0:
                half, highest = int(np.sqrt(span)), np.int32(0)
                row = plane[y, max(left, centre_x - half) : max(0, min(right, centre_x + half + 1))]
                for x in range(len(row)):
                    highest = row[x] if row[x] > highest else highest
                peaks[y], peak = highest, max(peak, np.int64(highest))
        for y in range(top, bottom):
            if 255 * peaks[y] < 200 * peak:
                continue
            for x in range(left, right):
                v = plane[y, np.uint64(x)]
                if 255 * v < 200 * peak or v < plane[y, max(x - 1, 0)] or v < plane[y, min(x + 1, width - 1)]:
                    continue
                if v < plane[max(y - 1, 0), x] or v < plane[min(y + 1, height - 1), x]:
                    continue
                distance = int(np.sqrt((x - centre_x) * (x - centre_x) + (y - centre_y) * (y - centre_y)))
                coverage = 1000 * v // int(255 * 2 * np.pi * radius)
                score = (v + radius - int(pull * radius * (distance * distance))) * coverage
                if distance <= reach and score > best[index, 0]:
                    best[index, 0], best[index, 1], best[index, 2] = score, x, y
