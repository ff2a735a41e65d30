"""The edge detector inside RFSIM: Canny's, as MATLAB has it. OpenCV's and scikit-image's find other edges.

With scikit-image's `canny`, RFSIM moves by up to 0.003 and takes 25 ms a pair instead of 11.
"""

import math

import cv2
import numpy as np

from irisassets.arrays import Array, Floats
from irisassets.kernels import kernel

SIGMA, TAPS = 3.6, 31
LOW, HIGH = 0.08, 0.13  # shares of the image's steepest gradient
STRONG = 2

GAUSSIAN = cv2.getGaussianKernel(TAPS, SIGMA).ravel()
DERIVATIVE = 2 * np.gradient(GAUSSIAN) / np.abs(np.gradient(GAUSSIAN)).sum()


def edges(image: Floats) -> Array:
    """One on edges and zero elsewhere, as bytes."""
    dx = cv2.sepFilter2D(image, -1, DERIVATIVE, GAUSSIAN, borderType=cv2.BORDER_REPLICATE)
    dy = cv2.sepFilter2D(image, -1, GAUSSIAN, DERIVATIVE, borderType=cv2.BORDER_REPLICATE)
    magnitude = _magnitude(dx, dy)
    steepest = magnitude.max()
    return _follow(_ridges(dx, dy, magnitude, LOW * steepest, HIGH * steepest))


@kernel
def _magnitude(dx: Array, dy: Array) -> Array:
    magnitude = np.empty(dx.shape, np.float32)
    for i in range(dx.shape[0]):
        for j in range(dx.shape[1]):
            magnitude[i, j] = math.sqrt(dx[i, j] * dx[i, j] + dy[i, j] * dy[i, j])
    return magnitude


@kernel
def _ridges(dx: Array, dy: Array, magnitude: Array, low: float, high: float) -> Array:
    """1 where the magnitude peaks along the gradient, STRONG if above `high`. The outermost pixels stay 0."""
    ridges = np.zeros(dx.shape, np.uint8)
    for i in range(1, dx.shape[0] - 1):
        above, here, below = magnitude[i - 1], magnitude[i], magnitude[i + 1]
        for j in range(dx.shape[1] - 2):
            # Every neighbour is read before one is chosen, so that the loop has no branch and vectorises.
            north_west, north, north_east = above[j], above[j + 1], above[j + 2]
            west, centre, east = here[j], here[j + 1], here[j + 2]
            south_west, south, south_east = below[j], below[j + 1], below[j + 2]
            x, y = dx[i, j + 1], dy[i, j + 1]
            level, falling = abs(x) > abs(y), (x > 0) == (y > 0)
            lean = min(abs(x), abs(y)) / max(abs(x), abs(y))
            straight_on, straight_back = (east, west) if level else (south, north)
            rising_on, rising_back = (north_east, south_west) if level else (south_west, north_east)
            aslant_on, aslant_back = (south_east, north_west) if falling else (rising_on, rising_back)
            on = straight_on + lean * (aslant_on - straight_on)
            back = straight_back + lean * (aslant_back - straight_back)
            peak = (centre > low) & (centre >= on) & (centre >= back)
            ridges[i, j + 1] = np.uint8(peak) + np.uint8(peak & (centre > high))
    return ridges


# With scikit-image's `label`, RFSIM takes a quarter longer.
@kernel
def _follow(ridges: Array) -> Array:
    """The ridges that are connected to a strong one."""
    found = np.zeros(ridges.shape, np.uint8)
    pending = np.empty((ridges.size, 2), np.int32)
    for row in range(ridges.shape[0]):
        for column in range(ridges.shape[1]):
            if ridges[row, column] != STRONG or found[row, column]:
                continue
            found[row, column] = 1
            pending[0, 0], pending[0, 1], count = row, column, 1
            while count:
                count -= 1
                y, x = pending[count, 0], pending[count, 1]
                for i in range(y - 1, y + 2):
                    for j in range(x - 1, x + 2):
                        if ridges[i, j] > 0 and not found[i, j]:
                            found[i, j] = 1
                            pending[count, 0], pending[count, 1] = i, j
                            count += 1
    return found
