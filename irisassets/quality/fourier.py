"""Filters that are given as gains over the 2-D DFT. Each yields the real part of the inverse transform."""

from dataclasses import dataclass

import cv2
import numpy as np

from irisassets.arrays import Array, Floats


def spectrum_of(image: Floats) -> Array:
    return cv2.dft(image, flags=cv2.DFT_COMPLEX_OUTPUT).view(np.complex64)[..., 0]


@dataclass(frozen=True)
class FilterPair:
    """Two filters that share one inverse transform, as its real and its imaginary part."""

    gains: Array

    @classmethod
    def of(cls, first: Array, second: Array) -> "FilterPair":
        return cls(np.array(_real_gains(first) + 1j * _real_gains(second), np.complex64))

    def __call__(self, spectrum: Array) -> list[Array]:
        return list(cv2.split(cv2.idft((spectrum * self.gains)[..., None].view(np.float32))))


@dataclass(frozen=True)
class NarrowFilter:
    """A filter that passes few frequencies. Summing their waves by two matrix products beats an FFT."""

    rows: Array  # of the spectrum, that pass anything
    gains: Array  # on those rows, from column 0 to the last that passes anything in the left half
    waves_down: Array
    waves_across: Array  # the cosine and the negated sine of each column in turn

    @classmethod
    def of(cls, gains: Array) -> "NarrowFilter":
        height, width = gains.shape
        half = _real_gains(gains)[:, : width // 2 + 1]
        half[:, 1 : (width + 1) // 2] *= 2  # these columns stand for their mirror images too
        rows = np.flatnonzero(half.any(axis=1))
        columns = np.arange(np.flatnonzero(half.any(axis=0)).max(initial=0) + 1)
        down = np.exp(2j * np.pi * np.outer(np.arange(height), rows) / height)
        across = np.exp(-2j * np.pi * np.outer(np.arange(width), columns) / width).astype(np.complex64)
        passed = half[rows, : len(columns)].astype(np.complex64)
        return cls(rows, passed, down.astype(np.complex64), across.view(np.float32).T.copy())

    def __call__(self, spectrum: Array, out: Floats) -> None:
        passed = spectrum[self.rows, : self.gains.shape[1]] * self.gains
        np.matmul((self.waves_down @ passed).view(np.float32), self.waves_across, out=out)


def _real_gains(gains: Array) -> Array:
    """Gains that take a real image to the real part of what `gains` give, with the inverse's 1/n included."""
    opposite = np.roll(gains[::-1, ::-1], 1, axis=(0, 1))
    return np.asarray((gains + opposite.conj()) / 2 / gains.size)
