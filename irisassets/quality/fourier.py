"""Filters that are given as gains over the 2-D DFT, applied to the half spectrum of a real image."""

from collections.abc import Sequence

import numpy as np

from irisassets.arrays import Array, Floats


def half_gains(gains: Array) -> Array:
    """Gains over the half spectrum that yield the real part of what `gains` yield over the whole.

    Columns beyond the last that passes anything are dropped, and are then never transformed.
    """
    opposite = np.roll(gains[::-1, ::-1], 1, axis=(0, 1))
    half = (gains + opposite.conj())[:, : gains.shape[1] // 2 + 1] / 2
    columns = np.flatnonzero(half.any(axis=0)).max(initial=0) + 1
    return np.array(half[:, :columns], np.complex64)


def filtered(image: Floats, bank: Sequence[Array]) -> Floats:
    """One image for each of the `half_gains` in `bank`."""
    from scipy import fft

    spectrum = fft.fft(fft.rfft(image)[:, : max(gains.shape[1] for gains in bank)], axis=0)
    result = np.empty((len(bank), *image.shape), np.float32)
    for band, gains in zip(result, bank, strict=True):
        band[:] = fft.irfft(fft.ifft(spectrum[:, : gains.shape[1]] * gains, axis=0), image.shape[1])
    return result
