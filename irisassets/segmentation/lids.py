"""The edges of the two eyelids, as curves across a frame."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.polynomial.polynomial import polyval

from irisassets.arrays import Floats, Mask, Shape

Parabola = tuple[float, float, float]  # the row at column x is p[0] + p[1] * x + p[2] * x**2


@dataclass(frozen=True)
class Lids:
    """The eye is open below `upper` and above `lower`."""

    upper: Parabola
    lower: Parabola

    @classmethod
    def from_parameters(cls, parameters: Sequence[float]) -> Lids:
        a, b, c, d, e, f = map(float, parameters)
        return cls((a, b, c), (d, e, f))

    @property
    def parameters(self) -> list[float]:
        """Six numbers. Store them in double precision."""
        return [float(value) for value in (*self.upper, *self.lower)]

    def rows(self, columns: Floats) -> tuple[Floats, Floats]:
        """Where the upper and the lower lid cross these columns."""
        return np.asarray(polyval(columns, self.upper)), np.asarray(polyval(columns, self.lower))

    def opening(self, shape: Shape) -> Mask:
        """The pixels between the lids: iris, pupil and sclera."""
        upper, lower = self.rows(np.arange(shape[1], dtype=np.float64))
        rows = np.arange(shape[0], dtype=np.float32)[:, None]
        return np.asarray((rows > upper.astype(np.float32)) & (rows < lower.astype(np.float32)))

    def leave_open(self, x: int, y: int) -> bool:
        """Whether this pixel lies between them, with room to spare."""
        upper, lower = (a + b * x + c * x * x for a, b, c in (self.upper, self.lower))
        return upper + 1 < y < lower - 1

    def placed(self, scale: float, x: float, y: float) -> Lids:
        """The same lids in a frame where each point is `scale` times as far from the origin, plus (x, y)."""

        def place(curve: Parabola) -> Parabola:
            height, slope, bend = curve[0] * scale + y, curve[1], curve[2] / scale
            return height - slope * x + bend * x**2, slope - 2 * bend * x, bend

        return Lids(place(self.upper), place(self.lower))
