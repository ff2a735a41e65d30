"""How large pupils and irises are, from images alone: in one image, and for a whole sensor."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

import cv2
import numpy as np

from irisassets.arrays import Floats, Grey
from irisassets.errors import Failure
from irisassets.kernels import kernel
from irisassets.segmentation.discs import Disc, best_in_octave, centred, locate_pupil
from irisassets.segmentation.segmenter import Sizes

CLOSE_UP = 7 / 8  # of the frame's shorter side: the iris that is assumed where none is seen
PUPIL_RADII = (1 / 48, 1 / 3)  # of the frame's shorter side
RATIOS = (1.35, 5.5)  # of the iris's size to the pupil's
BELOW, ABOVE = 0.8, 1.3  # the margins around the sizes seen

# The shorter sides to which an image is reduced, the likeliest first. Each shows one octave of pupils.
REDUCED_SIDES = (40, 80, 25, 160, 320)
# What counts for an eye, where a rim whose gradients all point outwards has 1. Chosen on the training halves.
CONTRAST, LIMBUS, OCTAVE, EXPECTED = 0.5, 0.2, 0.075, 0.05
# Hardly an eye scores under the first, about one in fifty under the second, and hardly anything else the third.
DOUBTFUL, PLAIN, CERTAIN = 1.0, 1.15, 1.3
EXPECTED_EDGE = 2  # how many times stronger a limbus must be to win at a size that is not expected
FAINT_EDGE = 0.005  # the relative rise a step at which a limbus counts half
DARK = 10  # grey levels added before any ratio is taken, so that noise in black is no edge

_STEPS = 48  # samples along a ray for each doubling of the radius
_SIDE = np.radians(np.linspace(-15, 40, 24))  # beside the pupil and a little below, where lids are rare
_SIDES = np.array([np.pi - _SIDE, _SIDE])
_COS, _SIN = np.cos(_SIDES).reshape(-1, 1), np.sin(_SIDES).reshape(-1, 1)
_POSITIONS = np.arange(int(_STEPS * np.log2(RATIOS[1] / RATIOS[0])))
_GROWTH = 2 ** (_POSITIONS / _STEPS)
_OFF_CENTRE = _STEPS // 4  # positions by which the limbus's two sides may differ
_ALONG, _AROUND = cv2.getGaussianKernel(21, 2.5, cv2.CV_32F), cv2.getGaussianKernel(9, 1, cv2.CV_32F)

Ranges = Sequence[tuple[float, float]]  # of diameters


class Sighting(NamedTuple):
    """Roughly where an eye is, and the diameter of its iris."""

    score: float
    x: float
    y: float
    iris: float


def find_eye(image: Grey, expected: Ranges, enough: float = CERTAIN) -> Sighting:
    """The likeliest eye of any size. One with an `expected` iris that scores `enough` ends the search."""
    sightings: list[tuple[float, Sighting]] = []
    for side in REDUCED_SIDES:
        # The finest octave takes twice as long as all others together.
        needless = side == max(REDUCED_SIDES) and any(eye.score >= PLAIN for _, eye in sightings)
        if needless or side > min(image.shape):
            continue
        with suppress(Failure):
            eye = _sight(image, side, expected)
            as_expected = any(least <= eye.iris <= most for least, most in expected)
            sightings.append((eye.score + EXPECTED * as_expected, eye))
            if as_expected and eye.score >= enough:
                break
    if not sightings:
        raise Failure("no pupil found")
    return max(sightings)[1]


def _sight(image: Grey, side: int, expected: Ranges) -> Sighting:
    """The best pupil of one octave, and the limbus around it."""
    pupil, shades = best_in_octave(image, min(image.shape) / side)
    pupil = centred(image, pupil, shades)
    iris, edge = _limbus(image, pupil, expected)
    rim = pupil.score - (1 - shades.inside / 255)
    # A dark iris is a dark disc too, but unlike a pupil it has a darker core.
    contrast = (shades.around - shades.inside - (shades.inside - shades.darkest)) / (shades.around + DARK)
    clarity = edge / (edge + FAINT_EDGE * (shades.around + DARK))
    # The smaller the discs, the more chances a knot of lashes has to look like one.
    octaves = np.log2(side / REDUCED_SIDES[0])
    return Sighting(rim + CONTRAST * contrast + LIMBUS * clarity - OCTAVE * octaves, pupil.x, pupil.y, iris)


def estimate_sizes(images: Iterable[Grey]) -> Sizes:
    """Generous ranges around the diameters of most of these eyes. Images that show no eye are ignored."""
    eyes, sides = [], []
    for image in images:
        sides.append(min(image.shape))
        with suppress(Failure):
            eyes.append(_measure(image))
    if not eyes:
        iris = CLOSE_UP * float(np.median(sides or [240]))
        eyes = [(iris / 3, iris)]
    (small_pupil, small_iris), (large_pupil, large_iris) = np.quantile(eyes, [0.3, 0.7], axis=0)
    least, most = BELOW * small_iris, ABOVE * large_iris
    # Pupils widen and narrow far beyond what a sample shows.
    pupils = min(BELOW * small_pupil, 0.3 * least), max(ABOVE * large_pupil, 0.57 * most)
    return Sizes(
        (max(round(pupils[0]), 1), max(round(pupils[1]), 2)), (max(round(least), 2), max(round(most), 3))
    )


def _measure(image: Grey) -> tuple[float, float]:
    """The diameters of pupil and iris."""
    side = min(image.shape)
    pupil = locate_pupil(image, PUPIL_RADII[0] * side, PUPIL_RADII[1] * side)
    return 2 * pupil.radius, _limbus(image, pupil)[0]


def _limbus(image: Grey, pupil: Disc, expected: Ranges = ()) -> tuple[float, float]:
    """The diameter at which the image brightens most on both sides of the pupil, and the fainter rise."""
    radii = pupil.radius * RATIOS[0] * _GROWTH
    left, right = _rises(image, pupil, radii)
    on_left, on_right = _best_pair(left, right, radii, np.array(expected, np.float64).reshape(-1, 2))
    if on_left < 0:
        raise Failure("no limbus found")
    return float(radii[on_left] + radii[on_right]), float(min(left[on_left], right[on_right]))


@kernel
def _best_pair(left: Floats, right: Floats, radii: Floats, expected: Floats) -> tuple[int, int]:
    """The position on each side, or -1 if nothing rises."""
    best, pair = np.float32(0), (-1, -1)
    for on_left in range(len(radii)):
        for on_right in range(max(on_left - _OFF_CENTRE, 0), min(on_left + _OFF_CENTRE + 1, len(radii))):
            # Where one side of the limbus is invisible, a faint pair of edges elsewhere would win.
            diameter, preference = radii[on_left] + radii[on_right], np.float32(1)
            for each in range(len(expected)):
                if expected[each, 0] <= diameter <= expected[each, 1]:
                    preference = np.float32(np.sqrt(EXPECTED_EDGE))
            both = (np.sqrt(left[on_left]) + np.sqrt(right[on_right])) * preference
            if both > best:
                best, pair = both, (on_left, on_right)
    return pair


def _rises(image: Grey, pupil: Disc, radii: Floats) -> Floats:
    """For each side and radius, the brightening that most rays in a sector agree on."""
    x, y = (pupil.x + _COS * radii).astype(np.float32), (pupil.y + _SIN * radii).astype(np.float32)
    rays = cv2.remap(image, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE).astype(np.float32)
    sides = rays.reshape(2, len(_SIDE), -1)
    smooth = np.array([cv2.sepFilter2D(side, -1, _ALONG, _AROUND).T for side in sides])
    # `np.gradient`, and the 0.3 quantile of 24 by `np.quantile`, would take longer than all the rest.
    rises = np.empty(smooth.shape, np.float32)
    rises[:, 1:-1] = (smooth[:, 2:] - smooth[:, :-2]) / 2
    rises[:, 0], rises[:, -1] = smooth[:, 1] - smooth[:, 0], smooth[:, -1] - smooth[:, -2]
    rises.sort()
    return np.asarray(np.maximum(0.1 * rises[..., 6] + 0.9 * rises[..., 7], 0))
