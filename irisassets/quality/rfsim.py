"""Riesz-transform feature similarity (Zhang, Zhang and Mou 2010), taken near the edges of either image."""

import math
from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from irisassets.arrays import Array, Floats, Grey, Shape
from irisassets.errors import Failure
from irisassets.kernels import fast_kernel
from irisassets.quality.canny import edges
from irisassets.quality.fourier import FilterPair, spectrum_of
from irisassets.quality.metric import Metric

STABILISER = 1.2
WORKING_SIZE = 256  # larger images are shrunk by a whole factor to about this
REACH = np.ones((4, 4), np.uint8)  # of an edge pixel


@dataclass(frozen=True)
class _Features:
    maps: list[Floats]
    edges: Array


def _features(image: Grey) -> _Features:
    pixels = _shrink(image)
    pixels -= cv2.mean(pixels)[0]  # leaves a flat image exactly zero, with no edges of rounding noise
    spectrum = spectrum_of(pixels)
    (x, y), (xx, xy) = (pair(spectrum) for pair in _riesz_kernels(pixels.shape))
    # The kernels of xx and yy sum to -1, which saves a transform. Both images' yy has its sign flipped.
    return _Features([x, y, xx, xy, pixels + xx], edges(pixels))


def _score(reference: _Features, distorted: Grey) -> float:
    features = _features(distorted)
    mask = cv2.dilate(cv2.bitwise_or(reference.edges, features.edges), REACH).ravel()
    count = np.count_nonzero(mask)
    if count == 0:
        raise Failure("neither image has an edge")
    pairs = zip(reference.maps, features.maps, strict=True)
    return math.prod(1 - _dissimilarity(a.ravel(), b.ravel(), mask) / int(count) for a, b in pairs)


def _shrink(image: Grey) -> Array:
    factor = max(1, math.floor(min(image.shape) / WORKING_SIZE + 0.5))
    if factor == 1:
        return image.astype(np.float32)
    anchor = (factor - 1) // 2
    means = cv2.boxFilter(
        image, cv2.CV_32F, (factor, factor), anchor=(anchor, anchor), borderType=cv2.BORDER_CONSTANT
    )
    return means[::factor, ::factor].copy()


@lru_cache(maxsize=4)
def _riesz_kernels(shape: Shape) -> tuple[FilterPair, FilterPair]:
    v, u = np.meshgrid(*(np.fft.fftfreq(n) * n / (n - n % 2) for n in shape), indexing="ij")
    radius = np.hypot(u, v)
    radius[0, 0] = 1
    x, y = -1j * u / radius, -1j * v / radius
    return FilterPair.of(x, y), FilterPair.of(x * x, x * y)


@fast_kernel
def _dissimilarity(a: Floats, b: Floats, mask: Array) -> float:
    """The sum over the mask of one minus the similarity (2ab + c) / (a² + b² + c)."""
    total = np.float32(0)
    for i in range(len(mask)):
        difference = a[i] - b[i]
        total += (
            np.float32(mask[i])
            * difference
            * difference
            / (a[i] * a[i] + b[i] * b[i] + np.float32(STABILISER))
        )
    return float(total)


RFSIM = Metric(_score, prepare=_features, smallest=3)
