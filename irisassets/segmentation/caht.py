"""CAHT, the contrast-adjusted Hough transform (Rathgeb et al. 2013).

Contrast is stretched until only the wanted boundary has strong edges, and a Hough transform finds its circle.
"""

from collections.abc import Callable
from typing import cast

import cv2
import numpy as np

from irisassets.arrays import Array, Floats, Grey, Ints
from irisassets.errors import Failure
from irisassets.kernels import kernel
from irisassets.segmentation.boundaries import Ellipse
from irisassets.segmentation.hough import NO_CANDIDATE, Box, Candidate, Search
from irisassets.segmentation.segmenter import Segmentation, Segmenter, Sizes

PUPIL_BLACK, PUPIL_WHITE, LIMBUS_WHITE = 0.02, 0.04, 0.01  # shares of the image that a stretch saturates
LIMBUS_CAP = 128  # brighter than this is sclera or skin, whose edges do not matter
LIMBUS_EDGE = 7  # the least strength
LIMBUS_PULL = 0.4  # towards the pupil's centre
BROW_FADE = 60 / 255  # edges above the pupil are mostly lashes

# Edge chains to keep: least pixels, least extent, most width per height, most height per width.
PUPIL_CHAINS = (6, 1, 3, 3)
LIMBUS_CHAINS = (6, 6, 2, 10)

_GAUSSIAN = (np.exp(-(np.arange(-7, 8) ** 2) / 18) / (3 * np.sqrt(2 * np.pi))).astype(np.float32)
_EDGE_REACH = 10  # of the blur, the derivative and the thinning together


def find(image: Grey, sizes: Sizes) -> Segmentation:
    """Find the pupil, paint it out, then find the limbus around it."""
    pupil = _find_pupil(image)
    limbus = _find_limbus(_paint_out(image, pupil), pupil)
    inner, outer = (Ellipse.circle(circle.x, circle.y, circle.radius) for circle in (pupil, limbus))
    return Segmentation(inner, outer, image.shape)


SEGMENTER = Segmenter(find, version=3)


def _find_pupil(image: Grey) -> Candidate:
    height, width = image.shape
    blobs: Array = _stretch(image, int(PUPIL_BLACK * image.size), int(PUPIL_WHITE * image.size), 255)
    for _ in range(2):
        blobs = cv2.bitwise_not(cv2.boxFilter(blobs, -1, (3, 3), normalize=False))
    across = _longest_dark_run(blobs, width // 4) // 2
    down = _longest_dark_run(cast(Grey, cv2.transpose(blobs)), height // 4) // 2
    radii = range(max(min(across, down), 1), across + down + 1)
    # Most of the image is white by now, and has no edges.
    x, y, wide, high = cv2.boundingRect(~blobs)
    left, top = max(x - _EDGE_REACH, 0), max(y - _EDGE_REACH, 0)
    patch = blobs[top : y + high + _EDGE_REACH, left : x + wide + _EDGE_REACH]
    edges = _chains(_edges(patch, vertical=True, least=1), *PUPIL_CHAINS)
    edges[:, :2] += (left, top)
    if not len(edges):
        raise Failure("no pupil found")

    margin = int(1.5 * radii.start)
    centres = _bounds(edges) & Box(margin, margin, width - margin, height - margin)
    search = Search(edges, radii, centres, (width // 2, height // 2), height // 2, width + height, 0.0)
    return _winner(Search.coarse_to_fine, search, "pupil")


def _find_limbus(image: Grey, pupil: Candidate) -> Candidate:
    smallest = int(1.5 * pupil.radius)
    stretched = _stretch(image, int(np.pi * smallest**2), int(LIMBUS_WHITE * image.size), LIMBUS_CAP)
    edges = _chains(_edges(stretched, vertical=False, least=LIMBUS_EDGE), *LIMBUS_CHAINS)
    if not len(edges):
        raise Failure("no limbus found")

    centres = _bounds(edges) | Box.around(pupil.x, pupil.y, pupil.radius)
    low, high = sorted(int(0.4 * side) for side in image.shape)
    radii = range(smallest, min(max(min(8 * pupil.radius, centres.width // 2), low), high) + 1)
    rise = np.maximum(pupil.y - edges[:, 1], 0) / pupil.radius
    edges[:, 2] = 255 * np.maximum(1 - BROW_FADE * rise**2, 0)
    horizon = int(1.3 * pupil.radius)
    search = Search(
        edges[edges[:, 2] > 0], radii, centres, (pupil.x, pupil.y), pupil.radius, horizon, LIMBUS_PULL
    )
    return _winner(Search.near_to_far, search, "limbus")


def _winner(strategy: Callable[[Search], Candidate], search: Search, boundary: str) -> Candidate:
    if search.empty or (best := strategy(search)).score <= NO_CANDIDATE:
        raise Failure(f"no {boundary} found")
    return best


def _bounds(edges: Ints) -> Box:
    x, y = edges[:, 0], edges[:, 1]
    return Box(int(x.min()), int(y.min()), int(x.max()) + 1, int(y.max()) + 1)


@kernel
def _stretch(image: Grey, blacks: int, whites: int, cap: int) -> Grey:
    """Spread the levels linearly, so that so many pixels turn black and so many white."""
    counts = np.zeros(256, np.int32)
    for level in image.ravel():
        counts[level] += 1
    black, darker = 0, counts[0]
    while darker < blacks and black < 254:
        black += 1
        darker += counts[black]
    white, brighter = 255, counts[255]
    while brighter < whites and white > black + 1:
        white -= 1
        brighter += counts[white]
    stretched = np.empty_like(image)
    levels, out, gain = image.ravel(), stretched.ravel(), np.float32(255 / (white - black))
    start = np.float32(black - 0.001)  # keeps a whole result from being rounded down
    for pixel in range(len(levels)):
        out[pixel] = np.int32(
            min(max((np.float32(levels[pixel]) - start) * gain, np.float32(0)), np.float32(cap))
        )
    return stretched


@kernel
def _longest_dark_run(image: Grey, margin: int) -> int:
    longest = 0
    for y in range(margin, image.shape[0] - margin):
        run = 0
        for x in range(margin, image.shape[1] - margin):
            run = run + 1 if image[y, x] <= 127 else 0
            longest = max(longest, run)
    return longest


def _paint_out(image: Grey, pupil: Candidate) -> Grey:
    """Fill the pupil with the mean of the iris around it, fading back to the image at 1.5 radii."""
    painted = image.copy()
    _fade(painted, pupil.x, pupil.y, pupil.radius, int(1.5 * pupil.radius))
    return painted


@kernel
def _fade(image: Grey, centre_x: int, centre_y: int, inner: int, outer: int) -> None:
    left, top = max(centre_x - outer, 0), max(centre_y - outer, 0)
    patch = image[top : centre_y + outer + 1, left : centre_x + outer + 1]
    total = count = 0
    for y in range(patch.shape[0]):
        for x in range(patch.shape[1]):
            if inner**2 < (left + x - centre_x) ** 2 + (top + y - centre_y) ** 2 <= outer**2:
                total += patch[y, x]
                count += 1
    mean = total // max(count, 1)
    for y in range(patch.shape[0]):
        for x in range(patch.shape[1]):
            distance = np.sqrt((left + x - centre_x) ** 2 + (top + y - centre_y) ** 2)
            kept = min(max((distance - inner) / max(outer - inner, 1), 0.0), 1.0)
            patch[y, x] = int(mean + kept * (patch[y, x] - mean) + 0.5)


def _edges(image: Grey, vertical: bool, least: int) -> Grey:
    """Thin edges of at least that strength, to which the vertical derivative contributes or not."""
    blurred: Array = cv2.sepFilter2D(image, cv2.CV_32F, _GAUSSIAN, _GAUSSIAN, borderType=cv2.BORDER_REPLICATE)
    return _thin(*_gradient(blurred, vertical), least)


@kernel
def _gradient(image: Floats, vertical: bool) -> tuple[Floats, Grey]:
    """Sobel's strength, zero on the rim, and direction: 0 across, 1 down, 2 down right, 3 down left."""
    strength, sectors = np.zeros(image.shape, np.float32), np.zeros(image.shape, np.uint8)
    two, quarter, slope = np.float32(2), np.float32(0.25), np.float32(np.tan(np.pi / 8))
    for y in range(1, image.shape[0] - 1):
        upper, row, lower, out, sector = image[y - 1], image[y], image[y + 1], strength[y], sectors[y]
        for x in range(image.shape[1] - 2):
            dx = (upper[x + 2] - upper[x]) + (lower[x + 2] - lower[x]) + two * (row[x + 2] - row[x])
            dy = (lower[x] - upper[x]) + (lower[x + 2] - upper[x + 2]) + two * (lower[x + 1] - upper[x + 1])
            out[x + 1] = quarter * np.sqrt(dx * dx + np.float32(vertical) * dy * dy)
            across, down = abs(dy) <= slope * abs(dx), abs(dx) <= slope * abs(dy)
            sector[x + 1] = 0 if across else 1 if down else 2 if dx * dy > np.float32(0) else 3
    return strength, sectors


@kernel
def _thin(strength: Floats, sectors: Grey, least: int) -> Grey:
    """Round the strengths that no neighbour along the gradient exceeds."""
    edges = np.zeros(strength.shape, np.uint8)
    half, floor = np.float32(0.5), np.float32(least - 0.5)
    for y in range(1, strength.shape[0] - 1):
        upper, row, lower, sector, out = strength[y - 1], strength[y], strength[y + 1], sectors[y], edges[y]
        for x in range(strength.shape[1] - 2):
            here, way = row[x + 1], sector[x + 1]
            # No short circuits, so that the loop vectorises.
            ridge = (
                (way == 0) & (here >= row[x]) & (here >= row[x + 2])
                | (way == 1) & (here >= upper[x + 1]) & (here >= lower[x + 1])
                | (way == 2) & (here >= upper[x]) & (here >= lower[x + 2])
                | (way == 3) & (here >= upper[x + 2]) & (here >= lower[x])
            )
            out[x + 1] = np.int32(here + half) if ridge & (here >= floor) else 0
    return edges


def _chains(edges: Grey, pixels: int, extent: int, wide: int, tall: int) -> Ints:
    """The x, y and strength of the pixels whose 8-connected chain has the right size and shape.

    The rim of `edges` must be zero, and all of it is zero afterwards.
    """
    found = np.empty((cv2.countNonZero(edges), 3), np.int32)
    return found[: _follow_chains(edges, pixels, extent, wide, tall, found)]


@kernel
def _follow_chains(edges: Grey, pixels: int, extent: int, wide: int, tall: int, found: Ints) -> int:
    height, width = edges.shape
    kept = 0
    for seed_y in range(height):
        row = edges[seed_y]
        for seed_x in range(width):
            if not row[seed_x]:
                continue
            found[kept, 0], found[kept, 1], found[kept, 2] = seed_x, seed_y, edges[seed_y, seed_x]
            edges[seed_y, seed_x] = 0
            left, right, bottom = seed_x, seed_x, seed_y
            done, end = kept, kept + 1
            while done < end:
                x, y = found[done, 0], found[done, 1]
                left, right, bottom = min(left, x), max(right, x), max(bottom, y)
                for v in range(y - 1, y + 2):
                    for u in range(x - 1, x + 2):
                        if edges[v, u]:
                            found[end, 0], found[end, 1], found[end, 2] = u, v, edges[v, u]
                            edges[v, u] = 0
                            end += 1
                done += 1
            dx, dy = right - left, bottom - seed_y
            if end - kept >= pixels and min(dx, dy) >= extent and dx <= wide * dy and dy <= tall * dx:
                kept = end
    return kept
