"""No-reference perceptual quality of JPEG images, from blockiness and blur (Wang, Sheikh and Bovik 2002)."""

import cv2
import numpy as np

from irisassets.arrays import Array, Grey
from irisassets.errors import Failure
from irisassets.quality.metric import Metric

BLOCK = 8
OFFSET, SCALE = -245.8909, 261.9373
EXPONENTS = (-0.02398886, 0.01601664, 0.00642859)  # of blockiness, activity and the zero-crossing rate


def _score(image: Grey) -> float:
    features = np.add(_vertical_features(image), _vertical_features(cv2.transpose(image))) / 2
    blockiness, activity, _ = features
    if blockiness == 0:
        raise Failure("nothing changes across the borders of 8x8 blocks")
    if activity < 0:
        raise Failure("the activity within 8x8 blocks is negative")
    return float(OFFSET + SCALE * np.prod(features**EXPONENTS))


def _vertical_features(image: Array) -> tuple[float, float, float]:
    borders = slice(BLOCK - 1, len(image) // BLOCK * BLOCK - 1, BLOCK)
    blockiness = _mean_step(image[1:][borders], image[borders])
    activity = (BLOCK * _mean_step(image[1:], image[:-1]) - blockiness) / (BLOCK - 1)
    # The steps cross zero at each peak and each trough.
    above, here, below = image[:-2], image[1:-1], image[2:]
    peaks, troughs = here > np.maximum(above, below), here < np.minimum(above, below)
    return blockiness, activity, int(np.count_nonzero(peaks) + np.count_nonzero(troughs)) / here.size


def _mean_step(a: Array, b: Array) -> float:
    return cv2.norm(a, b, cv2.NORM_L1) / a.size


NRPQA = Metric(_score, full_reference=False, smallest=2 * BLOCK)
