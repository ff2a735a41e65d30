import numpy as np
import pytest
from scipy.stats import norm

from irisassets.errors import InputError
from irisassets.evaluation import d_prime, error_rates, roc, threshold_at_far


def labelled(genuines, impostors):
    scores = np.concatenate([genuines, impostors]).astype(np.float32)
    return scores, np.arange(len(scores)) < len(genuines)


def bell(mean, size):
    return norm.ppf((np.arange(size) + 0.5) / size, loc=mean)


@pytest.mark.parametrize(
    ("genuines", "impostors", "expected"),
    [
        ([0.1, 0.2], [0.3, 0.4], (0, 0, 0, 0)),
        ([0.1, 0.2, 0.3, 0.3], [0.3, 0.4, 0.5, 0.6], (0, 0.125, 0.25, 0.5)),
        ([0.5, 0.5], [0.5, 0.5], (0, 0.5, 1, 1)),
        ([0.3, 0.4], [0.1, 0.2], (1, 1, 1, 1)),
        ([0.1, 0.1, 0.1, np.inf], [0.4, 0.5, np.inf, np.inf], (0.25, 0.25, 0.25, 0.25)),
    ],
)
def test_rates_equal_worked_examples(genuines, impostors, expected):
    rates = error_rates(*labelled(genuines, impostors))
    assert (rates.eer_low, rates.eer, rates.eer_high, rates.frr_at_far0) == expected


def test_rates_of_two_normal_distributions_are_the_theoretical_ones():
    scores, genuine = labelled(bell(0, 5000), bell(4, 50_000))
    rates = error_rates(scores, genuine)
    assert rates.eer == pytest.approx(norm.cdf(-2), abs=2e-4)
    assert rates.frr_at_far_1e3 == pytest.approx(norm.sf(norm.ppf(1e-3, loc=4)), abs=0.002)
    assert rates.frr_at_far_1e4 == pytest.approx(norm.sf(norm.ppf(1e-4, loc=4)), abs=0.01)
    assert d_prime(scores, genuine) == pytest.approx(4, abs=0.001)


@pytest.mark.parametrize(("impostors", "known"), [(999, [0, 0]), (1000, [1, 0]), (10_000, [1, 1])])
def test_a_far_needs_enough_impostors_to_allow_one_false_accept(impostors, known):
    rates = error_rates(*labelled([0], np.arange(impostors)))
    assert [rate is not None for rate in (rates.frr_at_far_1e3, rates.frr_at_far_1e4)] == known


@pytest.mark.parametrize("precision", [np.float32, np.float64])
@pytest.mark.parametrize(("far", "accepted"), [(0, 0), (0.01, 1), (0.29, 29), (0.295, 29)])
def test_the_threshold_accepts_as_many_impostors_as_the_far_allows(far, accepted, precision):
    scores = np.random.default_rng(0).random(100).astype(precision)
    assert (scores <= threshold_at_far(scores, far)).sum() == accepted


@pytest.mark.parametrize("worst", [1, np.inf])
def test_failed_comparisons_are_never_accepted_through_a_tie(worst):
    failed = np.full(1000, worst, np.float32)
    assert not (failed <= threshold_at_far(failed, 0.5)).any()
    assert error_rates(*labelled([0.2, worst], failed)).frr_at_far_1e3 == 0.5


def test_d_prime_leaves_out_infinite_scores_and_needs_some_spread():
    assert d_prime(*labelled([0, 2, np.inf], [4, 6])) == 4
    assert d_prime(*labelled([0.1] * 3, [0.7] * 3)) is None
    assert d_prime(*labelled([], [4, 6])) is None


def test_a_thinned_roc_holds_true_points_from_end_to_end_and_keeps_its_tails():
    scores, genuine = labelled(bell(0, 2000), bell(3, 20_000))
    threshold, far, frr = roc(scores, genuine, points=50)
    assert 40 <= len(threshold) <= 50
    assert list(far) == [np.mean(scores[~genuine] <= t) for t in threshold]
    assert list(frr) == [np.mean(scores[genuine] > t) for t in threshold]
    assert (far[0], frr[0], far[-1], frr[-1]) == (0, 1, 1, 0)
    assert ((far > 0) & (far < 0.01)).sum() >= 5


@pytest.mark.parametrize(
    ("genuines", "impostors", "message"),
    [([1], [], "0 impostor"), ([], [1], "0 genuine"), ([np.nan], [1], "NaN")],
)
def test_scores_without_error_rates_are_refused(genuines, impostors, message):
    with pytest.raises(InputError, match=message):
        error_rates(*labelled(genuines, impostors))


def test_a_far_in_per_cent_is_refused():
    with pytest.raises(InputError, match="fraction"):
        threshold_at_far(np.arange(100.0), 1)
