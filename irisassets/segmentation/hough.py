"""The circular Hough transform of CAHT: votes, their smoothing, and each radius's best candidate.

scikit-image's `hough_circle` takes 117 ms for the limbus's votes alone, where all of CAHT takes 4.5.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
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

    def coarse_to_fine(self) -> Candidate:
        """Search only the centres and radii that do well in a transform of larger cells. Needs `pull` 0."""
        left, top, right, bottom = self.centres
        cells = Box(left // CELL, top // CELL, (right - 1) // CELL + 1, (bottom - 1) // CELL + 1)
        radii = range(max(round(self.radii[0] / CELL), 1), max(round(self.radii[-1] / CELL), 1) + 1)
        # A score grows as the square of the vote over the radius.
        merits = vote(_pool(self.edges), radii, cells) / np.sqrt(radii)[:, None, None]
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
        votes = vote(self.edges, radii, box)
        smooth(votes)
        best = _best(
            votes,
            np.array(radii, np.int64),
            tuple(box),
            tuple(window),
            self.expected,
            self.reach,
            self.horizon,
            self.pull,
        )
        return [Candidate(*row) for row in best.tolist()]


def _merit(circle: Candidate) -> tuple[int, int]:
    return circle.score, -circle.radius


@kernel
def _pool(edges: Ints) -> Ints:
    """The edges with those in one cell merged."""
    right = bottom = 0
    for edge in range(len(edges)):
        right, bottom = max(right, edges[edge, 0]), max(bottom, edges[edge, 1])
    slots = np.full((bottom // CELL + 1, right // CELL + 1), -1, np.int32)
    pooled = np.zeros((len(edges), 3), np.int32)
    count = 0
    for edge in range(len(edges)):
        x, y = edges[edge, 0] // CELL, edges[edge, 1] // CELL
        if slots[y, x] < 0:
            slots[y, x], pooled[count, 0], pooled[count, 1] = count, x, y
            count += 1
        pooled[slots[y, x], 2] += edges[edge, 2]
    return pooled[:count]


def vote(edges: Ints, radii: Sequence[int], box: Box) -> Ints:
    """For each radius, row and column: the sum of the edge strengths on that circle."""
    votes = np.zeros((len(radii), box.height, box.width), np.int32)
    if votes.size:
        arcs = _arcs(max(128, 1 << max(radii).bit_length()))
        _vote(edges, np.array(radii, np.int64), box.left, box.top, *arcs, votes)
    return votes


@cache
def _arcs(count: int) -> tuple[Ints, Ints, Ints, Ints]:
    """The four quarters of `count` circles, each mirrored so that x rises from 0 while y falls to 0.

    Gives the points' x and y, how many points have x below a value, and how many have y at or above it.
    The part of an arc that lies in any rectangle is thus one slice, found in four look-ups.
    """
    xs, ys = np.zeros((2, count, 4, 2 * count), np.int16)
    before, above = np.zeros((2, count, 4, count + 1), np.uint16)
    values = np.arange(count + 1)
    for radius in range(1, count):
        angles = np.linspace(0, 2 * np.pi, int(2 * np.pi * radius), endpoint=False)
        circle = np.rint(radius * np.array([np.cos(angles), np.sin(angles)])).astype(np.int16)
        quarters = (circle[0] < 0) + 2 * (circle[1] < 0)
        for quarter in range(4):
            x, y = np.abs(circle[:, quarters == quarter])
            x, y = np.sort(x), np.sort(y)
            xs[radius, quarter, : len(x)], ys[radius, quarter, : len(y)] = x, y[::-1]
            before[radius, quarter] = np.searchsorted(x, values)
            above[radius, quarter] = len(y) - np.searchsorted(y, values)
    return xs, ys, before, above


@kernel
def _vote(
    edges: Ints,
    radii: Ints,
    left: int,
    top: int,
    xs: Ints,
    ys: Ints,
    before: Ints,
    above: Ints,
    votes: Ints,
) -> None:
    count, height, width = votes.shape
    limit = len(xs)
    planes = votes.reshape(count, -1)
    steps = np.empty(xs.shape[2], np.int32)
    voters = np.empty((len(edges), 8), np.int32)
    for quarter in range(4):
        sign_x, sign_y = 1 - 2 * (quarter % 2), 1 - 2 * (quarter // 2)
        found = 0
        for edge in range(len(edges)):
            x, y = edges[edge, 0] - left, edges[edge, 1] - top
            x0, y0 = x - width + 1 if sign_x > 0 else -x, y - height + 1 if sign_y > 0 else -y
            x0, x1, y0, y1 = max(x0, 0), min(x0 + width, limit), max(y0, 0), min(y0 + height, limit)
            if x0 < x1 and y0 < y1:
                voter = voters[found]
                voter[0], voter[1], voter[2], voter[3] = x0, x1, y0, y1
                voter[4], voter[5] = np.sqrt(x0 * x0 + y0 * y0), np.sqrt(x1 * x1 + y1 * y1)
                voter[6], voter[7] = y * width + x, edges[edge, 2]
                found += 1
        for index, radius in enumerate(radii):
            plane, by_x, by_y = planes[index], before[radius, quarter], above[radius, quarter]
            for point in range(by_y[0]):
                steps[point] = (
                    sign_y * width * ys[radius, quarter, point] + sign_x * xs[radius, quarter, point]
                )
            for i in range(found):
                if voters[i, 4] <= radius <= voters[i, 5]:
                    # Unsigned indices spare the test for a negative one.
                    start = max(by_x[np.uint32(voters[i, 0])], by_y[np.uint32(voters[i, 3])])
                    stop = min(by_x[np.uint32(voters[i, 1])], by_y[np.uint32(voters[i, 2])])
                    origin, strength = voters[i, 6], voters[i, 7]
                    for point in range(np.uint64(start), np.uint64(stop)):
                        plane[np.uint32(origin - steps[point])] += strength


@kernel
def smooth(votes: Ints) -> None:
    """Replace each vote by the mean of 7 x 3, in raster order and in place. The rim stays as it is.

    Reusing values that are already smoothed is a quirk of the original, but its circles depend on it.
    """
    count, height, width = votes.shape
    if width < 7:
        return
    columns = np.empty(width, np.int32)
    rest = np.empty(width - 6, np.int32)
    for plane in range(count):
        for y in range(1, height - 1):
            upper, row, lower = votes[plane, y - 1], votes[plane, y], votes[plane, y + 1]
            for x in range(width):
                columns[x] = upper[x] + lower[x]
            for x in range(width - 6):
                total = row[x + 3] + row[x + 4] + row[x + 5] + row[x + 6]
                for step in range(7):
                    total += columns[x + step]
                rest[x] = total
            third, second, last = row[0], row[1], row[2]
            for x in range(width - 6):
                mean = np.int32(np.uint32(rest[x] + third + second + last) // np.uint32(21))
                third, second, last = second, last, mean
                row[x + 3] = mean


@kernel
def _best(
    votes: Ints,
    radii: Ints,
    box: tuple[int, ...],
    window: tuple[int, ...],
    expected: tuple[int, int],
    reach: int,
    horizon: int,
    pull: float,
) -> Ints:
    count, height, width = votes.shape
    left, top, right, bottom = window[0] - box[0], window[1] - box[1], window[2] - box[0], window[3] - box[1]
    centre_x, centre_y = expected[0] - box[0], expected[1] - box[1]
    best = np.zeros((count, 4), np.int64)
    peaks = np.zeros(height, np.int32)
    for index in range(count):
        plane, radius = votes[index], radii[index]
        best[index, 0], best[index, 3] = NO_CANDIDATE, radius
        peak = 1
        for y in range(top, bottom):
            span = (horizon + 1) ** 2 - 1 - (y - centre_y) ** 2
            if span >= 0:
                half = int(np.sqrt(span))
                row = plane[y, max(left, centre_x - half) : max(0, min(right, centre_x + half + 1))]
                highest = np.int32(0)
                for x in range(len(row)):
                    highest = max(highest, row[x])
                peaks[y], peak = highest, max(peak, int(highest))
        for y in range(top, bottom):
            if 255 * peaks[y] < 200 * peak:
                continue
            for x in range(left, right):
                v = plane[y, x]
                if 255 * v < 200 * peak:
                    continue
                across = max(plane[y, max(x - 1, 0)], plane[y, min(x + 1, width - 1)])
                if v < max(across, plane[max(y - 1, 0), x], plane[min(y + 1, height - 1), x]):
                    continue
                distance = int(np.sqrt((x - centre_x) ** 2 + (y - centre_y) ** 2))
                coverage = 1000 * v // int(255 * 2 * np.pi * radius)
                score = (v + radius - int(pull * radius * distance**2)) * coverage
                if distance <= reach and score > best[index, 0]:
                    best[index, 0], best[index, 1], best[index, 2] = score, x + box[0], y + box[1]
    return best
