"""What a change of the images costs in false non-matches, at the same false match rate. People weigh equally."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from irisassets.arrays import Floats, Ints, Mask
from irisassets.errors import InputError
from irisassets.evaluation.bootstrap import ALPHA, bound_with_unseen, subject_counts
from irisassets.evaluation.rates import threshold_at_far
from irisassets.kernels import kernel

# These three were settled on the training halves of IITD and CASIA, with the real OSIRIS and USIT as judges.
CAUTION = 1.2  # times the rise that the shrinking margin foretells
NOISE = 2  # standard errors of the measured rise
FRAGILE = 0.5  # of the usual margin: a pair with less may fail or match by any small change of its images

FALSE_MATCHES = 3  # the fewest on which an FMR may rest
REACH = 4  # a replicate's threshold is sought among this many times the false matches that the FMR allows


@dataclass(frozen=True)
class Cost:
    """Rates are fractions, and means over people."""

    threshold: float
    fnmr_before: float
    fnmr: float
    cautious_rise: float
    upper_bound: float
    margin_kept: float | None
    # If the threshold stays as it was set before the change.
    fnmr_same_threshold: float
    fmr_same_threshold: float


@dataclass(frozen=True, eq=False)
class Pilot:
    """Pairs of images, and the person in each image."""

    first: Ints
    second: Ints
    genuine: Mask
    person: Ints

    @property
    def people(self) -> int:
        """The number of people who have a genuine pair."""
        return len(self._pairs_each)

    def margins(self, scores: Floats, fmr: float) -> tuple[float, Floats]:
        """The threshold for this FMR, and how far inside it each genuine pair lies. Below 0 is a non-match.

        A failed comparison has an infinite score. It is a non-match if it is genuine, and no part of the FMR if not.
        """
        if fmr * len(self._impostor_weights) < 1 - 1e-9:
            raise InputError(
                f"{len(self._impostor_weights):,} impostor pairs are too few for an FMR of {fmr:g}."
            )
        impostors, weights = self._completed(scores)[:2]
        threshold = threshold_at_far(impostors, fmr, weights)
        if threshold is None:  # too few are left, so none may match
            threshold = float(np.nextafter(impostors.min(initial=np.inf), -np.inf))
        # If a matcher gives no score to any non-match, its threshold shows only in the worst score that it gives.
        if len(given := scores[np.isfinite(scores)]):
            threshold = min(threshold, float(given.max()))
        return threshold, threshold - scores[self.genuine].astype(np.float64)

    def fnmr(self, scores: Floats, fmr: float) -> float:
        return float(self._shares(self.margins(scores, fmr)[1] < 0).mean())

    def cost(self, before: Floats, after: Floats, fmr: float) -> Cost:
        """Each side gets its own threshold. Compressed eyes look more alike, so the old one would hide the cost."""
        (unchanged, had), (threshold, has) = self.margins(before, fmr), self.margins(after, fmr)
        refused_before, refused = self._shares(had < 0), self._shares(has < 0)
        replicates = self._fnmr_replicates(after, fmr, threshold) - self._fnmr_replicates(
            before, fmr, unchanged
        )
        rises = refused - refused_before
        upper = bound_on_rise(rises, replicates)
        low, usual, high = self._quartiles(had)
        left = self._quartiles(has)[1]
        # A system that is poor without compression gains and loses pairs at random. A sound one gets no such excuse.
        noise = min(
            NOISE * rises.std() / math.sqrt(max(self.people - 1, 1)),
            self._shares(had < FRAGILE * usual).mean(),
        )
        foreseen = _share_beyond(left, high - low) - _share_beyond(usual, high - low)
        impostors, weights = self._completed(after)[:2]
        return Cost(
            threshold=threshold,
            fnmr_before=float(refused_before.mean()),
            fnmr=float(refused.mean()),
            # The upper bound already holds with 95 % confidence, so the cautious rise need never exceed it.
            cautious_rise=max(0.0, min(max(CAUTION * foreseen, float(rises.mean() - noise)), upper)),
            upper_bound=upper,
            margin_kept=max(left, 0) / usual if usual > 0 else None,
            fnmr_same_threshold=float(self._shares(after[self.genuine] > unchanged).mean()),
            fmr_same_threshold=float(weights[impostors <= unchanged].sum() / (weights.sum() or 1)),
        )

    def _quartiles(self, margins: Floats) -> list[float]:
        weights = 1 / self._pairs_each[self._owner]
        return list(
            map(float, np.quantile(margins, (0.25, 0.5, 0.75), weights=weights, method="inverted_cdf"))
        )

    def _fnmr_replicates(self, scores: Floats, fmr: float, threshold: float) -> Floats:
        """The FNMR in a bootstrap over people. Each replicate sets its own threshold, which has an error too."""
        impostors, weights, pairs = self._completed(scores)
        thresholds = np.full(self._counts.shape[1], threshold)
        if fmr * len(impostors) >= 1:
            # Only the closest impostors can set a threshold.
            count = min(int(REACH * fmr * weights.sum() / weights.mean()) + 30, len(impostors))
            closest = np.argpartition(impostors, count - 1)[:count]
            closest = closest[impostors[closest].argsort()]
            one, other = (self.person[side[pairs[closest]]] for side in (self.first, self.second))
            last = np.empty(len(thresholds), np.int64)
            _first_beyond(one, other, weights[closest], self._counts, fmr * weights.sum(), last)
            thresholds = np.nextafter(impostors[closest[last]], -np.inf)
        genuine = scores[self.genuine]
        undecided = np.flatnonzero((thresholds.min() < genuine) & (genuine <= thresholds.max()))
        owners, drawn = self._owner[undecided], self._counts[self._owners].astype(np.float32)
        refused = self._shares(genuine > thresholds.max()) @ drawn
        refused += (1 / self._pairs_each[owners]) @ (drawn[owners] * (genuine[undecided, None] > thresholds))
        return np.asarray(refused / np.maximum(drawn.sum(axis=0), 1))

    def _completed(self, scores: Floats) -> tuple[Floats, Floats, Ints]:
        """The scores, the weights and the positions of the impostor pairs whose comparison did not fail."""
        pairs = np.flatnonzero(~self.genuine)
        kept = np.isfinite(scores[pairs])
        return scores[pairs[kept]], self._impostor_weights[kept], pairs[kept]

    def _shares(self, chosen: Mask) -> Floats:
        """For each person, the share of their genuine pairs that is chosen."""
        return np.asarray(np.bincount(self._owner, chosen) / self._pairs_each)

    @cached_property
    def _counts(self) -> Ints:
        """How often each replicate draws each person, among those who are in a pair."""
        present = np.unique(self.person[np.append(self.first, self.second)])
        counts = subject_counts(len(present))
        return counts[np.searchsorted(present, np.arange(present[-1] + 1))]

    @cached_property
    def _owners(self) -> Ints:
        """The people who have a genuine pair."""
        return np.unique(self.person[self.first[self.genuine]])

    @cached_property
    def _owner(self) -> Ints:
        return np.searchsorted(self._owners, self.person[self.first[self.genuine]])

    @cached_property
    def _pairs_each(self) -> Ints:
        return np.bincount(self._owner)

    @cached_property
    def _impostor_weights(self) -> Floats:
        """A weight for each impostor pair, so that any two people count alike, however many images they have."""
        one, other = self.first[~self.genuine], self.second[~self.genuine]
        images = np.bincount(self.person[np.union1d(one, other)])
        return np.asarray(1 / (images[self.person[one]] * images[self.person[other]]))


def _share_beyond(margin: float, interquartile: float) -> float:
    """The FNMR, if the genuine pairs' margins follow Student's t with two degrees of freedom around this one.

    A small pilot seldom holds the few pairs that a size would break, but it does show how far the usual pair moves.
    Those few come from faults of segmentation, and so need a tail this heavy.
    """
    if not (math.isfinite(margin) and 0 < interquartile < math.inf):
        return float(margin < 0)
    # That distribution's quartiles are the square root of 2/3 from its middle.
    t = margin / interquartile * 2 * math.sqrt(2 / 3)
    return (1 - t / math.sqrt(2 + t**2)) / 2


@kernel
def _first_beyond(one: Ints, other: Ints, weights: Floats, counts: Ints, allowed: float, found: Ints) -> None:
    """For each replicate, the first of these pairs of people at which their weight passes `allowed`, or the last."""
    total = np.zeros(len(found))
    found[:] = 0
    for pair in range(len(weights) - 1):
        a, b = counts[one[pair]], counts[other[pair]]
        same = one[pair] == other[pair]  # two eyes of one person
        for replicate in range(len(found)):
            total[replicate] += weights[pair] * a[replicate] * (1 if same else b[replicate])
            found[replicate] += total[replicate] <= allowed


def bound_on_rise(rises: Floats, replicates: Floats) -> float:
    """A one-sided 95 % bound on the rise in FNMR, from each person's rise and a bootstrap's `replicates` of the mean.

    It allows for a person whom the sample missed, and who loses every pair.
    """
    from scipy.special import betaincinv

    people, lost = len(rises), max(int((rises == 1).sum() - (rises == -1).sum()), 0)
    # When whole people are lost the bootstrap's tail is a little short, and the exact bound is known.
    binomial = float(betaincinv(lost + 1, people - lost, 1 - ALPHA)) if lost < people else 1.0
    return max(binomial, bound_with_unseen(replicates, people, ALPHA))


def supported_fmr(fmr: float, impostor_pairs: int) -> float:
    """This rate, or else the lowest of one significant digit at which the pairs hold a few false matches."""
    if round(fmr * impostor_pairs, 6) >= FALSE_MATCHES:
        return fmr
    lowest = Fraction(FALSE_MATCHES, impostor_pairs)
    scale = 10 ** -math.floor(math.log10(lowest))
    return float(math.ceil(lowest * scale) / scale)
