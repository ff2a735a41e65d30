"""Show a segmenter the kind of image that its constants were made for, and map its answer back.

The four published methods count in pixels, and CAHT also in shares of the frame. All of them suit an iris
of about 210 pixels in a frame of 320 x 240 to 320 x 280. Such images pass through untouched.
A change here changes every built-in segmenter's results on other images: raise their versions.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from irisassets.arrays import Array, Grey
from irisassets.errors import Failure
from irisassets.segmentation.boundaries import Boundary, Contour, Ellipse
from irisassets.segmentation.discs import locate_pupil
from irisassets.segmentation.segmenter import Segmentation, Sizes

IRIS = 216  # the geometric mean of such images' range of diameters, to which other ranges are scaled
CLOSE_ENOUGH = (180, 240)  # means that are left as they are
LEAST_FRAME, MOST_FRAME = (240, 320), (280, 320)
SLACK = 1.15  # a frame may be this much larger before it is cropped
GRID = 16  # crops start at multiples of this, so that a slightly changed image is cropped alike


@dataclass(frozen=True, eq=False)
class View:
    """A part of an original image, scaled, and padded on the right and below."""

    original: Grey
    part: tuple[slice, slice]
    scale: float
    sizes: Sizes  # in the view's pixels

    @classmethod
    def of(cls, image: Grey, sizes: Sizes) -> View:
        iris = float(np.sqrt(sizes.iris[0] * sizes.iris[1]))
        scale = 1.0 if CLOSE_ENOUGH[0] <= iris <= CLOSE_ENOUGH[1] else IRIS / iris
        if min(image.shape) * scale < IRIS / 2:
            raise Failure("the image is too small for an eye of the expected size")
        wanted = [
            side if side * scale <= SLACK * most else round(most / scale)
            for side, most in zip(image.shape, MOST_FRAME, strict=True)
        ]
        top = left = 0
        if tuple(wanted) != image.shape:
            pupil = locate_pupil(image, sizes.pupil[0] / 2, sizes.pupil[1] / 2)
            step = max(round(GRID / scale), 1)
            top, left = (
                min(max(step * round((centre - length / 2) / step), 0), side - length)
                for centre, length, side in zip((pupil.y, pupil.x), wanted, image.shape, strict=True)
            )
        part = slice(top, top + wanted[0]), slice(left, left + wanted[1])
        return cls(image, part, scale, sizes.scaled(scale))

    def back(self, found: Segmentation) -> Segmentation:
        """What was found in the view, in the original's coordinates."""
        if self.image is self.original:
            return found
        placed = replace(
            found,
            pupil=found.pupil and self._boundary_back(found.pupil),
            limbus=found.limbus and self._boundary_back(found.limbus),
            shape=self.original.shape,
            visible=None if found.visible is None else self._back(found.visible * np.uint8(255)) > 127,
            lids=found.lids and found.lids.placed(1 / self.scale, *self._origin),
        )
        if not (placed.failure or placed.mask.any()):
            raise Failure("the iris lies outside the image")  # in the padding
        return placed

    def retouch(self, retouch: Callable[[Grey], Grey]) -> Grey:
        """The original, except for the pixels that `retouch` changes in the view."""
        retouched = retouch(self.image)
        if self.image is self.original:
            return retouched
        changed = self._back((retouched != self.image) * np.uint8(255)) > 127
        return np.where(changed, self._back(retouched), self.original)

    @cached_property
    def image(self) -> Grey:
        image: Array = self.original[self.part]
        if self.scale != 1:
            method = cv2.INTER_AREA if self.scale < 1 else cv2.INTER_CUBIC
            image = cv2.resize(image, None, fx=self.scale, fy=self.scale, interpolation=method)
        below, right = (max(least - side, 0) for least, side in zip(LEAST_FRAME, image.shape, strict=True))
        if self.scale == 1 and image.shape == self.original.shape and not (below or right):
            return self.original
        return np.pad(image, ((0, below), (0, right)), mode="edge")

    @property
    def _origin(self) -> tuple[float, float]:
        """Where the centre of the view's first pixel lies in the original."""
        shift = 0.5 / self.scale - 0.5
        return self.part[1].start + shift, self.part[0].start + shift

    def _boundary_back(self, boundary: Boundary) -> Boundary:
        if isinstance(boundary, Contour):
            return Contour(boundary.angles, boundary.vertices / self.scale + self._origin)
        x, y, a, b = (value / self.scale for value in boundary.parameters[:4])
        return Ellipse(x + self._origin[0], y + self._origin[1], a, b, boundary.tilt)

    def _back(self, image: Array) -> Array:
        """An image of the view's size, put in its place on a black original."""
        placed = np.zeros(self.original.shape, np.uint8)
        height, width = placed[self.part].shape
        shift = self.scale / 2 - 0.5
        matrix = np.array([[self.scale, 0, shift], [0, self.scale, shift]])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        placed[self.part] = cv2.warpAffine(image, matrix, (width, height), None, flags, cv2.BORDER_REPLICATE)
        return placed
