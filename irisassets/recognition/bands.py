"""The ten circular signals that LG and QSW both code."""

import numpy as np
from numpy.typing import NDArray

from irisassets.arrays import Grey
from irisassets.errors import Failure
from irisassets.recognition.extractor import FEATURELESS, is_featureless
from irisassets.recognition.rubber_sheet import COLUMNS

BANDS = 10
BAND_HEIGHT = 5  # so the 14 rows nearest the limbus, where the eyelids are, go unused


def band_signals(texture: Grey) -> NDArray[np.float32]:
    """The mean of each band's rows, from -0.5 to 0.5. Shape (10, 512)."""
    sums = texture[: BANDS * BAND_HEIGHT].astype(np.float32).reshape(BANDS, BAND_HEIGHT, COLUMNS).sum(axis=1)
    if is_featureless(sums):
        raise Failure(FEATURELESS)
    return np.asarray(sums / BAND_HEIGHT / 255 - 0.5, np.float32)
