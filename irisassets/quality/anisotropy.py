"""How much an image's local entropy depends on direction (Gabarda and Cristóbal 2007)."""

import math

import cv2
import numpy as np

from irisassets.arrays import Floats, Grey, Ints
from irisassets.kernels import fast_kernel
from irisassets.quality.metric import Metric

RADIUS = 4
# Windows 30 degrees apart. Each is given by the (row, column) offsets of one half of it.
DIRECTIONS = np.array(
    [
        [(0, 1), (0, 2), (0, 3), (0, 4)],
        [(1, 1), (1, 2), (2, 3), (2, 4)],
        [(1, 1), (2, 1), (3, 2), (4, 2)],
        [(1, 0), (2, 0), (3, 0), (4, 0)],
        [(1, -1), (2, -1), (3, -2), (4, -2)],
        [(-1, 1), (-1, 2), (-2, 3), (-2, 4)],
    ]
)
ROWS_PER_PRODUCT = 16  # a factor is at least 2**-6, so that this many fit single precision


def _score(image: Grey) -> float:
    padded = cv2.copyMakeBorder(image, RADIUS, RADIUS, RADIUS, RADIUS, cv2.BORDER_REFLECT).astype(np.float32)
    entropies = np.array([_mean_entropy(padded, offsets) for offsets in DIRECTIONS])
    return float(np.std(entropies - entropies[0], ddof=1))  # exactly zero when they are all equal


def _mean_entropy(padded: Floats, offsets: Ints) -> float:
    """The Rényi entropy of order 3, as a share of its maximum of three bits, averaged over the pixels."""
    bits = -np.log(_concentrations(padded, offsets)).sum(dtype=float) / math.log(2) / 2
    return float(bits / 3 / math.prod(n - 2 * RADIUS for n in padded.shape))


@fast_kernel
def _concentrations(padded: Floats, offsets: Ints) -> Floats:
    """The sum of cubes of each pixel's normalised pseudo-Wigner power spectrum; 1 where that is all zero.

    Only the sum of their logarithms is needed, so runs of rows are multiplied and share one logarithm.
    """
    height, width = padded.shape[0] - 2 * RADIUS, padded.shape[1] - 2 * RADIUS
    products = np.ones((-(-height // ROWS_PER_PRODUCT), width), np.float32)
    flat, stride = padded.ravel(), padded.shape[1]
    o1, o2 = offsets[0, 0] * stride + offsets[0, 1], offsets[1, 0] * stride + offsets[1, 1]
    o3, o4 = offsets[2, 0] * stride + offsets[2, 1], offsets[3, 0] * stride + offsets[3, 1]
    two, root_two = np.float32(2), np.float32(math.sqrt(2))
    for i in range(height):
        at = (i + RADIUS) * stride + RADIUS
        centre, product = flat[at:], products[i // ROWS_PER_PRODUCT]
        on1, on2, on3, on4 = flat[at + o1 :], flat[at + o2 :], flat[at + o3 :], flat[at + o4 :]
        back1, back2, back3, back4 = flat[at - o1 :], flat[at - o2 :], flat[at - o3 :], flat[at - o4 :]
        for j in range(width):
            z0, z1, z2 = centre[j] * centre[j], on1[j] * back1[j], on2[j] * back2[j]
            z3, z4 = on3[j] * back3[j], on4[j] * back4[j]
            # The DFT of (z0, z1, z2, z3, z4, z3, z2, z1) has five distinct values, three of them twice.
            even, odd = z0 + z4 + two * z2, two * (z1 + z3)
            outer, inner = z0 - z4, root_two * (z1 - z3)
            w0, w1, w2, w3, w4 = even + odd, outer + inner, z0 + z4 - two * z2, outer - inner, even - odd
            p0, p1, p2, p3, p4 = w0 * w0, w1 * w1, w2 * w2, w3 * w3, w4 * w4
            total = p0 + p4 + two * (p1 + p2 + p3)
            cubes = p0 * p0 * p0 + p4 * p4 * p4 + two * (p1 * p1 * p1 + p2 * p2 * p2 + p3 * p3 * p3)
            concentration = cubes / (total * total * total)
            product[j] *= concentration if total > 0 else np.float32(1)
    return products


ANISOTROPY = Metric(_score, full_reference=False, smallest=RADIUS)
