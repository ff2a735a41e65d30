"""Error versus discard: how the false non-match rate (FNMR) falls as the pairs of the poorest captures are left out.

Each genuine pair has a quality, where higher is better, and is an error or not. The partial area follows Schlett et al.
"""

import math
from dataclasses import dataclass

import numpy as np

from irisassets.arrays import Floats, Ints, Mask
from irisassets.errors import InputError
from irisassets.evaluation.rates import rankable, threshold_at_far
from irisassets.kernels import kernel

FMR = 0.001
STARTING_ERROR = 0.05
AREA_UP_TO = 0.2  # the share of pairs discarded


@dataclass(frozen=True, eq=False)
class Curve:
    """Steps: each `fnmr` holds from its share of pairs `discarded` until the next. `least_quality` is still kept."""

    discarded: Floats
    fnmr: Floats
    least_quality: Floats


def starting_threshold(genuine_scores: Floats, impostor_scores: Floats) -> float:
    """The threshold for `FMR`, or the stricter one that rejects `STARTING_ERROR` of the genuine pairs.

    A good system makes too few errors at any usual FMR to show what causes them. Where the impostors are too few
    to set that FMR, only the second rule is left.
    """
    ranked = np.sort(rankable(genuine_scores))
    strict = float(ranked[-1 - int(STARTING_ERROR * len(ranked))])
    usual = threshold_at_far(impostor_scores, FMR)
    return strict if usual is None else min(usual, strict)


def curve(quality: Floats, error: Mask) -> Curve:
    """Pairs of equal quality are discarded together."""
    order = _poorest_first(quality, error)
    levels, gone = np.unique(quality[order], return_index=True)
    errors_left = np.cumsum(error[order][::-1])[::-1]
    return Curve(gone / len(order), errors_left[gone] / (len(order) - gone), levels)


def partial_area(steps: Curve) -> float:
    """Near 0 if the errors are discarded first, and 1 if no sooner than by chance. NaN without errors."""
    widths = np.diff(np.minimum(steps.discarded, AREA_UP_TO), append=AREA_UP_TO)
    return float(_normalised(widths @ steps.fnmr, steps.fnmr[0]))


def area_replicates(quality: Floats, error: Mask, subject: Ints, counts: Ints) -> Floats:
    """The partial area in each replicate of `subject_counts`, where a pair weighs its subject's count."""
    order = _poorest_first(quality, error)
    quality, error, subject = quality[order], error[order], subject[order]
    pairs, errors = (
        np.bincount(owners, minlength=len(counts)) @ counts for owners in (subject, subject[error])
    )
    last_of_step = np.append(quality[1:] != quality[:-1], True)
    areas = np.zeros(len(pairs))
    _add_areas(last_of_step, error, subject, np.ascontiguousarray(counts.T), pairs, errors, areas)
    return _normalised(areas, errors / np.maximum(pairs, 1))


def _poorest_first(quality: Floats, error: Mask) -> Ints:
    if not 0 < len(quality) == len(error) or np.isnan(quality).any():
        raise InputError(
            f"There are {len(quality)} qualities, {np.isnan(quality).sum()} of them NaN, for {len(error)} pairs. "
            "Pass at least one pair, each with a quality. Use minus infinity where it could not be measured."
        )
    return np.argsort(quality)


def _normalised(area: Floats, start: Floats) -> Floats:
    """Between the area under max(0, start - discarded), which no order can beat, and that of a flat curve."""
    least = (start**2 - np.maximum(0, start - AREA_UP_TO) ** 2) / 2
    return np.asarray((area - least) / np.where(start > 0, start * AREA_UP_TO - least, math.nan))


# NumPy would have to add up every step of every replicate. This stops each at a fifth of the way.
@kernel
def _add_areas(
    last_of_step: Mask, error: Mask, subject: Ints, weights: Ints, pairs: Ints, errors: Ints, areas: Floats
) -> None:
    for replicate in range(len(weights)):
        total, left = pairs[replicate], errors[replicate]
        gone, gone_before, left_before = 0, 0, left
        for pair in range(len(subject)):
            weight = int(weights[replicate, subject[pair]])
            gone, left = gone + weight, left - weight * error[pair]
            if last_of_step[pair] and gone > gone_before:
                width = min(gone, AREA_UP_TO * total) - gone_before
                areas[replicate] += width / total * left_before / (total - gone_before)
                if gone >= AREA_UP_TO * total:
                    break
                gone_before, left_before = gone, left
