"""The ring between two boundaries as a rectangle of fixed size (Daugman 2004), with its contrast enhanced."""

import numpy as np

from irisassets.arrays import Grey, Points
from irisassets.errors import InputError
from irisassets.kernels import kernel
from irisassets.segmentation.boundaries import VERTICES, Boundary

ROWS, COLUMNS = 64, VERTICES
TILES_PER_IMAGE_WIDTH = 8


def unwrap(image: Grey, pupil: Boundary, limbus: Boundary) -> Grey:
    """The enhanced 64 x 512 texture: row 0 lies on the pupil, and columns run clockwise from three o'clock.

    Where the ring shows a single grey level the texture is flat, even if part of it lies outside the image:
    the outline of the image's border is no feature of an eye.
    """
    if image.ndim != 2 or image.dtype != np.uint8:
        raise InputError(
            f"An eye image is a two-dimensional uint8 array, not {image.dtype} of shape {image.shape}. "
            "Convert it to 8-bit grey."
        )
    texture, varies = _sample(np.pad(image, 1), pupil.points, limbus.points)
    if not varies:
        return np.zeros_like(texture)
    return _equalise(texture, max(image.shape[1] // TILES_PER_IMAGE_WIDTH, 1))


@kernel
def _sample(padded: Grey, inner: Points, outer: Points) -> tuple[Grey, bool]:
    """Bilinear samples of an image with a rim of zeros, and whether those clear of the rim differ at all."""
    height, width = padded.shape[0] - 2, padded.shape[1] - 2
    texture = np.zeros((ROWS, COLUMNS), np.uint8)
    darkest, brightest = 255, 0
    for row in range(ROWS):
        t = row / ROWS
        for column in range(COLUMNS):
            x = 1 + inner[column, 0] + t * (outer[column, 0] - inner[column, 0])
            y = 1 + inner[column, 1] + t * (outer[column, 1] - inner[column, 1])
            if not (0 < x < width + 1 and 0 < y < height + 1):
                continue
            left, top = np.uint32(x), np.uint32(y)  # unsigned, so indexing need not allow for negatives
            across, down = x - left, y - top
            upper = (1 - across) * padded[top, left] + across * padded[top, left + 1]
            lower = (1 - across) * padded[top + 1, left] + across * padded[top + 1, left + 1]
            level = int((1 - down) * upper + down * lower + 0.5)
            texture[row, column] = level
            if 1 <= x <= width and 1 <= y <= height:
                darkest, brightest = min(darkest, level), max(brightest, level)
    return texture, darkest < brightest


@kernel
def _equalise(texture: Grey, tile_width: int) -> Grey:
    """Equalise the histogram of each full-height tile, unclipped, and blend between the tiles' centres."""
    tiles = -(-COLUMNS // tile_width)
    levels = np.zeros((tiles, 256))
    for tile in range(tiles):
        start, stop = tile * tile_width, min((tile + 1) * tile_width, COLUMNS)
        for row in range(ROWS):
            for column in range(start, stop):
                levels[tile, texture[row, column]] += 1
        at_most = 0.0
        for level in range(256):
            at_most += levels[tile, level]
            levels[tile, level] = int(255 * at_most / (ROWS * (stop - start)) + 0.5)

    enhanced = np.empty((ROWS, COLUMNS), np.uint8)
    for column in range(COLUMNS):
        left = max(column - tile_width // 2, 0) // tile_width
        right = min(left + 1, tiles - 1)
        anchor = left * tile_width + tile_width // 2
        span = min(anchor + tile_width, COLUMNS) - anchor
        share = max(column - anchor, 0) / max(span, 1)
        for row in range(ROWS):
            level = texture[row, column]
            blend = levels[left, level] + share * (levels[right, level] - levels[left, level])
            enhanced[row, column] = int(blend + 0.5)
    return enhanced
