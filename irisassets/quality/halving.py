"""Filtering that keeps every second sample: the step of every pyramid here."""

from functools import lru_cache
from typing import Literal

import cv2
import numpy as np

from irisassets.arrays import Array, Floats, Ints
from irisassets.kernels import fast_kernel

Border = Literal["symmetric", "reflect"]  # as in numpy.pad


def _mirrored(*from_centre: float) -> Floats:
    return np.array(from_centre[:0:-1] + from_centre, np.float32)


# The analysis filters of the 9/7 wavelet.
LOW_PASS = _mirrored(
    0.85269867900889, 0.37740285561283, -0.11062440441844, -0.02384946501956, 0.03782845550726
)
HIGH_PASS = _mirrored(-0.78848561640558, 0.41809227322162, 0.04068941760916, -0.06453888262870)


def halve(image: Floats, taps: Floats, border: Border) -> Floats:
    """Filter along both axes, and keep rows and columns 0, 2, 4 and so on."""
    return halve_and_transpose(halve_and_transpose(image, taps, border), taps, border)


def halve_and_transpose(image: Floats, taps: Floats, border: Border, first: int = 0) -> Floats:
    """Filter down the columns and keep rows `first`, `first + 2` and so on, which become the columns."""
    halved: Array = cv2.transpose(_weigh_rows(image, taps, _windows(len(image), len(taps), border, first)))
    return halved


@lru_cache(maxsize=256)
def _windows(height: int, taps: int, border: Border, first: int) -> Ints:
    rows = np.pad(np.arange(height), ((taps - 1) // 2, taps // 2), border)
    return np.lib.stride_tricks.sliding_window_view(rows, taps)[first::2].copy()


@fast_kernel
def _weigh_rows(image: Floats, taps: Floats, windows: Ints) -> Floats:
    result = np.zeros((len(windows), image.shape[1]), np.float32)
    for i in range(len(windows)):
        for k in range(len(taps)):
            row, tap = windows[i, k], taps[k]
            for j in range(image.shape[1]):
                result[i, j] += tap * image[row, j]
    return result
