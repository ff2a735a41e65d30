"""What BRISQUE and NIQE share: normalised luminance, and generalised Gaussians fitted to it."""

import math
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from irisassets.arrays import Array, Floats, Grey, Shape
from irisassets.kernels import fast_kernel
from irisassets.quality.halving import halve

RADIUS = 3
WINDOW = cv2.getGaussianKernel(2 * RADIUS + 1, 7 / 6).ravel()
BICUBIC = np.array([-3, -9, 29, 111, 111, 29, -9, -3], np.float32) / 256
FLAT = 1e-9  # a pixel this near its local mean is equal to it; the sign of rounding noise must not count
MID_GREY = 128  # taken off the pixels, which makes the halving exact in single precision
SHAPES = np.arange(200, 10_001) / 1000  # the values that a fitted shape can take
NEIGHBOURS = ((0, -1), (-1, 0), (-1, -1), (1, -1))
RUN = 2048  # values summed in single precision before the sum is carried over


@dataclass(frozen=True)
class Fit:
    """Asymmetric generalised Gaussians, with NaN for a side that has no values.

    Each array is (2 scales, blocks, 5): the normalised luminance, then its products with four neighbours.
    """

    shape: Floats
    mean: Floats
    left_variance: Floats
    right_variance: Floats
    left_scale: Floats
    right_scale: Floats
    mean_square: Floats
    symmetric_shape: Floats  # if both sides are made to be alike


def fit_scene(image: Grey, border: int, block: Shape) -> Fit:
    """Fit each block of the image, and of the image at half its size. `border` is one of OpenCV's."""
    full = np.subtract(image, MID_GREY, dtype=np.float32)
    scales = (full, block), (halve(full, BICUBIC, "symmetric"), (-(-block[0] // 2), -(-block[1] // 2)))
    return _fit(np.array([_block_moments(_normalise(pixels, border), *size) for pixels, size in scales]))


def _normalise(pixels: Floats, border: int) -> Floats:
    return _normalise_inside(
        cv2.copyMakeBorder(pixels, RADIUS, RADIUS, RADIUS, RADIUS, border, value=-MID_GREY)
    )


@fast_kernel
def _normalise_inside(padded: Array) -> Floats:
    """(pixel - local mean) / (local deviation + 1). The moments need double precision in flat areas."""
    height, width = padded.shape[0] - 2 * RADIUS, padded.shape[1] - 2 * RADIUS
    normalised = np.empty((height, width), np.float32)
    means, squares = np.empty(padded.shape[1]), np.empty(padded.shape[1])
    for i in range(height):
        for j in range(padded.shape[1]):
            mean = square = 0.0
            for k in range(len(WINDOW)):
                weighted = WINDOW[k] * padded[i + k, j]
                mean += weighted
                square += weighted * padded[i + k, j]
            means[j], squares[j] = mean, square
        for j in range(width):
            mean = square = 0.0
            for k in range(len(WINDOW)):
                mean += WINDOW[k] * means[j + k]
                square += WINDOW[k] * squares[j + k]
            excess = np.float32(padded[i + RADIUS, j + RADIUS] - mean)
            deviation = np.sqrt(abs(np.float32(square - mean * mean)))
            excess = np.float32(0) if abs(excess) < np.float32(FLAT) else excess
            normalised[i, j] = excess / (deviation + np.float32(1))
    return normalised


@fast_kernel
def _block_moments(normalised: Floats, height: int, width: int) -> Floats:
    """The means that `_add_sums` lists, for each block's values and its four products, which wrap around."""
    down, across = normalised.shape[0] // height, normalised.shape[1] // width
    sums = np.zeros((down * across, 1 + len(NEIGHBOURS), 5))
    # Both copies of a block are flat, with a column in front, so that a neighbour is a fixed step away.
    # That column is zero in `values`, and so adds to no sum.
    stride = width + 1
    values, wrapped = np.zeros(height * stride, np.float32), np.zeros((height + 2) * stride + 1, np.float32)
    ones = np.ones(RUN, np.float32)
    for block in range(down * across):
        top, left = block // across * height, block % across * width
        for i in range(height + 2):
            row, into = normalised[top + (i - 1) % height, left:], wrapped[i * stride + 2 :]
            wrapped[i * stride + 1] = row[width - 1]
            for j in range(width):
                into[j] = row[j]
        for i in range(height):
            row, into = normalised[top + i, left:], values[i * stride + 1 :]
            for j in range(width):
                into[j] = row[j]
        for start in range(0, len(values), RUN):
            run = values[start : start + RUN]
            _add_sums(run, ones, sums[block, 0])
            for k, (dy, dx) in enumerate(NEIGHBOURS):
                _add_sums(run, wrapped[start + (1 + dy) * stride + 1 + dx :], sums[block, k + 1])
    return sums / (height * width)


@fast_kernel
def _add_sums(a: Floats, b: Floats, sums: Floats) -> None:
    """Of the products: the counts of negative and positive ones, their squares, and all magnitudes."""
    zero, one = np.float32(0), np.float32(1)
    negatives = positives = left = right = magnitude = zero
    for i in range(len(a)):
        product = a[i] * b[i]
        below, above = product if product < zero else zero, product if product > zero else zero
        negatives += one if product < zero else zero
        positives += one if product > zero else zero
        left += below * below
        right += above * above
        magnitude += above - below
    for k, value in enumerate((negatives, positives, left, right, magnitude)):
        sums[k] += value


def _fit(moments: Floats) -> Fit:
    """Match moments, to the nearest of SHAPES."""
    negatives, positives, left, right, magnitude = np.moveaxis(moments, -1, 0)
    table = _shape_table()
    with np.errstate(divide="ignore", invalid="ignore"):
        left_variance, right_variance = left / negatives, right / positives
        skew = np.sqrt(left_variance / right_variance)
        ratio = magnitude**2 / (left + right)
        nearest = _nearest(table.ratio_steps, ratio * (skew**3 + 1) * (skew + 1) / (skew**2 + 1) ** 2)
    left_scale, right_scale = np.sqrt([left_variance, right_variance]) * table.scale[nearest]
    return Fit(
        shape=SHAPES[nearest],
        mean=(right_scale - left_scale) * table.mean[nearest],
        left_variance=left_variance,
        right_variance=right_variance,
        left_scale=left_scale,
        right_scale=right_scale,
        mean_square=left + right,
        symmetric_shape=SHAPES[_nearest(table.inverse_ratio_steps, ratio)],
    )


def _nearest(steps: Floats, ratio: Floats) -> Array:
    return np.where(np.isnan(ratio), 0, steps.searchsorted(ratio))


@dataclass(frozen=True)
class _ShapeTable:
    ratio_steps: Floats  # the values of E[|z|]² / E[z²] at which the next shape becomes the nearest
    inverse_ratio_steps: Floats  # the same, when nearness is judged on the inverse of that ratio
    scale: Floats  # per unit of deviation
    mean: Floats  # per unit of difference between the two scales


@cache
def _shape_table() -> _ShapeTable:
    gamma1, gamma2, gamma3 = (np.array([math.gamma(x) for x in k / SHAPES]) for k in (1, 2, 3))
    ratio = gamma2**2 / (gamma1 * gamma3)
    return _ShapeTable(
        ratio_steps=(ratio[:-1] + ratio[1:]) / 2,
        inverse_ratio_steps=2 / (1 / ratio[:-1] + 1 / ratio[1:]),
        scale=np.sqrt(gamma1 / gamma3),
        mean=gamma2 / gamma1,
    )
