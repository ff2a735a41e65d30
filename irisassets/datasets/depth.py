"""From samples of any depth to 8 bits.

A file of 16 bits, or of floats, seldom says how much of that range its sensor fills. One capture cannot
show it either, since it may be dark. So the depth is decided once for a data set.
"""

from collections.abc import Iterable
from contextlib import suppress

import cv2
import numpy as np

from irisassets.arrays import Array
from irisassets.datasets.decoding import Picture
from irisassets.datasets.record_pictures import open_picture
from irisassets.errors import Failure

_SENSOR_BITS = (8, 10, 12, 14, 16)
_FLOAT_OVERSHOOT = 1.25  # resizing and sharpening leave floats a little outside their range
_BLACK = 64  # a frame that stays below this is dark at every depth


def find_bit_depth(files: Iterable[bytes]) -> int | None:
    """The depth of those files that do not show their own; none if all do. Unreadable files have no say.

    It is the fewest bits that suit nearly as many files as any depth does, so that neither dark captures nor
    a stray file from another sensor set the scale for the rest.
    """
    peaks = []
    for data in files:
        with suppress(Failure):
            picture = open_picture(data, position=1)
            if not _evident_white(picture):
                peaks.append(_peak(picture.samples))
    if not peaks:
        return None
    lit = [peak for peak in peaks if peak >= _BLACK]
    suited = {bits: sum(not _misfit(peak, bits) for peak in lit) for bits in _SENSOR_BITS}
    return next(bits for bits in _SENSOR_BITS if suited[bits] >= 0.95 * max(suited.values()))


def eight_bits(picture: Picture, bits: int | None, alone: bool) -> Array:
    """`bits` serves where the file does not show its depth. A file that is `alone` can do without."""
    samples, white = picture.samples, _evident_white(picture)
    if not white:
        if not (bits or alone):
            raise Failure("more than 8 bits deep, unlike most of its data set; name the sensor's bit_depth")
        peak = _peak(samples)
        bits = bits or next((bits for bits in _SENSOR_BITS if peak <= 2**bits), 16)
        if bits <= 12 and peak > 2**14 and np.median(samples) > 2**bits:
            bits = 16  # from another sensor, and no other depth could hold it
        if cause := _misfit(peak, bits):
            raise Failure(f"{cause}; change bit_depth, or add such files as a data set of their own")
        white = 2**bits - 1
    if samples.dtype != np.uint8 or white != 255:
        levels = np.clip(samples.astype(np.float32), 0, white)
        # Deeper samples lose their low bits, which undoes every usual way of widening 8 bits.
        levels = levels * 256 // (white + 1) if white > 255 else np.rint(levels * 255 / white)
        samples = levels.astype(np.uint8)
    return 255 - samples if picture.negative else samples


def _evident_white(picture: Picture) -> int | None:
    """What the file states, or what its samples leave no doubt of."""
    samples = picture.samples
    if picture.white:
        return picture.white
    if samples.dtype.kind == "f" and _peak(samples) <= 2:
        return 1
    if samples.dtype.kind != "f" and samples.dtype.itemsize > 1:
        high, low = np.divmod(samples, 256)
        if (np.array_equal(high, low) or not low.any()) and high.min() >= 0 and high.max() < 256:
            return 65535  # widened from 8 bits, however dark the picture
    return None


def _peak(samples: Array) -> float:
    """The brightest patch. The median takes out stuck pixels and lines, and keeps the glints."""
    smooth = cv2.medianBlur(np.ascontiguousarray(samples, np.float32), 3)
    darkest, peak = float(smooth.min()), float(smooth.max())
    if darkest < -abs(peak) * (_FLOAT_OVERSHOOT - 1):
        raise Failure("pixel values below zero")
    return peak / _FLOAT_OVERSHOOT if samples.dtype.kind == "f" else peak


def _misfit(peak: float, bits: int) -> str | None:
    if peak > 2**bits:
        return f"pixel values beyond the data set's {bits} bits"
    if _BLACK <= peak < 2**bits / 16:  # nearly black, or a good picture from a sensor with fewer bits
        return f"pixel values under a sixteenth of the data set's {bits} bits"
    return None
