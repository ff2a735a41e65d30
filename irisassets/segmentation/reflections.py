"""Painting over the highlights that the lamps leave on the cornea."""

from typing import cast

import cv2
import numpy as np

from irisassets.arrays import Floats, Grey, Ints, Mask
from irisassets.kernels import kernel

_COMPASS = ((0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1))


def spots(marked: Grey, smallest: int, largest: int) -> Grey:
    """Ones on the 8-connected components of `marked` that have this many pixels."""
    _, labels = cv2.connectedComponents(marked, connectivity=8, ltype=cv2.CV_32S)
    pixels = np.flatnonzero(marked != 0)
    owners = cast(Ints, labels).ravel()[pixels]
    areas = np.bincount(owners)[owners]
    kept = np.zeros(marked.shape, np.uint8)
    kept.ravel()[pixels[(smallest <= areas) & (areas <= largest)]] = 1
    return kept


# WAHET takes 12 ms an image with this, 16 with OpenCV's `inpaint` and 72 with scikit-image's biharmonic one.
def inpaint(image: Grey, holes: Mask) -> Grey:
    """Fill each hole pixel from the nearest intact pixel in each of eight directions.

    Weights fall with the square of the distance, so an edge that enters a hole carries on into it.
    """
    framed = np.pad(image, 1)
    pixels = np.flatnonzero(np.pad(holes, 1))
    steps = np.full(framed.shape, np.inf, np.float32)  # so that the frame has no weight
    steps[1:-1, 1:-1] = 0
    _inpaint(framed.ravel(), steps.ravel(), pixels, framed.shape[1])
    return np.ascontiguousarray(framed[1:-1, 1:-1])


@kernel
def _inpaint(image: Grey, steps: Floats, pixels: Ints, width: int) -> None:
    """Each direction is one sweep, in which a pixel takes over its neighbour's source, one step farther."""
    totals, weights = np.zeros(len(pixels), np.float32), np.zeros(len(pixels), np.float32)
    for down, right in _COMPASS:
        offset, squared_step = down * width + right, np.float32(down**2 + right**2)
        for turn in range(len(pixels)):
            index = np.uint64(turn if offset < 0 else len(pixels) - 1 - turn)
            pixel, neighbour = np.uint64(pixels[index]), np.uint64(pixels[index] + offset)
            image[pixel], steps[pixel] = image[neighbour], steps[neighbour] + np.float32(1)
            weight = np.float32(1) / (squared_step * steps[pixel] ** 2)
            totals[index] += weight * image[pixel]
            weights[index] += weight
    for turn, hole in enumerate(pixels):
        image[hole] = totals[turn] / weights[turn] + 0.5 if weights[turn] > 0 else 0
