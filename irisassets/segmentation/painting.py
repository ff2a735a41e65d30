"""What a masked picture of ISO/IEC 19794-6 looks like, and what that tells of its iris."""

import numpy as np

from irisassets.arrays import Grey

HALF_WIDTH, HALF_HEIGHT = 1.6, 1.2  # of the crop, in iris radii
SCLERA, EYELID = 200, 128
RIPPLE = 8  # grey levels by which compression disturbs flat paint


def painted_radius(image: Grey) -> float | None:
    """The iris's radius if this is a masked picture, whose size follows from it. Otherwise None.

    An iris can be as bright as the painted sclera. Its edge then vanishes, and only that size is left to go by.
    """
    height, width = image.shape
    radius = width / (2 * HALF_WIDTH)
    if not image.size or abs(height / (2 * HALF_HEIGHT * radius) - 1) > 0.03:
        return None
    if max(abs(int(corner) - EYELID) for corner in (image[0, 0], image[0, -1])) > RIPPLE:
        return None
    beside = image[:, [int(width / 2 + side * 1.1 * radius) for side in (-1, 1)]].astype(np.int16)
    lid, sclera = (np.mean(np.abs(beside - paint) <= RIPPLE) for paint in (EYELID, SCLERA))
    # The rest is the smoothed edges between the two paints.
    return radius if sclera > 0.05 and lid + sclera > 0.7 else None
