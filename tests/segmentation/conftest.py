import numpy as np
import pytest

from irisassets.datasets import synthetic
from irisassets.segmentation import Sizes


@pytest.fixture(scope="session")
def sizes():
    """Those of synthetic eyes in 320 x 240, which the segmenters see unscaled."""
    return Sizes((50, 160), (160, 280))


@pytest.fixture(scope="session")
def clean_eye():
    return synthetic.draw(1, "L", 1, difficulty=0)


@pytest.fixture(scope="session")
def eyes():
    """With lids, lashes, glints and blur."""
    return [synthetic.draw(subject, "R", 1) for subject in range(12)]


@pytest.fixture(scope="session")
def gap():
    """The greatest distance between corresponding points of two boundaries."""
    return lambda a, b: np.linalg.norm(a.points - b.points, axis=1).max()
