"""The visual signal-to-noise ratio (Chandler and Hemami 2007), in the form of MeTriX MuX."""

import math
from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from irisassets.arrays import Array, Floats, Grey, Ints, Shape
from irisassets.errors import Failure
from irisassets.quality.halving import HIGH_PASS, LOW_PASS, halve_and_transpose
from irisassets.quality.metric import Metric, Reading

GAIN, GAMMA = 0.02874, 2.2  # of the display
LUMINANCE = (GAIN * np.arange(256)) ** GAMMA
LEVELS = np.arange(1, 6)
FREQUENCIES = 96 * 19.1 * math.tan(math.radians(1)) / 2**LEVELS  # cycles per degree: 96 dpi, 19.1 inches away
ALPHA = 0.04  # the weight of the error's contrast, against that of its departure from global precedence


@dataclass(frozen=True)
class _Reference:
    pixels: Grey
    grey: int  # the mean, rounded
    luminance: float
    contrast: float
    zeta: float  # turns a deviation of pixel values into a contrast
    band_contrasts: Floats


def _prepare(image: Grey) -> _Reference:
    if image.min() == image.max():
        raise Failure("the reference is flat")
    padded = _pad(image)
    grey = float(padded.mean())
    luminance, deviation = _luminance_moments(padded)
    zeta = luminance * (GAIN * grey) ** (1 - GAMMA) / (GAIN * GAMMA)
    bands = _band_deviations(padded, grey) / zeta
    return _Reference(image, math.floor(grey + 0.5), luminance, deviation / luminance, zeta, bands)


def _score(reference: _Reference, distorted: Grey) -> float | Reading:
    error = _pad(cv2.addWeighted(distorted, 1, reference.pixels, -1, reference.grey))
    luminance, deviation = _luminance_moments(error)
    contrast = deviation / reference.luminance
    if contrast <= math.hypot(*_preferred_contrasts(reference, visibility=0)):
        shift = abs(luminance / reference.luminance - 1)
        return Reading(math.inf if shift < 0.01 else 20 / shift - 20 * math.log10(1.5), saturated=True)
    actual = _band_deviations(error, reference.grey) / reference.zeta
    departure = math.dist(_preferred_contrasts_totalling(reference, contrast), actual)
    return 20 * math.log10(reference.contrast / (ALPHA * contrast + (1 - ALPHA) * departure / math.sqrt(2)))


def _preferred_contrasts(reference: _Reference, visibility: float) -> Array:
    """The least annoying spread of an error over the bands. At visibility 0 it is just detectable."""
    b0, b1, b2 = 59.8 * (1 - visibility), -0.1258 + 1.1258 * visibility, -0.1087 - 0.8913 * visibility
    return np.asarray(reference.band_contrasts / (b0 * FREQUENCIES ** (b2 * np.log(FREQUENCIES) + b1)))


def _preferred_contrasts_totalling(reference: _Reference, contrast: float) -> Array:
    low, high = 0.0, 1.0
    for _ in range(np.finfo(float).nmant):  # one more halving would reach visibility 1, and divide by zero
        middle = (low + high) / 2
        contrasts = _preferred_contrasts(reference, middle)
        total = math.hypot(*contrasts)
        if abs(total - contrast) < 0.01 * contrast:  # this loose stop is part of the definition
            break
        low, high = (middle, high) if total < contrast else (low, middle)
    return contrasts


def _luminance_moments(image: Array) -> tuple[float, float]:
    shares = cv2.calcHist([image], [0], None, [256], [0, 256]).ravel().astype(float) / image.size
    mean = float(shares @ LUMINANCE)
    return mean, math.sqrt(shares @ (LUMINANCE - mean) ** 2)


def _band_deviations(image: Grey, grey: float) -> Array:
    """For each level of the 9/7 wavelet transform, the pooled deviation of its details, in pixel values."""
    coarse: Floats = np.subtract(image, grey, dtype=np.float32)
    variances = []
    for _ in LEVELS:
        coarse, *details = (quarter for half in _split(coarse) for quarter in _split(half))
        variances.append(sum(cv2.meanStdDev(detail)[1].item() ** 2 for detail in details))
    return np.asarray(np.sqrt(variances) / 2**LEVELS)


def _split(image: Floats) -> tuple[Floats, Floats]:
    low = halve_and_transpose(image, LOW_PASS, "reflect")
    return low, halve_and_transpose(image, HIGH_PASS, "reflect", first=1)


def _pad(image: Array) -> Grey:
    return image.take(_padding(image.shape))


@lru_cache(maxsize=4)
def _padding(shape: Shape) -> Ints:
    """The flat index of each pixel once the sides are mirrored out to a multiple of 32, and at least 128."""
    sources, margins, corners = [], [], []
    for n in shape:
        extra = max(128, -(-n // 32) * 32) - n
        line = np.arange(-((extra + 1) // 2), n + extra // 2)
        sources.append(np.where(line < n, abs(line), 2 * (n - 1) - line).clip(0, n - 1))
        margins.append((line < 0) | (line >= n))
        corners.append(np.where(line < 0, 1, n - 2))  # each corner repeats one pixel
    corner, mirrored = (rows[:, None] * shape[1] + columns for rows, columns in (corners, sources))
    return np.asarray(np.where(np.outer(*margins), corner, mirrored))


VSNR = Metric(_score, prepare=_prepare, smallest=2)
