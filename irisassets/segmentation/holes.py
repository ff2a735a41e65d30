"""Grey-level reconstruction, which removes glints from a pupil without blurring its edge."""

import numpy as np

from irisassets.arrays import Array, Grey
from irisassets.kernels import kernel


def fill_holes(image: Array) -> Grey:
    """Lower each bright spot to the level at which it would join the border."""
    marker = image.copy()
    marker[1:-1, 1:-1] = 0
    reconstruct(marker, np.ascontiguousarray(image))
    return marker


# With scikit-image's `reconstruction`, OSIRIS takes 44 ms an image instead of 13.
@kernel
def reconstruct(marker: Grey, ceiling: Grey) -> None:
    """Dilate `marker` with a cross, never above `ceiling`, until nothing changes."""
    height, width = marker.shape
    unswept = np.ones(height, np.bool_)
    rising, downwards = True, True
    while rising:
        rising = False
        for step in range(height):
            y = step if downwards else height - 1 - step
            row, limit = marker[y], ceiling[y]
            upper, lower = marker[max(y - 1, 0)], marker[min(y + 1, height - 1)]
            rise = np.uint8(0)
            for x in range(width):
                level = min(max(row[x], upper[x], lower[x]), limit[x])
                rise = max(rise, np.uint8(level - row[x]))
                row[x] = level
            if rise or unswept[y]:
                rising, unswept[y] = True, False
                level = np.uint8(0)
                for x in range(width):
                    level = row[x] = min(max(level, row[x]), limit[x])
                for x in range(width):
                    back = np.uint64(width - 1 - x)
                    level = row[back] = min(max(level, row[back]), limit[back])
        downwards = not downwards
