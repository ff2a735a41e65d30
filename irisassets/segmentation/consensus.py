"""Consensus: one segmentation from several, by their agreement. It needs no ground truth."""

from collections.abc import Mapping

import numpy as np

from irisassets.arrays import Grey
from irisassets.errors import Failure
from irisassets.segmentation.boundaries import Boundary, Ellipse
from irisassets.segmentation.segmenter import Segmentation, Sizes

VERSION = 1


def fuse(image: Grey, candidates: Mapping[str, Segmentation], sizes: Sizes) -> Segmentation:
    """Fit each boundary to the candidates that agree on it."""
    rings = [(each.pupil, each.limbus) for each in candidates.values() if each.pupil and each.limbus]
    if not rings:
        raise Failure("no segmenter found an iris")
    pupil, pupil_support = _agreed([ring[0] for ring in rings])
    limbus, limbus_support = _agreed([ring[1] for ring in rings])
    if pupil.radius >= limbus.radius:
        raise Failure("the segmenters agree on no ring")
    confidence = min(pupil_support, limbus_support) / len(candidates)
    return Segmentation(pupil, limbus, (image.shape[0], image.shape[1]), confidence=confidence)


def _agreed(boundaries: list[Boundary]) -> tuple[Ellipse, float]:
    circles = np.array([(each.x, each.y, each.radius) for each in boundaries])
    gaps = np.linalg.norm(circles[:, None] - circles, axis=2) / circles[:, 2:].clip(min=1)
    agreement = np.exp(-((gaps / 0.1) ** 2))
    best = agreement[agreement.sum(axis=1).argmax()]
    points = np.vstack([each.points for each, near in zip(boundaries, best, strict=True) if near > 0.3])
    return Ellipse.fit(points), float(best.sum())
