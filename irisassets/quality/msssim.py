"""Multi-scale structural similarity (Wang, Simoncelli and Bovik 2003), in the form of MeTriX MuX.

scikit-image's `structural_similarity` takes 14 ms a pair for one scale, where all five take 4 here.
"""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from irisassets.arrays import Array, Floats, Grey
from irisassets.errors import Failure
from irisassets.kernels import fast_kernel
from irisassets.quality.halving import LOW_PASS, halve
from irisassets.quality.metric import Metric

WEIGHTS = (0.0448, 0.2856, 0.3001, 0.2363, 0.1333)  # from the finest scale to the coarsest
C1, C2 = 6.5025, 58.5225
RADIUS = 5
WINDOW = cv2.getGaussianKernel(2 * RADIUS + 1, 1.5, cv2.CV_32F)
MID_GREY = 128  # taken off the pixels, so that single precision loses less in E[x²] - E[x]²


@dataclass(frozen=True)
class _Scale:
    pixels: Floats
    mean: Floats
    mean_square: Floats


def _pyramid(image: Grey) -> list[_Scale]:
    levels: list[Floats] = [np.subtract(image, MID_GREY, dtype=np.float32)]
    for _ in WEIGHTS[1:]:
        levels.append(halve(levels[-1], LOW_PASS / LOW_PASS.sum(), "symmetric"))
    return [_Scale(pixels, _local_mean(pixels), _local_mean(pixels * pixels)) for pixels in levels]


def _score(reference: list[_Scale], distorted: Grey) -> float:
    pyramid = _pyramid(distorted)
    score: float = _luminance(reference[-1], pyramid[-1]) ** WEIGHTS[-1]
    for x, y, weight in zip(reference, pyramid, WEIGHTS, strict=True):
        mean_product = _local_mean(x.pixels * y.pixels)
        contrast, structure = _contrast_and_structure(
            x.mean, x.mean_square, y.mean, y.mean_square, mean_product
        )
        if structure < 0:
            raise Failure("the images are negatively correlated")
        score *= (contrast * structure) ** weight
    return min(score, 1.0)


def _local_mean(pixels: Floats) -> Array:
    return cv2.sepFilter2D(pixels, -1, WINDOW, WINDOW)


def _luminance(x: _Scale, y: _Scale) -> float:
    a, b = (scale.mean[RADIUS:-RADIUS, RADIUS:-RADIUS] + MID_GREY for scale in (x, y))
    return float(np.mean((2 * a * b + C1) / (a * a + b * b + C1)))


@fast_kernel
def _contrast_and_structure(x: Floats, xx: Floats, y: Floats, yy: Floats, xy: Floats) -> tuple[float, float]:
    """The two terms, each averaged over the windows that lie inside the image, from five local means."""
    height, width = x.shape[0] - 2 * RADIUS, x.shape[1] - 2 * RADIUS
    zero = np.float32(0)
    contrast = structure = 0.0
    for i in range(RADIUS, RADIUS + height):
        row_contrast = row_structure = zero
        for column in range(width):
            j = column + RADIUS
            variance_x = xx[i, j] - x[i, j] * x[i, j]
            variance_y = yy[i, j] - y[i, j] * y[i, j]
            covariance, variances = xy[i, j] - x[i, j] * y[i, j], variance_x + variance_y
            spread = math.sqrt(max(variance_x, zero) * max(variance_y, zero))
            # Both terms are near 1, so each is summed less 1, which rounds away far less.
            row_contrast += (spread + spread - variances) / (variances + np.float32(C2))
            row_structure += (covariance - spread) / (spread + np.float32(C2 / 2))
        contrast += float(row_contrast)
        structure += float(row_structure)
    return 1 + contrast / (height * width), 1 + structure / (height * width)


MSSSIM = Metric(_score, prepare=_pyramid, smallest=161)
