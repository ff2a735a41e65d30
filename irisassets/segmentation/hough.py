"""The search for a circle in CAHT: which votes are counted, and each radius's best candidate."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from irisassets.arrays import Ints
from irisassets.kernels import kernel
from irisassets.segmentation.votes import Box, smooth, stack, vote

NO_CANDIDATE = -1000  # a circle must score more than this
CELL = 4  # pixels along a side of a coarse cell
PROMISING = 0.7  # of the best coarse vote
NEAR = 13  # pixels from the expected centre
STRIDE = 3  # between the radii of a first look; smoothing spreads a circle's votes over seven
HOPEFUL = 0.7  # of the best score in that look
THREAT = 1.05  # how much a score may gain from the wider search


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
        votes = vote(stack(self.edges, CELL), radii, cells)
        merits = votes / np.sqrt(np.arange(radii.start, radii.stop))[:, None, None]
        x = np.arange(cells.left * CELL, cells.right * CELL, CELL) + (CELL // 2 - self.expected[0])
        y = np.arange(cells.top * CELL, cells.bottom * CELL, CELL) + (CELL // 2 - self.expected[1])
        admitted = x * x <= (self.reach**2 - y * y)[:, None]
        promising = merits >= PROMISING * (merits.max(axis=0) * admitted).max()

        def span(first: int, indices: Ints) -> tuple[int, int]:
            listed = indices.tolist()
            return CELL * (first + min(listed) - 1), CELL * (first + max(listed) + 2)

        indices = np.unravel_index(np.flatnonzero(promising), promising.shape)
        (least, most), (top, bottom), (left, right) = map(span, (radii.start, cells.top, cells.left), indices)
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
        best = np.empty((len(radii), 4), np.int64)
        peaks = np.zeros(box.height, np.int32)
        scoring = self.expected, self.reach, self.horizon, self.pull
        _best(votes, np.array(radii, np.int64), box[:2], tuple(window), *scoring, peaks, best)
        return list(map(Candidate._make, best.tolist()))


def _merit(circle: Candidate) -> tuple[int, int]:
    return circle.score, -circle.radius


@kernel
def _best(
    votes: Ints,
    radii: Ints,
    corner: tuple[int, int],
    window: tuple[int, ...],
    expected: tuple[int, int],
    reach: int,
    horizon: int,
    pull: float,
    peaks: Ints,
    best: Ints,
) -> None:
    """For each radius, the best of the local maxima that come near its peak."""
    count, height, width = votes.shape
    left, top = window[0] - corner[0], window[1] - corner[1]
    right, bottom = window[2] - corner[0], window[3] - corner[1]
    centre_x, centre_y = expected[0] - corner[0], expected[1] - corner[1]
    for index in range(count):
        plane, radius, peak = votes[index], radii[index], 1
        best[index, 0], best[index, 1], best[index, 2], best[index, 3] = NO_CANDIDATE, 0, 0, radius
        for y in range(top, bottom):
            span = (horizon + 1) * (horizon + 1) - 1 - (y - centre_y) * (y - centre_y)
            if span >= 0:
                half, highest = int(np.sqrt(span)), np.int32(0)
                row = plane[y, max(left, centre_x - half) : max(0, min(right, centre_x + half + 1))]
                for x in range(len(row)):
                    highest = row[x] if row[x] > highest else highest
                peaks[y], peak = highest, max(peak, int(highest))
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
                    best[index, 0], best[index, 1], best[index, 2] = score, x + corner[0], y + corner[1]
