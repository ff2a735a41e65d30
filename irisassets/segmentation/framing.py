"""Show a segmenter the kind of image that its constants were made for, and map its answer back.

The four published methods count in pixels, and most also in shares of the frame. All of them suit an iris
of about 210 pixels. The papers' close-ups, 320 x 240 to 320 x 280 with such an iris, pass through untouched.
A change here changes every built-in segmenter's results on other images: raise their versions.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import cast

import cv2
import numpy as np

from irisassets.arrays import Array, Grey, Shape
from irisassets.errors import Failure
from irisassets.segmentation.boundaries import Boundary, Contour, Ellipse
from irisassets.segmentation.painting import painted_radius
from irisassets.segmentation.segmenter import Segmentation, Sizes
from irisassets.segmentation.sizes import CERTAIN, DOUBTFUL, PLAIN, find_eye

IRIS = 216  # the diameter to which irises are scaled
USUAL_SIZES = Sizes((50, 160), (165, 282))  # around such an iris
CLOSE_ENOUGH = (180, 240)  # sensors whose mean iris is within this are not scaled
SUITABLE = (170, 260)  # single irises that need no scale of their own
TOLERATED = (145, 310)  # the same in the papers' frames, with room for the error of a rough measurement
ONE_SENSOR = 2  # a range whose largest iris is more than this many times the smallest tells no scale
SCALES_PER_OCTAVE = 6
STATED_WITHIN = 0.05  # of the diameter that a masked picture's size implies

LEAST_FRAME, CLOSE_UP, WHOLE_EYE = (240, 320), (280, 320), (480, 640)
SLACK = 1.15  # a frame may be this much larger before it is cropped
GRID = 16  # crops start at multiples of this, so that a slightly changed image is cropped alike
BLACK = 0.1  # of the image's mean level: a row or column of padding is darker, even after compression
RINGING = 3  # pixels beside padding that compression and scaling darken too


@dataclass(frozen=True)
class Framing:
    """Where the eye is in one image, and the scale at which the segmenters see it."""

    x: float
    y: float
    scale: float
    sizes: Sizes  # in the image's pixels
    as_it_is: bool = False  # or else a dim image is brightened, and black bars along its sides are removed

    @classmethod
    def of(cls, image: Grey, sensor: Sizes) -> Framing:
        """The first scale that suits the eye: that of a close-up, the sensor's, or one of its own.

        The first two do not rest on a measurement, so compressing an image seldom changes its scale. Nor does
        that of a masked picture, which its size states.
        """
        height, width = image.shape
        if radius := painted_radius(image):
            scale = IRIS / (2 * radius)
            iris = round(2 * radius * (1 - STATED_WITHIN)), round(2 * radius * (1 + STATED_WITHIN))
            return cls(width / 2, height / 2, scale, Sizes(USUAL_SIZES.scaled(1 / scale).pupil, iris))

        mean = float(np.sqrt(sensor.iris[0] * sensor.iris[1]))
        sensor_scale = 1.0 if _within(mean, CLOSE_ENOUGH) else IRIS / mean
        close_up_scale = CLOSE_UP[1] / max(width, 1)
        one_sensor = sensor.iris[1] <= ONE_SENSOR * sensor.iris[0]
        as_in_the_papers = (
            one_sensor and sensor_scale == close_up_scale == 1 and LEAST_FRAME[0] <= height <= CLOSE_UP[0]
        )
        expected = [sensor.iris, (SUITABLE[0] / close_up_scale, SUITABLE[1] / close_up_scale)]
        try:
            eye = find_eye(image, expected, enough=PLAIN if as_in_the_papers else CERTAIN)
        except Failure:
            return cls(width / 2, height / 2, sensor_scale, sensor, as_it_is=True)

        by_sensor = cls(eye.x, eye.y, sensor_scale, sensor)
        if as_in_the_papers and (eye.score < PLAIN or _within(eye.iris, TOLERATED)):
            return replace(by_sensor, as_it_is=True)
        if _within(eye.iris * close_up_scale, SUITABLE):
            scale = close_up_scale
        elif one_sensor and (eye.score < DOUBTFUL or _within(eye.iris * sensor_scale, SUITABLE)):
            return by_sensor
        else:
            scale = 2 ** (round(SCALES_PER_OCTAVE * np.log2(IRIS / eye.iris)) / SCALES_PER_OCTAVE)
        return cls(eye.x, eye.y, scale, USUAL_SIZES.scaled(1 / scale))


def _within(value: float, limits: tuple[int, int]) -> bool:
    return limits[0] <= value <= limits[1]


@dataclass(frozen=True, eq=False)
class View:
    """A part of an original image, scaled, and padded on the right and below."""

    original: Grey
    part: tuple[slice, slice]
    framing: Framing

    @classmethod
    def of(cls, image: Grey, framing: Framing, frame: Shape) -> View:
        """As much of the image around the eye as fits the frame. A close-up is never cropped."""
        scale = framing.scale
        if min(image.shape) * scale < IRIS / 2:
            raise Failure("the image is too small for an eye of the expected size")
        if all(side * scale <= SLACK * most for side, most in zip(image.shape, CLOSE_UP, strict=True)):
            frame = CLOSE_UP
        wanted = [
            side if side * scale <= SLACK * most else round(most / scale)
            for side, most in zip(image.shape, frame, strict=True)
        ]
        step = max(round(GRID / scale), 1)
        top, left = (
            min(max(step * round((centre - length / 2) / step), 0), side - length)
            for centre, length, side in zip((framing.y, framing.x), wanted, image.shape, strict=True)
        )
        part = slice(top, top + wanted[0]), slice(left, left + wanted[1])
        return cls(image, part, framing)

    @property
    def scale(self) -> float:
        return self.framing.scale

    @property
    def sizes(self) -> Sizes:
        """In the view's pixels."""
        return self.framing.sizes.scaled(self.scale)

    def cropped(self, frame: Shape) -> View:
        """A view of this view's image."""
        left, top = self._origin
        x, y = (self.framing.x - left) * self.scale, (self.framing.y - top) * self.scale
        return View.of(self.image, Framing(x, y, 1.0, self.sizes, as_it_is=True), frame)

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
        if not placed.failure and placed.is_empty:
            raise Failure("the iris lies outside the image")  # in the padding
        return placed

    def retouch(self, retouch: Callable[[Grey], Grey]) -> Grey:
        """The original, except for the pixels that `retouch` changes in the view."""
        retouched = retouch(self.image)
        if self.image is self.original:
            return retouched
        changed = self._back((retouched != self.image) * np.uint8(255)) > 127
        return np.where(
            changed, self._back(cv2.convertScaleAbs(retouched, alpha=1 / self._gain)), self.original
        )

    @cached_property
    def image(self) -> Grey:
        image: Array = self.original[self.part]
        if self.scale != 1:
            method = cv2.INTER_AREA if self.scale < 1 else cv2.INTER_CUBIC
            image = cv2.resize(image, None, fx=self.scale, fy=self.scale, interpolation=method)
        if not self.framing.as_it_is:
            image = cv2.convertScaleAbs(_without_bars(image), alpha=self._gain)
        below, right = (max(least - side, 0) for least, side in zip(LEAST_FRAME, image.shape, strict=True))
        untouched = self.scale == 1 and self.framing.as_it_is and image.shape == self.original.shape
        if not (below or right) and (untouched or np.array_equal(image, self.original)):
            return self.original
        return cast(Grey, cv2.copyMakeBorder(image, 0, below, 0, right, cv2.BORDER_REPLICATE))

    @cached_property
    def _gain(self) -> float:
        """WAHET knows a reflection by a fixed excess in grey levels, so the brightest must be near white."""
        return 1.0 if self.framing.as_it_is else 255 / max(int(self.original[self.part].max()), 1)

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


def _without_bars(image: Array) -> Array:
    """The black with which an ISO crop is padded would pass for the pupil, so continue the picture over it."""
    bars = []
    for axis in (1, 0):
        levels = cv2.reduce(image, axis, cv2.REDUCE_SUM, dtype=cv2.CV_32S).ravel() / image.shape[axis]
        lit = levels >= BLACK * levels.mean()
        widths = (int(lit.argmax()), int(lit[::-1].argmax()))
        bars.append([width + RINGING if width else 0 for width in widths])
    (top, bottom), (left, right) = bars
    picture = image[top : image.shape[0] - bottom, left : image.shape[1] - right]
    if picture.size in (0, image.size):
        return image
    return cv2.copyMakeBorder(picture, top, bottom, left, right, cv2.BORDER_REPLICATE)
