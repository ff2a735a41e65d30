"""One-to-many search: each probe against a gallery that holds one image of each eye (ISO/IEC 19795-1)."""

from dataclasses import dataclass

import numpy as np

from irisassets.arrays import Floats, Ints
from irisassets.evaluation.rates import threshold_at_far

MOST_IN_GALLERY, MOST_SEARCHES = 1000, 2000
FPIR = 0.01
_SEED = 2009


@dataclass(frozen=True, eq=False)
class Searches:
    """Image numbers. `mates` is the place in the gallery of each probe's eye."""

    gallery: Ints
    probes: Ints
    mates: Ints
    sampled: bool


def searches(
    eyes: Ints, most_in_gallery: int = MOST_IN_GALLERY, most_searches: int = MOST_SEARCHES
) -> Searches:
    """Each eye's first image is enrolled, and its others are searched for. Beyond the limits, a seeded sample is."""
    rng = np.random.default_rng(_SEED)
    classes, first, images = np.unique(eyes, return_index=True, return_counts=True)
    # An eye with a single image yields no search, so it is the first to be left out.
    enrolled = np.sort(np.argsort(rng.random(len(classes)) + (images == 1))[:most_in_gallery])
    others = np.setdiff1d(np.flatnonzero(np.isin(eyes, classes[enrolled])), first)
    probes = np.sort(rng.permutation(others)[:most_searches])
    mates = np.searchsorted(classes[enrolled], eyes[probes])
    return Searches(first[enrolled], probes, mates, sampled=len(enrolled) + len(probes) < len(eyes))


def identification_rates(scores: Floats, mates: Ints) -> tuple[float, float | None]:
    """The rank-1 rate, and the FNIR at `FPIR`, from the distances of each probe (rows) to the gallery (columns).

    FNIR and FPIR are the false negative and the false positive identification rate.

    With its mate taken out of the gallery, each probe also serves as the search for a stranger. A tie for first
    place is a miss. The FNIR is None if the searches are too few for one false positive.
    """
    is_mate = np.arange(scores.shape[1]) == mates[:, None]
    mate, closest_other = scores[is_mate], np.where(is_mate, np.inf, scores).min(axis=1)
    threshold = threshold_at_far(closest_other, FPIR)
    return float(np.mean(mate < closest_other)), None if threshold is None else float(
        np.mean(mate > threshold)
    )
