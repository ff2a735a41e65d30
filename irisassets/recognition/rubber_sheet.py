"""The ring between two boundaries as a rectangle of fixed size (Daugman 2004), with its contrast enhanced."""

import numpy as np

from irisassets.arrays import Grey, Points
from irisassets.errors import InputError
from irisassets.kernels import kernel
from irisassets.segmentation.boundaries import VERTICES, Boundary

ROWS, COLUMNS = 64, VERTICES
# USIT takes an eighth of the image's width: this for the papers' databases, but another code in another frame.
TILE_WIDTH = 40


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
    return _equalise(texture, TILE_WIDTH)


@kernel
def _sample(padded: Grey, inner: Points, outer: Points) -> tuple[Grey, bool]:
    """Bilinear samples of an image with a rim of zeros, and whether those clear of the rim differ at all."""
    height, width = padded.shape[0] - 2, padded.shape[1] - 2
    pixels, below = padded.ravel(), padded.ravel()[width + 2 :]
    (inner_x, inner_y), (span_x, span_y) = inner.T.copy(), (outer - inner).T.copy()
    across, down = np.empty(COLUMNS), np.empty(COLUMNS)
    places, clear = np.empty(COLUMNS, np.uint32), np.empty(COLUMNS, np.bool_)
    corners = np.empty((4, COLUMNS), np.uint8)
    texture = np.empty((ROWS, COLUMNS), np.uint8)
    darkest, brightest = 255, 0
    for row in range(ROWS):
        # Three loops, because only the middle one cannot be vectorised.
        for i in range(COLUMNS):
            x, y = 1 + inner_x[i] + row / ROWS * span_x[i], 1 + inner_y[i] + row / ROWS * span_y[i]
            clear[i] = (x >= 1) & (x <= width) & (y >= 1) & (y <= height)
            inside = (x > 0) & (x < width + 1) & (y > 0) & (y < height + 1)
            x, y = (x, y) if inside else (0.0, 0.0)  # a corner of the rim
            across[i], down[i] = x - np.floor(x), y - np.floor(y)
            places[i] = np.int32(np.floor(y) * (width + 2) + np.floor(x))
        for i in range(COLUMNS):
            left, right = places[i], np.uint32(places[i] + 1)
            corners[0, i], corners[1, i] = pixels[left], pixels[right]
            corners[2, i], corners[3, i] = below[left], below[right]
        for i in range(COLUMNS):
            upper = (1 - across[i]) * corners[0, i] + across[i] * corners[1, i]
            lower = (1 - across[i]) * corners[2, i] + across[i] * corners[3, i]
            level = int(np.int32((1 - down[i]) * upper + down[i] * lower + 0.5))  # 32 bits vectorise
            texture[row, i] = level
            darkest, brightest = min(darkest, level if clear[i] else 255), max(brightest, level * clear[i])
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
