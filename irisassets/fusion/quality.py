"""The eleven features from which a segmentation's error is predicted (Table 1 of Wild et al. 2016)."""

import cv2
import numpy as np

from irisassets.arrays import Floats, Grey
from irisassets.segmentation.boundaries import Boundary
from irisassets.segmentation.segmenter import Segmentation

FEATURES = (
    "pupil_x",
    "pupil_y",
    "pupil_radius",
    "iris_x",
    "iris_y",
    "iris_radius",
    "iris_area",
    "pupil_contrast",
    "limbus_contrast",
    "iris_mean",
    "iris_deviation",
)
BAND = 5  # pixels on either side of a boundary
_OFFSETS = np.arange(-BAND, BAND)[:, None] + 0.5


def features(image: Grey, segmentation: Segmentation) -> Floats | None:
    """The values of `FEATURES`, in pixels and grey levels. A failed segmentation has none."""
    pupil, limbus = segmentation.pupil, segmentation.limbus
    if pupil is None or limbus is None:
        return None
    mean, deviation = cv2.meanStdDev(image, mask=segmentation.ring.view(np.uint8))
    return np.array(
        [
            *(pupil.x, pupil.y, pupil.radius),
            *(limbus.x, limbus.y, limbus.radius),
            np.count_nonzero(segmentation.ring),
            *(_contrast(image, pupil), _contrast(image, limbus)),
            *(mean.item(), deviation.item()),
        ],
        np.float64,
    )


def _contrast(image: Grey, boundary: Boundary) -> float:
    """How much the bands inside and outside differ in mean, where both lie within the image."""
    x, y = boundary.points[::4].T
    angles = np.arctan2(y - boundary.y, x - boundary.x)
    columns = np.rint(x + _OFFSETS * np.cos(angles)).astype(np.intp)
    rows = np.rint(y + _OFFSETS * np.sin(angles)).astype(np.intp)
    seen = ((columns >= 0) & (columns < image.shape[1]) & (rows >= 0) & (rows < image.shape[0])).all(axis=0)
    if not seen.any():
        return 0.0
    bands = image[rows[:, seen], columns[:, seen]]
    return float(abs(bands[BAND:].mean() - bands[:BAND].mean()))
