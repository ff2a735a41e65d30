"""A phase code with a mask, after Daugman (2004, 2007).

Two log-Gabor filters are applied at 16 depths and 256 angles. One is odd along the circle and the other is
odd across it, so their two signs give the quadrant in which the texture brightens.
"""

import cv2
import numpy as np
import scipy

from irisassets.arrays import Floats, Grey, Mask
from irisassets.errors import Failure
from irisassets.recognition import masked_hamming
from irisassets.recognition.extractor import Extractor
from irisassets.recognition.lg import log_gabor
from irisassets.recognition.masked_hamming import ANGLES, DEPTHS, LEAST_BITS
from irisassets.recognition.rubber_sheet import COLUMNS, ROWS

FIRST_ROW, LAST_ROW = 3, 59
ALONG_WAVELENGTH, ALONG_HEIGHT = 28, 1.2  # in columns, and the sigma of a Gaussian in rows
ACROSS_WAVELENGTH, ACROSS_HEIGHT = 80, 2.0
BANDWIDTH_RATIO = 0.25
BACKGROUND = (49, 13)  # columns and rows of the box whose mean is subtracted from each sample
COVER_COLUMNS, LEAST_COVER = 17, 0.6  # a bit counts if this share of the columns around it is iris
FRAGILE = 0.35  # responses under this share of the mean change their sign too easily
FLAT = 0.01  # grey levels; a smaller response is rounding error

_OFFSETS = np.arange(ROWS) - np.linspace(FIRST_ROW, LAST_ROW, DEPTHS)[:, None]
_STEP = COLUMNS // ANGLES


def _bands(height: float) -> Floats:
    # Rounding avoids subnormal floats, which are slow.
    weights = np.exp(-0.5 * (_OFFSETS / height) ** 2).round(8)
    return np.asarray(weights / weights.sum(axis=1, keepdims=True), np.float32)


_ALONG, _ACROSS = _bands(ALONG_HEIGHT), _bands(ACROSS_HEIGHT)
_SLOPES = _ACROSS * (_OFFSETS - (_ACROSS * _OFFSETS).sum(axis=1, keepdims=True))
_WINDOWS, _ROW_FILTERS = np.stack([_ALONG, _ACROSS]), np.stack([_ALONG, _SLOPES], dtype=np.float32)
_GAINS = np.array(
    [1j * log_gabor(ALONG_WAVELENGTH, BANDWIDTH_RATIO), log_gabor(ACROSS_WAVELENGTH, BANDWIDTH_RATIO)],
    np.complex64,
)[:, None]


def encode(texture: Grey, mask: Mask) -> bytes:
    """8,192 signs, then as many flags that say which of them count."""
    weights = mask.astype(np.float32)
    # What is hidden becomes zero, like the mean around it, so that the edge of a lid leaves no trace.
    background = _mean(texture * weights, BACKGROUND) / np.maximum(_mean(weights, BACKGROUND), 1e-6)
    detail = (texture - background) * weights
    responses = scipy.fft.irfft(scipy.fft.rfft(_ROW_FILTERS @ detail) * _GAINS)[..., ::_STEP]

    covered = (_WINDOWS @ _mean(weights, (COVER_COLUMNS, 1)))[..., ::_STEP] > LEAST_COVER
    strength = np.abs(responses) * covered
    usual = strength.sum(axis=(1, 2), keepdims=True) / covered.sum(axis=(1, 2), keepdims=True).clip(min=1)
    usable = strength > np.maximum(FRAGILE * usual, FLAT)
    if np.count_nonzero(usable) < LEAST_BITS:
        raise Failure("too little iris texture is visible")
    return masked_hamming.pack(usable & (responses > 0)) + masked_hamming.pack(usable)


def usable_bits(code: bytes) -> int:
    return int.from_bytes(code[len(code) // 2 :]).bit_count()


def turned(code: bytes, angles: int, mirrored: bool = False) -> bytes:
    """The code of the same iris, seen in a mirror if asked, and then turned clockwise by so many of its angles."""
    half = len(code) // 2
    signs, usable = masked_hamming.unpack(code[:half]), masked_hamming.unpack(code[half:])
    if mirrored:
        signs[0] ^= usable[0]  # the filter that is odd along the circle changes its sign
    source = (np.arange(ANGLES) - angles) * (-1 if mirrored else 1) % ANGLES
    return masked_hamming.pack(signs[..., source]) + masked_hamming.pack(usable[..., source])


def _mean(sheet: Floats, box: tuple[int, int]) -> Floats:
    """The mean in a box around each sample, which wraps around the circle."""
    margin = box[0] // 2
    wrapped = cv2.copyMakeBorder(sheet, 0, 0, margin, margin, cv2.BORDER_WRAP)
    return np.asarray(cv2.blur(wrapped, box)[:, margin:-margin])


EXTRACTOR = Extractor(encode, masked_hamming.distance, worst=1.0, masked=True)
