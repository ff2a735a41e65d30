"""The 9/7 wavelet transform of JPEG 2000 (ISO/IEC 15444-1, annex F).

Subbands are listed as a codestream holds them: LL, then HL, LH and HH of each level from the coarsest to the finest.
They are scaled so that the transform is nearly orthonormal: an error in a coefficient is about as large in the picture.
"""

import cv2
import numpy as np

from irisassets.arrays import Floats
from irisassets.kernels import kernel

LIFTING = (-1.586134342059924, -0.052980118572961, 0.882911075530934, 0.443506852043971)
_GAIN = 2 / 1.230174104914001**2  # of LL. That of HH is its inverse, and HL and LH need none.


def forward(picture: Floats, levels: int) -> list[Floats]:
    """The subbands. No side may be shorter than 2 to the power of `levels`."""
    low: Floats = picture.astype(np.float32)
    details: list[Floats] = []
    for _ in range(levels):
        mixed = _both_ways(low, inverse=False)
        low = mixed[::2, ::2] * _GAIN
        details[:0] = [mixed[::2, 1::2].copy(), mixed[1::2, ::2].copy(), mixed[1::2, 1::2] / _GAIN]
    return [low, *details]


def inverse(subbands: list[Floats]) -> Floats:
    low = subbands[0]
    for hl, lh, hh in zip(subbands[1::3], subbands[2::3], subbands[3::3], strict=True):
        mixed = np.empty(np.add(low.shape, hh.shape), np.float32)
        mixed[::2, ::2], mixed[::2, 1::2] = low / _GAIN, hl
        mixed[1::2, ::2], mixed[1::2, 1::2] = lh, hh * _GAIN
        low = _both_ways(mixed, inverse=True)
    return low


def subband_levels(levels: int) -> list[int]:
    """The level of each subband, where 1 is the finest."""
    return [levels, *(level for level in range(levels, 0, -1) for _ in range(3))]


def _both_ways(samples: Floats, inverse: bool) -> Floats:
    for _ in range(2):
        samples = np.asarray(cv2.transpose(samples))
        _lift(samples, inverse)
    return samples


@kernel
def _lift(samples: Floats, inverse: bool) -> None:
    """Filter the columns in place, mirrored at their ends. Even rows hold the low band, and odd ones the high."""
    height, width = samples.shape
    for turn in range(4):
        step = 3 - turn if inverse else turn
        factor = np.float32(-LIFTING[step] if inverse else LIFTING[step])
        for y in range(1 - step % 2, height, 2):
            row, above, below = samples[y], samples[abs(y - 1)], samples[y + 1 if y + 1 < height else y - 1]
            for x in range(width):
                row[x] += factor * (above[x] + below[x])
