"""Grey-level reconstruction, which removes glints from a pupil without blurring its edge."""

import cv2
import numpy as np

from irisassets.arrays import Array, Grey
from irisassets.kernels import kernel


def fill_holes(image: Array) -> Grey:
    """Lower each bright spot to the level at which it would join the border."""
    marker = image.copy()
    marker[1:-1, 1:-1] = 0
    return reconstruct(marker, image)


# With scikit-image's `reconstruction`, OSIRIS takes 30 ms longer an image.
def reconstruct(marker: Array, ceiling: Array) -> Grey:
    """Dilate `marker` with a cross, never above `ceiling`, until nothing changes.

    Levels spread along columns and rows in turn. Only the former vectorises, so the latter is done transposed.
    """
    levels, upright, transposed = marker.copy(), np.ascontiguousarray(ceiling), cv2.transpose(ceiling)
    while True:
        _spread_along_columns(levels, upright)
        turned = cv2.transpose(levels)
        if not _spread_along_columns(turned, transposed):
            return levels
        cv2.transpose(turned, levels)


@kernel
def _spread_along_columns(levels: Array, ceiling: Array) -> bool:
    """Downwards and then upwards. Whether any level rose."""
    last, risen = len(levels) - 1, np.uint8(0)
    for step in range(2 * last):
        y, behind = (step + 1, step) if step < last else (2 * last - step - 1, 2 * last - step)
        for x in range(levels.shape[1]):
            level = min(max(levels[y, x], levels[behind, x]), ceiling[y, x])
            risen = max(risen, np.uint8(level - levels[y, x]))
            levels[y, x] = level
    return bool(risen > 0)
