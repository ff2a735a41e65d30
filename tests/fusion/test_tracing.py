import numpy as np
import pytest

from irisassets.fusion.tracing import prune, trace


def radii(points, x=160, y=120):
    return np.hypot(*(points - (x, y)).T)


def test_points_lie_on_their_own_boundary(drawn):
    traced = trace(drawn())
    assert radii(traced.pupil) == pytest.approx(40, abs=1.5)
    assert radii(traced.limbus) == pytest.approx(100, abs=1.5)
    assert 380 <= len(traced.limbus) <= 400  # two on each of 100 rows and 100 columns


def test_the_border_of_the_image_is_no_boundary(drawn):
    traced = trace(drawn(x=70, y=170))
    assert radii(traced.limbus, 70, 170) == pytest.approx(100, abs=1.5)


def test_holes_are_not_taken_for_the_pupil(drawn):
    mask = drawn()
    mask[30:60:6, 130:190:6] = False  # many, but closed
    mask[115:125, 75:85] = False  # too large to close: the shorter gap of its rows, pruned in its columns
    assert radii(trace(mask).pupil) == pytest.approx(40, abs=1.5)


def test_the_gaps_of_many_lashes_are_not_taken_for_the_pupil(drawn):
    mask = drawn()
    for left in range(100, 220, 16):
        mask[:70, left : left + 8] = False
    pupil = trace(mask).pupil
    assert len(pupil) > 100
    assert radii(pupil) == pytest.approx(40, abs=1.5)


def test_pruning_drops_the_far_and_the_near_point():
    angles = np.linspace(0, 2 * np.pi, 60, endpoint=False)
    circle = 50 * np.column_stack([np.cos(angles), np.sin(angles)])
    assert np.array_equal(prune(np.vstack([circle, [[90, 0], [0, 5]]])), circle)
