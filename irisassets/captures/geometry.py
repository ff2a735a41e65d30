"""The measures that follow from the two boundaries alone."""

import math

import numpy as np

from irisassets.arrays import Shape
from irisassets.segmentation.boundaries import Boundary

RADII, HARMONICS = 64, 16  # circularity depends on both, and on taking the radii in pixels
SIDE_MARGIN, UPRIGHT_MARGIN = 0.6, 0.2  # what ISO/IEC 19794-6 asks for around the iris, in iris radii


def dilation(pupil: Boundary, limbus: Boundary) -> float:
    return 100 * pupil.radius / limbus.radius


def concentricity(pupil: Boundary, limbus: Boundary) -> float:
    return 100 * max(0, 1 - math.hypot(pupil.x - limbus.x, pupil.y - limbus.y) / limbus.radius)


def circularity(boundary: Boundary) -> float:
    """100 for a circle, less the power of the waves in its radius."""
    x, y = (boundary.points - (boundary.x, boundary.y)).T
    angles = np.linspace(0, 2 * np.pi, RADII, endpoint=False)
    radii = np.interp(angles, np.arctan2(y, x), np.hypot(x, y), period=2 * np.pi)
    waves = np.fft.rfft(radii)[1 : HARMONICS + 1]
    return max(0.0, 100 - float(np.sum(np.abs(waves) ** 2)) / RADII)


def margin(limbus: Boundary, shape: Shape) -> float:
    """The tightest of the four margins between the iris and the frame, in per cent of what it should be."""
    height, width = shape
    radius = limbus.radius
    side = min(limbus.x, width - 1 - limbus.x) - radius
    upright = min(limbus.y, height - 1 - limbus.y) - radius
    return 100 * float(np.clip(min(side / SIDE_MARGIN, upright / UPRIGHT_MARGIN) / radius, 0, 1))
