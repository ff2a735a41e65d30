"""Images resampled along rays, in which a closed boundary is one position on each ray.

Such an image is indexed by ray, then by position. Rays start at three o'clock and turn clockwise.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache
from typing import cast

import cv2
import numpy as np

from irisassets.arrays import Floats, Grey, Ints, Mask, Points, Shape
from irisassets.kernels import fast_kernel, kernel

_BLACK = 2  # pixels around an image, so that a point outside it has four black neighbours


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
        reach = np.hypot(max(x, shape[1] - 1 - x), max(y, shape[0] - 1 - y))
        return cls(x, y, directions(rays) * (reach / (length - 1)), length)

    def points(self, curve: Floats) -> Points:
        """Where in the image the given position on each ray lies."""
        return np.asarray(self.steps * curve[:, None] + (self.x, self.y))

    def unwrap(self, image: Grey) -> Grey:
        """Sample bilinearly, with black outside the image."""
        return self._sample(image, np.zeros(image.shape, np.bool_), within=False)[0]

    def unwrap_within(self, image: Grey, mask: Mask) -> tuple[Grey, Mask]:
        """Sample an image and its mask. A ray stops at the image's frame, which therefore is no edge."""
        return self._sample(image, mask, within=True)

    def _sample(self, image: Grey, mask: Mask, within: bool) -> tuple[Grey, Mask]:
        """A ray's last sample is repeated. It is the last within the image, or else one in the black."""
        x, y, steps, length = float(self.x), float(self.y), np.ascontiguousarray(self.steps), self.length
        counts = np.empty(len(steps), np.int64)
        _count(x, y, steps, image.shape, within, length, counts)
        pictures = _framed(image).ravel(), _framed(mask.view(np.uint8)).ravel()
        scratch = np.empty((3, length), np.int32), np.empty((2, length), np.float32)
        levels, marked = np.empty((2, len(steps), length), np.uint8)
        _walk(*pictures, image.shape, x, y, steps, counts, *scratch, levels, marked)
        return levels, marked.view(np.bool_)


def _framed(image: Grey) -> Grey:
    return cast(Grey, cv2.copyMakeBorder(image, _BLACK, _BLACK, _BLACK, _BLACK, cv2.BORDER_CONSTANT))


@kernel
def _count(x: float, y: float, steps: Points, shape: Shape, within: bool, length: int, counts: Ints) -> None:
    """How many positions of each ray need sampling."""
    margin, beyond = (0, 1) if within else (_BLACK, 2)
    for ray in range(len(steps)):
        count = float(length)
        for axis in range(2):
            step, start = steps[ray, axis], y if axis else x
            room = ((shape[1 - axis] - 1 + margin if step > 0 else -margin) - start) / step
            if step != 0 and room < count - beyond:
                count = np.floor(room) + beyond if room > 0 else beyond
        counts[ray] = count if count < length else length


# OpenCV's `remap` gives the same values, but with its maps it takes over twice as long.
@kernel
def _walk(
    image: Grey,
    mask: Grey,
    shape: Shape,
    start_x: float,
    start_y: float,
    steps: Points,
    counts: Ints,
    places: Ints,
    shares: Floats,
    levels: Grey,
    marked: Grey,
) -> None:
    """The loop that fetches pixels cannot vectorise, so it stands apart from the two that can."""
    length, stride = levels.shape[1], np.int32(shape[1] + 2 * _BLACK)
    first = _BLACK * (stride + 1)
    low, right, bottom = np.float32(-1), np.float32(shape[1]), np.float32(shape[0])
    corner, nearest, four, across, down = places[0], places[1], places[2], shares[0], shares[1]
    beside, below, diagonal = image[1:], image[stride:], image[stride + 1 :]
    for ray in range(len(steps)):
        step_x, step_y, count = np.float32(steps[ray, 0]), np.float32(steps[ray, 1]), counts[ray]
        whole = min(count + -count % 8, length)  # a few samples too many spare the loops their scalar ends
        for at in range(whole):
            position = np.float32(np.int32(at))
            x, y = step_x * position + np.float32(start_x), step_y * position + np.float32(start_y)
            x, y = x if x > low else low, y if y > low else low  # written so that NaN is outside too
            x, y = x if x < right else right, y if y < bottom else bottom
            across[at], down[at] = x - np.floor(x), y - np.floor(y)
            corner[at] = first + np.int32(np.floor(y)) * stride + np.int32(np.floor(x))
            nearest[at] = first + np.int32(np.rint(y)) * stride + np.int32(np.rint(x))
        for at in range(count):
            pixel = np.uint32(corner[at])
            four[at] = image[pixel] | beside[pixel] << 8 | below[pixel] << 16 | diagonal[pixel] << 24
            marked[ray, at] = mask[np.uint32(nearest[at])]
        for at in range(whole):
            levels[ray, at] = np.int32(np.rint(_blend(four[at], across[at], down[at])))
        level, mark = levels[ray, count - 1], marked[ray, count - 1]
        for at in range(np.uint64(count), np.uint64(length)):
            levels[ray, at], marked[ray, at] = level, mark


@fast_kernel
def _blend(four: int, across: np.float32, down: np.float32) -> np.float32:
    """Between the pixels of a square, one in each byte."""
    a, b = np.float32(np.uint8(four)), np.float32(np.uint8(four >> 8))
    c, d = np.float32(np.uint8(four >> 16)), np.float32(np.uint8(four >> 24))
    upper, lower = a + across * (b - a), c + across * (d - c)
    return upper + down * (lower - upper)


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
