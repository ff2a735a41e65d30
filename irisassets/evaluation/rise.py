"""How many more genuine pairs are rejected after a change, and how many more that could be at most."""

from dataclasses import dataclass

import numpy as np

from irisassets.arrays import Array, Floats, Ints
from irisassets.errors import InputError
from irisassets.evaluation.bootstrap import ALPHA, mean_replicates


@dataclass(frozen=True)
class Rise:
    """Fractions of the genuine pairs. `subjects_changed` counts those with a pair decided differently."""

    rise: float
    upper: float
    subjects_changed: int


def rise_in_rejections(before: Array, after: Array, subject: Ints, counts: Ints) -> Rise:
    """The rise in FRR and its one-sided 95 % bound, from which genuine pairs are rejected before and after.

    A bootstrap cannot imagine anyone worse than those it has seen. So each replicate gains one unseen
    subject, who loses every pair. With no change, that is exactly the binomial bound over subjects. The more
    the subjects' changes vary, the closer it comes to a plain bootstrap.
    """
    from scipy.special import betaincinv

    if not len(before) == len(after) > 0:
        raise InputError(
            f"There are {len(before)} decisions before and {len(after)} after. "
            "Pass both for every genuine pair, of which there must be at least one."
        )
    change = np.asarray(after, np.float64) - np.asarray(before, np.float64)
    replicates = mean_replicates(change, subject, counts)
    _, owner, pairs = np.unique(subject, return_inverse=True, return_counts=True)
    net = np.bincount(owner, change)
    subjects, lost = len(pairs), max(int((net == pairs).sum() - (net == -pairs).sum()), 0)

    # When whole subjects are lost the bootstrap's tail is a little short, and the exact bound is known.
    binomial = float(betaincinv(lost + 1, subjects - lost, 1 - ALPHA)) if lost < subjects else 1.0
    upper = max(binomial, _quantile_with_unseen_subject(replicates, subjects))
    return Rise(float(change.mean()), upper, len(np.unique(owner[change != 0])))


def _quantile_with_unseen_subject(replicates: Floats, subjects: int) -> float:
    """The 95 % point of `(1 - share) * replicate + share`, for an unseen share from Beta(1, subjects)."""
    headroom = 1 - np.nan_to_num(replicates.astype(np.float64), nan=1.0)
    low, high = -1.0, 1.0
    for _ in range(40):
        middle = (low + high) / 2
        exceeding = np.mean(((1 - middle) / np.maximum(headroom, 1 - middle)) ** subjects)
        low, high = (middle, high) if exceeding > ALPHA else (low, middle)
    return high
