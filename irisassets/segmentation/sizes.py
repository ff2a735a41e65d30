"""How large a sensor's pupils and irises are, estimated from its images alone."""

from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

import cv2
import numpy as np

from irisassets.arrays import Floats, Grey
from irisassets.errors import Failure
from irisassets.segmentation.discs import Disc, locate_pupil
from irisassets.segmentation.segmenter import Sizes

CLOSE_UP = 7 / 8  # of the frame's shorter side: the iris that is assumed where none is seen
PUPIL_RADII = (1 / 48, 1 / 3)  # of the frame's shorter side
RATIOS = (1.35, 5.5)  # of the iris's size to the pupil's
BELOW, ABOVE = 0.8, 1.3  # the margins around the sizes seen

_STEPS = 48  # samples along a ray for each doubling of the radius
_SIDE = np.radians(np.linspace(-15, 40, 24))  # beside the pupil and a little below, where lids are rare


class _Eye(NamedTuple):
    pupil: float
    iris: float


def estimate_sizes(images: Iterable[Grey]) -> Sizes:
    """Generous ranges around the diameters of most of these eyes. Images that show no eye are ignored."""
    eyes, sides = [], []
    for image in images:
        sides.append(min(image.shape))
        with suppress(Failure):
            eyes.append(_measure(image))
    if not eyes:
        iris = CLOSE_UP * float(np.median(sides or [240]))
        eyes = [_Eye(iris / 3, iris)]
    (small_pupil, small_iris), (large_pupil, large_iris) = np.quantile(eyes, [0.3, 0.7], axis=0)
    least, most = BELOW * small_iris, ABOVE * large_iris
    # Pupils widen and narrow far beyond what a sample shows.
    pupils = min(BELOW * small_pupil, 0.3 * least), max(ABOVE * large_pupil, 0.57 * most)
    return Sizes(
        (max(round(pupils[0]), 1), max(round(pupils[1]), 2)), (max(round(least), 2), max(round(most), 3))
    )


def _measure(image: Grey) -> _Eye:
    side = min(image.shape)
    pupil = locate_pupil(image, PUPIL_RADII[0] * side, PUPIL_RADII[1] * side)
    return _Eye(2 * pupil.radius, _iris_diameter(image, pupil))


def _iris_diameter(image: Grey, pupil: Disc) -> float:
    """Where the image brightens most on both sides of the pupil at once."""
    count = int(_STEPS * np.log2(RATIOS[1] / RATIOS[0]))
    radii = pupil.radius * RATIOS[0] * 2 ** (np.arange(count) / _STEPS)
    left, right = (_rise(image, pupil, radii, angles) for angles in (np.pi - _SIDE, _SIDE))
    steps = np.arange(count)
    # A pupil is a little off the iris's centre at most.
    both = np.sqrt(left[:, None]) + np.sqrt(right)
    both[np.abs(steps[:, None] - steps) > _STEPS // 4] = 0
    if not both.any():
        raise Failure("no limbus found")
    return float(radii[list(np.unravel_index(both.argmax(), both.shape))].sum())


def _rise(image: Grey, pupil: Disc, radii: Floats, angles: Floats) -> Floats:
    """For each radius, the brightening that most rays in a sector agree on."""
    x, y = pupil.x + np.outer(np.cos(angles), radii), pupil.y + np.outer(np.sin(angles), radii)
    rays = cv2.remap(
        image, x.astype(np.float32), y.astype(np.float32), cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE
    )
    smooth = cv2.GaussianBlur(rays.astype(np.float32), (0, 0), sigmaX=2.5, sigmaY=1)
    return np.asarray(np.maximum(np.quantile(np.gradient(smooth, axis=1), 0.3, axis=0), 0))
