"""Painting over the highlights that the lamps leave on the cornea."""

import cv2
import numpy as np

from irisassets.arrays import Grey, Ints, Mask
from irisassets.kernels import kernel

_COMPASS = ((0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1))


def spots(marked: Grey, smallest: int, largest: int) -> Grey:
    """Ones on the 8-connected components of `marked` that have this many pixels."""
    _, labels = cv2.connectedComponents(marked, connectivity=8, ltype=cv2.CV_32S)
    pixels = np.flatnonzero(marked != 0)
    owners = labels.ravel()[pixels]
    areas = np.bincount(owners)[owners]
    kept = np.zeros(marked.shape, np.uint8)
    kept.ravel()[pixels[(smallest <= areas) & (areas <= largest)]] = 1
    return kept


def inpaint(image: Grey, holes: Mask) -> Grey:
    """Fill each hole pixel from the nearest intact pixel in each of eight directions.

    Weights fall with the square of the distance, so an edge that enters a hole carries on into it.
    """
    return _inpaint(np.array(image, order="C"), np.ascontiguousarray(holes), np.flatnonzero(holes))


@kernel
def _inpaint(image: Grey, holes: Mask, pixels: Ints) -> Grey:
    height, width = image.shape
    for pixel in pixels:
        row, column = divmod(pixel, width)
        total = weights = 0.0
        for down, right in _COMPASS:
            y, x = row + down, column + right
            while 0 <= y < height and 0 <= x < width:
                if not holes[y, x]:
                    weight = 1 / ((y - row) ** 2 + (x - column) ** 2)
                    total += weight * image[y, x]
                    weights += weight
                    break
                y, x = y + down, x + right
        if weights > 0:
            image[row, column] = int(total / weights + 0.5)
    return image
