"""LG: the phase of a one-dimensional log-Gabor filter (Masek 2003)."""

import numpy as np

from irisassets.arrays import Grey
from irisassets.recognition import hamming
from irisassets.recognition.bands import band_signals
from irisassets.recognition.extractor import Extractor
from irisassets.recognition.rubber_sheet import COLUMNS

WAVELENGTH = 36  # columns
BANDWIDTH_RATIO = 0.5

_FREQUENCIES = np.fft.rfftfreq(COLUMNS)[1:]
_GAIN = np.append(0, np.exp(-(np.log(WAVELENGTH * _FREQUENCIES) ** 2) / (2 * np.log(BANDWIDTH_RATIO) ** 2)))


def encode(texture: Grey) -> bytes:
    """The signs of the real and the imaginary response, as bits of shape (band, part, column)."""
    spectrum = np.fft.rfft(band_signals(texture).astype(np.float64))
    response = np.fft.ifft(spectrum * _GAIN, COLUMNS)  # padding leaves the negative frequencies at zero
    return np.packbits(np.stack([response.real > 0, response.imag > 0], axis=1)).tobytes()


EXTRACTOR = Extractor(encode, hamming.distance, worst=1.0, version=2)
