"""Two steps on images in single precision, for which OpenCV is quicker than NumPy."""

import cv2

from irisassets.arrays import Array, Floats


def less(image: Array, grey: int) -> Floats:
    """A copy with `grey` taken off each pixel. Values near zero lose less to rounding."""
    centred: Floats = cv2.subtract(image, grey, dtype=cv2.CV_32F)  # type: ignore[call-overload]
    return centred


def transposed(image: Floats) -> Floats:
    """A contiguous copy."""
    turned: Array = cv2.transpose(image)
    return turned
