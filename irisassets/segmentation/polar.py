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
from irisassets.kernels import fast_kernel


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

    def unwrap(self, image: Grey, *, extend: bool) -> Grey:
        """Sample bilinearly. Outside the image a ray keeps its last value if `extend`, else it is black."""
        return _unwrap(image, self.x, self.y, self.steps, self.length, extend)

    def covered(self, mask: Mask) -> Mask:
        """The positions whose nearest pixel is in the mask."""
        return _covered(mask, self.x, self.y, self.steps, self.length)


@fast_kernel
def _unwrap(image: Grey, x0: float, y0: float, steps: Points, length: int, extend: bool) -> Grey:
    height, width = image.shape
    unwrapped = np.zeros((len(steps), length), np.uint8)
    for ray in range(len(steps)):
        dx, dy = steps[ray, 0], steps[ray, 1]
        value = 0
        for position in range(length):
            x, y = x0 + position * dx, y0 + position * dy
            if 0 <= x < width - 1 and 0 <= y < height - 1:
                column, right = divmod(int(x * 256), 256)  # in fixed point
                row, down = divmod(int(y * 256), 256)
                upper = image[row, column] * (256 - right) + image[row, column + 1] * right
                lower = image[row + 1, column] * (256 - right) + image[row + 1, column + 1] * right
                value = (upper * (256 - down) + lower * down + 32768) >> 16
            elif not extend:
                value = 0
            unwrapped[ray, position] = value
    return unwrapped


@fast_kernel
def _covered(mask: Mask, x0: float, y0: float, steps: Points, length: int) -> Mask:
    height, width = mask.shape
    covered = np.zeros((len(steps), length), np.bool_)
    for ray in range(len(steps)):
        dx, dy = steps[ray, 0], steps[ray, 1]
        for position in range(length):
            x, y = x0 + 0.5 + position * dx, y0 + 0.5 + position * dy
            if 0 <= x < width and 0 <= y < height:
                covered[ray, position] = mask[int(y), int(x)]
    return covered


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
    return np.fft.irfft(np.fft.rfft(curve)[..., : harmonics + 1], curve.shape[-1])
