"""How many more genuine pairs are rejected after a change, and how many more that could be at most."""

from dataclasses import dataclass

import numpy as np

from irisassets.arrays import Array, Ints
from irisassets.errors import InputError
from irisassets.evaluation.bootstrap import ALPHA, bound_with_unseen, mean_replicates


@dataclass(frozen=True)
class Rise:
    """Fractions of the genuine pairs. `subjects_changed` counts those with a pair decided differently."""

    rise: float
    upper: float
    subjects_changed: int


def rise_in_rejections(before: Array, after: Array, subject: Ints, counts: Ints) -> Rise:
    """The rise in FNMR and its one-sided 95 % bound, from which genuine pairs are rejected before and after.

    The bound allows for a subject whom the sample missed, and who loses every pair.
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
    upper = max(binomial, bound_with_unseen(replicates, subjects, ALPHA))
    return Rise(float(change.mean()), upper, len(np.unique(owner[change != 0])))
