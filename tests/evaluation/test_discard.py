import numpy as np
import pytest

from irisassets.errors import InputError
from irisassets.evaluation import discard, subject_counts

QUALITY = np.array([10, 20, 20, 30, 40, 50, 60, 70, 80, 90.0])
ERROR = np.isin(np.arange(10), [0, 2, 5])


def test_the_worked_example_in_any_order():
    order = np.random.default_rng(0).permutation(10)
    curve = discard.curve(QUALITY[order], ERROR[order])
    assert curve.discarded[:6] == pytest.approx([0, 0.1, 0.3, 0.4, 0.5, 0.6])
    assert curve.fnmr[:6] == pytest.approx([3 / 10, 2 / 9, 1 / 7, 1 / 6, 1 / 5, 0])
    assert curve.least_quality[:3].tolist() == [10, 20, 30]
    assert discard.partial_area(curve) == pytest.approx((0.052222 - 0.04) / (0.3 * 0.2 - 0.04), abs=1e-4)


def test_the_area_runs_from_about_0_for_a_perfect_measure_to_1_for_a_constant():
    error = np.arange(10_000) < 500
    assert 0 < discard.partial_area(discard.curve(np.arange(10_000.0), error)) < 0.01
    assert discard.partial_area(discard.curve(np.zeros(10_000), error)) == pytest.approx(1)


def test_without_errors_there_is_no_area():
    assert np.isnan(discard.partial_area(discard.curve(QUALITY, np.zeros(10, bool))))


def test_a_replicate_is_the_area_of_the_drawn_subjects_pairs():
    random = np.random.default_rng(1)
    quality = np.append(random.integers(0, 25, 58), [-np.inf, -np.inf])
    subject, counts = random.integers(0, 8, 60), subject_counts(8)[:, :100]
    error = (random.random(60) < 0.3) & (subject < 2)
    expected = [
        discard.partial_area(discard.curve(quality.repeat(times), error.repeat(times)))
        for times in counts[subject].T
    ]
    assert 0 < np.isnan(expected).sum() < 50
    assert discard.area_replicates(quality, error, subject, counts) == pytest.approx(expected, nan_ok=True)


@pytest.mark.parametrize(
    ("impostors", "errors"),
    [(np.arange(1000) + 500.0, 5), (np.arange(1000) + 79.5, 20), (np.arange(999) + 79.5, 5)],
    ids=["a good system", "a poor system", "too few impostors"],
)
def test_the_threshold_is_that_of_the_fmr_unless_it_leaves_under_5_per_cent_of_errors(impostors, errors):
    genuine = np.arange(1.0, 101)
    assert (genuine > discard.starting_threshold(genuine, impostors)).sum() == errors


def test_a_quality_of_nan_is_refused():
    with pytest.raises(InputError, match="1 of them NaN"):
        discard.curve(np.array([1, np.nan]), np.array([True, False]))
