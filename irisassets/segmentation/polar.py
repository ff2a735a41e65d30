"""Images resampled along rays, in which a closed boundary is one position on each ray.

Such an image is indexed by ray, then by position. Rays start at three o'clock and turn clockwise.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache
from typing import cast

import cv2
import numpy as np

from irisassets.arrays import Floats, Grey, Mask, Points, Shape


@dataclass(frozen=True, eq=False)
class Fan:
    """Rays from one centre, each with the vector from one of its `length` positions to the next."""

    x: float
    y: float
    steps: Points
    length: int

    @classmethod
    def circular(cls, x: float, y: float, shape: Shape, rays: int, length: int) -> Fan:
        """Equal rays that end as far out as the image's farthest corner."""
        reach = np.hypot(*(corners(shape) - (x, y)).T).max()
        return cls(x, y, directions(rays) * (reach / (length - 1)), length)

    def points(self, curve: Floats) -> Points:
        """Where in the image the given position on each ray lies."""
        return np.asarray(self.steps * curve[:, None] + (self.x, self.y))

    def unwrap(self, image: Grey) -> Grey:
        """Sample bilinearly, with black outside the image."""
        return cast(Grey, cv2.remap(image, *self._maps(np.full(len(self.steps), np.inf)), cv2.INTER_LINEAR))

    def unwrap_within(self, image: Grey, mask: Mask) -> tuple[Grey, Mask]:
        """Sample an image and its mask. A ray stops at the image's frame, which therefore is no edge."""
        ahead = np.where(self.steps > 0, corners(image.shape)[-1], 0) - (self.x, self.y)
        room = np.divide(ahead, self.steps, out=np.full_like(ahead, np.inf), where=self.steps != 0)
        maps = self._maps(np.floor(room.min(axis=1).clip(min=0)))
        unwrapped = cv2.remap(image, *maps, cv2.INTER_LINEAR)
        return cast(Grey, unwrapped), cv2.remap(mask.view(np.uint8), *maps, cv2.INTER_NEAREST).view(np.bool_)

    def _maps(self, stops: Floats) -> tuple[Floats, Floats]:
        positions = np.minimum(np.arange(self.length, dtype=np.float32), stops.astype(np.float32)[:, None])
        steps = self.steps.astype(np.float32)
        return steps[:, :1] * positions + np.float32(self.x), steps[:, 1:] * positions + np.float32(self.y)


def corners(shape: Shape) -> Points:
    bottom, right = shape[0] - 1, shape[1] - 1
    return np.array([(0, 0), (right, 0), (0, bottom), (right, bottom)], np.float64)


def angles(rays: int) -> Floats:
    return 2 * np.pi * np.arange(rays) / rays


@cache
def directions(rays: int) -> Points:
    return np.column_stack([np.cos(angles(rays)), np.sin(angles(rays))])


def edge_response(unwrapped: Grey, along: Floats, around: Floats, border: int) -> Floats:
    """Correlate with a separable kernel. Rays wrap around; their ends continue by OpenCV's `border`."""
    margin = len(around) // 2
    wrapped = cv2.copyMakeBorder(unwrapped, margin, margin, 0, 0, cv2.BORDER_WRAP)
    return cast(
        Floats, cv2.sepFilter2D(wrapped, cv2.CV_32F, along, around, borderType=border)[margin:-margin]
    )


def low_pass(curve: Floats, harmonics: int) -> Floats:
    """Keep the mean and the first harmonics of position against angle."""
    basis = _fourier_basis(curve.shape[-1], harmonics)
    return curve @ basis @ basis.T


@cache
def _fourier_basis(rays: int, harmonics: int) -> Floats:
    phases = np.outer(angles(rays), np.arange(1, harmonics + 1))
    basis = np.column_stack([np.ones(rays), np.cos(phases), np.sin(phases)])
    return np.asarray(basis / np.linalg.norm(basis, axis=0))
