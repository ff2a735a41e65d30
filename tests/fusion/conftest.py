import numpy as np
import pytest


@pytest.fixture
def drawn():
    """The mask of a ring between two concentric circles, drawn without the product's help."""

    def draw(pupil=40, limbus=100, x=160, y=120):
        rows, columns = np.mgrid[:240, :320]
        radii = np.hypot(columns - x, rows - y)
        return (radii > pupil) & (radii <= limbus)

    return draw
