"""How far a mask or a boundary is from the truth."""

from typing import NamedTuple

import cv2
import numpy as np

from irisassets.arrays import Mask
from irisassets.segmentation.boundaries import Boundary

_STRIDE = 8  # of a boundary's 512 points, 64 are measured


class PixelCounts(NamedTuple):
    """Iris is positive."""

    true_positives: int
    false_positives: int
    false_negatives: int
    true_negatives: int

    @classmethod
    def of(cls, mask: Mask, truth: Mask) -> "PixelCounts":
        iris, taken, found = (int(np.count_nonzero(pixels)) for pixels in (truth, mask, mask & truth))
        return cls(found, taken - found, iris - found, truth.size - iris - taken + found)

    @property
    def errors(self) -> tuple[float, float]:
        found, added, missed, background = self
        e1 = (added + missed) / sum(self)
        e2 = (added / max(added + background, 1) + missed / max(found + missed, 1)) / 2
        return e1, e2


def errors(mask: Mask, truth: Mask) -> tuple[float, float]:
    """NICE.I's E1, the share of wrong pixels, and E2, the mean of the false positive and false negative rates."""
    return PixelCounts.of(mask, truth).errors


def boundary_error(found: Boundary, true: Boundary) -> float:
    """The mean distance in pixels from a point of either curve to the nearest point of the other."""
    curves = found.points.astype(np.float32), true.points.astype(np.float32)
    distances = [
        cv2.pointPolygonTest(other, point, measureDist=True)
        for one, other in (curves, curves[::-1])
        for point in one[::_STRIDE].tolist()
    ]
    return float(np.abs(distances).mean())
