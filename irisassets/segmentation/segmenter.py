"""What a segmenter is, what it is told and what it answers."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from irisassets.arrays import Grey, Mask, Shape
from irisassets.segmentation.boundaries import Boundary, ring


@dataclass(frozen=True)
class Sizes:
    """The smallest and largest diameters, in pixels, that a sensor's pupils and irises have."""

    pupil: tuple[int, int]
    iris: tuple[int, int]


@dataclass(frozen=True, eq=False)
class Segmentation:
    """Where the iris is. A failed segmentation has a reason, no boundaries and an empty mask."""

    pupil: Boundary | None
    limbus: Boundary | None
    shape: Shape
    visible: Mask | None = None  # from methods that also find the eyelids
    confidence: float | None = None  # 0 to 1, from methods that can tell
    failure: str | None = None

    @classmethod
    def failed(cls, shape: Shape, reason: str) -> Segmentation:
        return cls(None, None, shape, failure=reason)

    @cached_property
    def ring(self) -> Mask:
        """Everything between the two boundaries, eyelids included."""
        if self.pupil is None or self.limbus is None:
            return np.zeros(self.shape, np.bool_)
        return ring(self.pupil, self.limbus, self.shape)

    @property
    def mask(self) -> Mask:
        """The pixels that the method takes for iris."""
        return self.ring if self.visible is None else self.visible


@dataclass(frozen=True)
class Segmenter:
    """`find` raises `Failure` where it sees no iris. Raise `version` whenever results change."""

    find: Callable[[Grey, Sizes], Segmentation]
    version: int = 1
    retouch: Callable[[Grey], Grey] | None = None  # what is done to an image before its texture is taken
