"""The noise quality measure (Damera-Venkata et al. 2000): the SNR of what a viewer sees of two images."""

import math
from functools import lru_cache

import numpy as np

from irisassets.arrays import Array, Floats, Grey, Shape
from irisassets.errors import Failure
from irisassets.kernels import kernel
from irisassets.quality.fourier import NarrowFilter, spectrum_of
from irisassets.quality.metric import Metric
from irisassets.quality.psnr import decibels

VIEWING_ANGLE = math.degrees(1 / 3.5)
BANDS = np.arange(1, 6)  # band k is centred on 2**k cycles per image


def _contrast_threshold(frequency: Array) -> Array:
    sensitivity = 520 * (0.0192 + 0.114 * frequency) * np.exp(-((0.114 * frequency) ** 1.1))
    return np.array(1 / sensitivity, np.float32)


DETECTION = _contrast_threshold(2**BANDS / VIEWING_ANGLE)
MASKING = 0.56 * _contrast_threshold(BANDS)  # of the band's number, not its frequency, as in MeTriX MuX


def _bands(image: Grey) -> Floats:
    """The low-pass image, then the five bands."""
    spectrum = spectrum_of(image.astype(np.float32))
    bands = np.empty((1 + len(BANDS), *image.shape), np.float32)
    for band, band_filter in zip(bands, _band_filters(image.shape), strict=True):
        band_filter(spectrum, out=band)
    return bands


def _score(reference: Floats, distorted: Grey) -> float:
    signal, noise = _visible_energies(reference, _bands(distorted))
    if signal == 0:
        raise Failure("the reference has no visible contrast")
    return decibels(signal, noise)


@lru_cache(maxsize=4)
def _band_filters(shape: Shape) -> list[NarrowFilter]:
    rows, columns = (np.roll(np.arange(n) - n / 2, n // 2) for n in shape)
    radius = np.hypot(rows[:, None], columns)
    return [_cosine_log(radius + 2, 2), *(_cosine_log(radius, 2**k) for k in BANDS.tolist())]


def _cosine_log(radius: Floats, centre: int) -> NarrowFilter:
    octaves = np.log2(np.clip(radius / centre, 0.5, 2))
    return NarrowFilter.of((1 + np.cos(np.pi * octaves)) / 2)


@kernel
def _visible_energies(x: Floats, y: Floats) -> tuple[float, float]:
    """The energy of the reference's visible bands, and of their difference from the distorted image's."""
    zero, one = np.float32(0), np.float32(1)
    signal, noise = np.zeros(x.shape[2], np.float32), np.zeros(x.shape[2], np.float32)
    for i in range(x.shape[1]):
        for j in range(x.shape[2]):
            below_x, below_y = x[0, i, j], y[0, i, j]
            seen_x = seen_y = zero
            for k in range(len(BANDS)):
                band_x, band_y = x[k + 1, i, j], y[k + 1, i, j]
                contrast_x, contrast_y = band_x / below_x, band_y / below_y
                below_x += band_x
                below_y += band_y
                capped = one if abs(contrast_y) > one else contrast_y
                masked = abs(capped - contrast_x) < np.float32(0.86) * contrast_x - MASKING[k]
                band_y = band_x if masked else band_y
                seen_x += zero if abs(contrast_x) < DETECTION[k] else band_x
                seen_y += zero if abs(contrast_y) < DETECTION[k] else band_y
            signal[j] += seen_x * seen_x
            noise[j] += (seen_x - seen_y) * (seen_x - seen_y)
    return signal.sum(), noise.sum()


NQM = Metric(_score, prepare=_bands, smallest=2)
