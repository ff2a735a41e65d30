"""The noise quality measure (Damera-Venkata et al. 2000): the SNR of what a viewer sees of two images."""

import math
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache, partial

import numpy as np

from irisassets.arrays import Array, Floats, Grey, Ints, Shape
from irisassets.errors import Failure
from irisassets.kernels import fast_kernel
from irisassets.quality.metric import Metric
from irisassets.quality.psnr import decibels
from irisassets.quality.strips import strips
from irisassets.quality.waves import NarrowFilter

VIEWING_ANGLE = math.degrees(1 / 3.5)
BANDS = np.arange(1, 6)  # band k is centred on 2**k cycles per image
# The reference's bands take 24 bytes a pixel, so those of a larger one are computed again for each distorted image.
MOST_CACHED_PIXELS = 2**21
# Zeros after each band. Bands that lie whole pages apart evict each other from the CPU cache.
BAND_PADDING = 80


def _contrast_threshold(frequency: Array) -> Array:
    sensitivity = 520 * (0.0192 + 0.114 * frequency) * np.exp(-((0.114 * frequency) ** 1.1))
    return np.array(1 / sensitivity, np.float32)


DETECTION = _contrast_threshold(2**BANDS / VIEWING_ANGLE)
MASKING = 0.56 * _contrast_threshold(BANDS)  # of the band's number, not its frequency, as in MeTriX MuX


def _bands(image: Grey) -> Iterator[Floats]:
    """For each strip of the image, (6, pixels): the low-pass image, then the five bands.

    The pixels come in `Waves.order`. That is the same for all images of one size, so it does not affect the sums.
    """
    filters = _band_filters(image.shape)
    spectrum = filters[-1].spectrum(image)
    columns = [band_filter.columns(spectrum) for band_filter in filters]
    parts, rows, _ = filters[-1].down.values.shape
    for strip in strips(rows, parts * image.shape[1]):
        shape = parts, strip.stop - strip.start, image.shape[1]
        bands = np.empty((len(filters), math.prod(shape) + BAND_PADDING), np.float32)
        bands[:, -BAND_PADDING:] = 0
        for band, band_filter, amplitudes in zip(bands, filters, columns, strict=True):
            band_filter.down.synthesise(amplitudes, strip, out=band[:-BAND_PADDING].reshape(shape))
        yield bands


def _prepare(image: Grey) -> Callable[[], Iterable[Floats]]:
    return partial(_bands, image) if image.size > MOST_CACHED_PIXELS else partial(iter, list(_bands(image)))


def _score(reference: Callable[[], Iterable[Floats]], distorted: Grey) -> float:
    energies = (_visible_energies(x, y) for x, y in zip(reference(), _bands(distorted), strict=True))
    signal, noise = map(sum, zip(*energies, strict=True))
    if signal == 0:
        raise Failure("the reference has no visible contrast")
    return decibels(signal, noise)


@lru_cache(maxsize=4)
def _band_filters(shape: Shape) -> list[NarrowFilter]:
    return [_cosine_log(shape, 2, offset=2), *(_cosine_log(shape, 2**k) for k in BANDS.tolist())]


def _cosine_log(shape: Shape, centre: int, offset: int = 0) -> NarrowFilter:
    """Along an axis of odd length, MeTriX MuX takes each frequency as half a cycle higher than it is."""
    down, across = (np.roll(np.arange(n) - n / 2, n // 2) for n in shape)

    def gain(rows: Ints, columns: Ints) -> Floats:
        radius = np.hypot(down[rows], across[columns]) + offset
        octaves = np.log2(np.clip(radius / centre, 0.5, 2))
        return np.asarray((1 + np.cos(np.pi * octaves)) / 2)

    return NarrowFilter.of(gain, shape, 2 * centre + 2 * any(n % 2 for n in shape))


@fast_kernel
def _visible_energies(x: Floats, y: Floats) -> tuple[float, float]:
    """The energy of the reference's visible bands, and of their difference from the distorted image's."""
    zero, one = np.float32(0), np.float32(1)
    signal = noise = zero
    for i in range(x.shape[1]):
        below_x, below_y = x[0, i], y[0, i]
        seen = error = zero
        for k in range(len(BANDS)):
            band_x, band_y = x[k + 1, i], y[k + 1, i]
            contrast_x, contrast_y = band_x / below_x, band_y / below_y
            below_x += band_x
            below_y += band_y
            capped = one if abs(contrast_y) > one else contrast_y
            masked = abs(capped - contrast_x) < np.float32(0.86) * contrast_x - MASKING[k]
            band_y = band_x if masked else band_y
            band_x = zero if abs(contrast_x) < DETECTION[k] else band_x
            seen += band_x
            error += band_x if abs(contrast_y) < DETECTION[k] else band_x - band_y
        signal += seen * seen
        noise += error * error
    return float(signal), float(noise)


NQM = Metric(_score, prepare=_prepare, smallest=2, version=2)
