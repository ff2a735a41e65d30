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
    steps = cv2.absdiff(image[1:], image[:-1])
    blockiness = _mean(steps[BLOCK - 1 :: BLOCK][: len(image) // BLOCK - 1])
    activity = (BLOCK * _mean(steps) - blockiness) / (BLOCK - 1)
    up, down = image[1:] > image[:-1], image[1:] < image[:-1]
    crossings = up[1:] & down[:-1] | down[1:] & up[:-1]
    return blockiness, activity, float(np.count_nonzero(crossings) / crossings.size)


def _mean(steps: Array) -> float:
    return cv2.sumElems(steps)[0] / steps.size


NRPQA = Metric(_score, full_reference=False, smallest=2 * BLOCK)
