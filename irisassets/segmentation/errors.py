"""How far a mask is from the truth, by the two measures of the NICE.I contest."""

import numpy as np

from irisassets.arrays import Mask


def errors(mask: Mask, truth: Mask) -> tuple[float, float]:
    """E1, the share of wrong pixels, and E2, the mean of the false positive and false negative rates."""
    iris = np.count_nonzero(truth)
    found = np.count_nonzero(mask & truth)
    added, missed = np.count_nonzero(mask) - found, iris - found
    e1 = (added + missed) / truth.size
    e2 = (added / max(truth.size - iris, 1) + missed / max(iris, 1)) / 2
    return float(e1), float(e2)
