"""Whether a difference is real."""

import math
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from irisassets.arrays import Floats
from irisassets.errors import InputError
from irisassets.evaluation.bootstrap import ALPHA, interval

TOO_FEW_SUBJECTS = 5  # by chance alone, five subjects all change the same way one time in 16
BOUND_LEVEL = 0.01  # at which `significance_bound` gives the verdicts of Bergmüller et al.


def significance_bound(larger_rate: float, comparisons: int) -> float:
    """The difference of two error rates that McNemar's test finds significant however their errors overlap.

    For EERs `comparisons` counts all pairs, for FNMRs the genuine ones. It takes pairs to be independent.
    """
    if not (0 <= larger_rate <= 1 and comparisons > 0):
        raise InputError(
            f"There is no bound for a rate of {larger_rate} over {comparisons} comparisons. "
            "Give the rate as a fraction, and at least one comparison."
        )
    return NormalDist().inv_cdf(1 - BOUND_LEVEL / 2) * math.sqrt(2 * larger_rate / comparisons)


@dataclass(frozen=True, eq=False)
class Contrasts:
    """Each contrast's own 95 % interval, and a verdict that allows for all the others. NaN is undefined."""

    low: Floats
    high: Floats
    p_adjusted: Floats
    significant: NDArray[np.bool_]


def contrasts(differences: Floats, replicates: Floats, subjects: int) -> Contrasts:
    """Judge m differences by their paired replicates, of shape (m, B), with the single-step max-t correction.

    The number of `subjects` allows for the noise in a standard error that comes from few of them.
    """
    differences, replicates = np.asarray(differences, np.float64), np.asarray(replicates, np.float64)
    if len(differences) != len(replicates) or (len(differences) and replicates.ndim != 2):
        raise InputError(
            f"Replicates of shape {replicates.shape} do not suit {len(differences)} differences. "
            "Pass one row of replicates for each."
        )
    low, high = np.reshape([interval(row, subjects) for row in replicates], (-1, 2)).T
    p = np.full(len(differences), np.nan)
    defined = np.isfinite(differences) & np.isfinite(low)
    if defined.any():
        p[defined] = _max_t(differences[defined], replicates[defined], subjects)
    return Contrasts(low, high, p, (p <= ALPHA) & ((low > 0) | (high < 0)))


def _max_t(differences: Floats, replicates: Floats, subjects: int) -> Floats:
    """How often the largest standardised deviation among all contrasts reaches each one's own t."""
    from scipy.special import ndtri, stdtr

    deviations = replicates - np.nanmean(replicates, axis=1, keepdims=True)
    errors = np.nanstd(replicates, axis=1)
    errors = np.maximum(errors, 1e-9 * np.abs(differences) + np.finfo(float).tiny)  # a constant has no spread
    t = np.abs(differences) / errors
    t = -ndtri(stdtr(subjects - 1, -t * math.sqrt((subjects - 1) / subjects)))  # from Student's scale
    largest = np.nan_to_num(np.abs(deviations) / errors[:, None]).max(axis=0)
    floor = 2.0 ** (1 - subjects)  # the chance that all subjects change the same way
    reached = len(largest) - np.searchsorted(np.sort(largest), t)
    return np.asarray(np.maximum((reached + 1) / (len(largest) + 1), floor))
