"""Painting over the highlights that the lamps leave on the cornea."""

import cv2
import numpy as np

from irisassets.arrays import Array, Floats, Grey, Ints, Mask
from irisassets.kernels import kernel

_NO_HALO = np.ones((1, 1), np.uint8)
_COMPASS = ((0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1))
# A pixel's source is one number: its grey level in the lowest byte, and above that the steps to it.
_STEP = 1 << 8
_NO_SOURCE = 1 << 30


# OpenCV's `connectedComponents` and `dilate` visit every pixel, and take twice as long.
def spots(marked: Grey, smallest: int, largest: int, halo: Array = _NO_HALO) -> Grey:
    """Ones on the 8-connected components of `marked` that have this many pixels, dilated by `halo`.

    Each row of `halo` must be one run of ones around its middle.
    """
    framed = _framed(marked).ravel() != 0
    runs = (framed[1:] != framed[:-1]).nonzero()[0].reshape(-1, 2) + 1  # where each starts and stops
    stride = marked.shape[1] + 2
    owners = np.arange(len(runs))
    _connect(runs, stride, owners)
    areas = np.bincount(owners, runs[:, 1] - runs[:, 0])[owners]
    kept = np.zeros(marked.shape, np.uint8)
    runs = runs.compress((smallest <= areas) & (areas <= largest), axis=0)
    _paint(runs, stride, halo.sum(axis=1, dtype=int) // 2, kept)
    return kept


def _framed(image: Array) -> Array:
    return cv2.copyMakeBorder(image, 1, 1, 1, 1, cv2.BORDER_CONSTANT)


@kernel
def _connect(runs: Ints, stride: int, owners: Ints) -> None:
    """Union-find. Each run starts as its own owner, and ends with the first run of its component."""
    first = 0
    for run in range(len(runs)):
        while runs[first, 1] + stride < runs[run, 0]:
            first += 1
        above, ours = first, run
        while runs[above, 0] + stride <= runs[run, 1]:
            theirs = above
            while owners[theirs] != theirs:
                owners[theirs] = owners[owners[theirs]]
                theirs = owners[theirs]
            owners[ours] = owners[theirs] = min(ours, theirs)
            above, ours = above + 1, owners[ours]
    for run in range(len(runs)):
        owners[run] = owners[owners[run]]


@kernel
def _paint(runs: Ints, stride: int, reaches: Ints, canvas: Grey) -> None:
    height, width = canvas.shape
    for run in range(len(runs)):
        top, left = runs[run, 0] // stride - 1 - len(reaches) // 2, runs[run, 0] % stride - 1
        right = left + runs[run, 1] - runs[run, 0]
        for y in range(max(top, 0), min(top + len(reaches), height)):
            for x in range(max(left - reaches[y - top], 0), min(right + reaches[y - top], width)):
                canvas[y, np.uint64(x)] = 1


# OpenCV's `inpaint` takes 4 ms an image longer, and scikit-image's biharmonic one 60.
def inpaint(image: Grey, holes: Mask) -> Grey:
    """Fill each hole pixel from the nearest intact pixel in each of eight directions.

    Weights fall with the square of the distance, so an edge that enters a hole carries on into it.
    """
    framed = _framed(image)
    pixels = np.flatnonzero(_framed(holes.view(np.uint8)).view(np.bool_))
    sources = framed.astype(np.int32)
    sources[0] = sources[-1] = sources[:, 0] = sources[:, -1] = _NO_SOURCE
    totals, weights = np.zeros((2, len(pixels)), np.float32)
    found = np.empty(len(pixels), np.int32)
    _sweep(sources.ravel(), framed.shape[1], pixels, found, totals, weights, framed.ravel())
    return framed[1:-1, 1:-1].copy()


@kernel
def _sweep(
    sources: Ints, width: int, pixels: Ints, found: Ints, totals: Floats, weights: Floats, image: Grey
) -> None:
    """Each direction is one sweep, in which a pixel takes over its neighbour's source, one step farther."""
    for down, right in _COMPASS:
        offset, squared_step = down * width + right, np.float32(down * down + right * right)
        for turn in range(len(pixels)):
            index = np.uint64(turn if offset < 0 else len(pixels) - 1 - turn)
            pixel = pixels[index]
            found[index] = sources[np.uint64(pixel)] = sources[np.uint64(pixel + offset)] + _STEP
        for hole in range(len(pixels)):
            steps, level = np.float32(np.int32(found[hole] >> 8)), np.float32(np.uint8(found[hole]))
            weight = np.float32(found[hole] < _NO_SOURCE) / (squared_step * (steps * steps))
            totals[hole] += weight * level
            weights[hole] += weight
    for hole in range(len(pixels)):
        image[pixels[hole]] = np.int32(totals[hole] / weights[hole] + 0.5) if weights[hole] > 0 else 0
