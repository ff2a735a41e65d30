"""How far a mask is from the truth, by the two measures of the NICE.I contest."""

import numpy as np

from irisassets.arrays import Mask


def errors(mask: Mask, truth: Mask) -> tuple[float, float]:
    """E1, the share of wrong pixels, and E2, the mean of the false positive and false negative rates."""
    iris, taken, found = (int(np.count_nonzero(pixels)) for pixels in (truth, mask, mask & truth))
    added, missed = taken - found, iris - found
    e1 = (added + missed) / truth.size
    e2 = (added / max(truth.size - iris, 1) + missed / max(iris, 1)) / 2
    return e1, e2
