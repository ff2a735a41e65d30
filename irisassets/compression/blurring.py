"""Smaller files than an encoder's coarsest setting gives, by blurring its input.

At that setting, AVIF, WebP and JPEG XL still need 1 to 3 kilobytes for an eye. The file of a blurred image is
an ordinary one of full size. A negative setting stands for the blur's standard deviation in pixels.
"""

import cv2
import numpy as np

from irisassets.arrays import Grey

BLURS = tuple(np.geomspace(-3, -0.4, 32).round(3).tolist())  # from the smallest file to the largest


def blur(image: Grey, setting: float) -> Grey:
    return np.asarray(cv2.GaussianBlur(image, (0, 0), -setting), np.uint8)
