import numpy as np
import pytest

from irisassets.errors import Failure
from irisassets.segmentation import Contour, Ellipse
from irisassets.segmentation.boundaries import ANGLES, around, from_parameters, ring
from irisassets.segmentation.errors import errors

TILTED = Ellipse(100, 80, 50, 30, 0.6)
DIAMOND = Contour(np.arange(4) * np.pi / 2, np.array([(10.0, 0), (0, 10), (-10, 0), (0, -10)]))


def test_an_ellipses_points_follow_the_parametric_angle():
    turned = (50 * np.cos(ANGLES - 0.6) + 30j * np.sin(ANGLES - 0.6)) * np.exp(0.6j)
    assert TILTED.points @ (1, 1j) == pytest.approx(100 + 80j + turned)


def test_a_fit_recovers_an_ellipse_from_half_of_it(gap):
    assert gap(Ellipse.fit(TILTED.points[:256]), TILTED) < 0.05


@pytest.mark.parametrize("points", [TILTED.points[:5], np.zeros((20, 2))])
def test_too_few_distinct_points_fit_no_ellipse(points):
    with pytest.raises(Failure):
        Ellipse.fit(points)


def test_a_contour_runs_straight_between_its_vertices_and_closes():
    assert DIAMOND.points[[0, 64, 448]] == pytest.approx(np.array([(10, 0), (5, 5), (5, -5)]))


@pytest.mark.parametrize("boundary", [TILTED, DIAMOND])
def test_a_boundary_survives_storage_as_parameters(boundary):
    assert np.array_equal(from_parameters(boundary.parameters).points, boundary.points)


def test_a_ring_is_what_lies_between_its_boundaries():
    y, x = np.indices((100, 120))
    inner, outer = np.hypot(x - 95, y - 45) - 15, np.hypot(x - 90, y - 50) - 40
    wrong = ring(Ellipse.circle(95, 45, 15), Ellipse.circle(90, 50, 40), x.shape) ^ (inner > 0) & (outer < 0)
    assert np.minimum(abs(inner), abs(outer))[wrong].max() < 1


def test_errors_of_a_worked_example():
    truth, mask = np.zeros((2, 10, 10), np.bool_)
    truth[:2], mask[1:5] = True, True  # 10 of 20 missed, 30 of 80 added
    assert errors(mask, truth) == pytest.approx((0.4, (10 / 20 + 30 / 80) / 2))
    assert errors(np.zeros_like(truth), truth) == pytest.approx((0.2, 0.5))


def test_interpolating_round_a_circle_equals_numpys_with_a_period():
    angles, values = np.random.default_rng(0).uniform(-7, 7, (2, 9))
    (found,) = around(ANGLES, angles, values)
    assert np.array_equal(found, np.interp(ANGLES, angles, values, period=2 * np.pi))
