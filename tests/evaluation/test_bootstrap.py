import numpy as np
import pytest
from scipy import optimize, stats

from irisassets.errors import InputError
from irisassets.evaluation import (
    eer_interval,
    eer_replicates,
    error_rates,
    fvc_pairs,
    interval,
    mean_replicates,
    subject_counts,
)


def test_every_replicate_draws_as_many_subjects_as_there_are_and_always_the_same():
    counts = subject_counts(30)
    subject_counts.cache_clear()
    assert counts.shape == (30, 1000)
    assert set(counts.sum(axis=0)) == {30}
    assert np.array_equal(counts, subject_counts(30))


@pytest.mark.parametrize("subjects", [2, 12])
@pytest.mark.parametrize("step", [1e-6, 0.1, 1, 100], ids=["no ties", "ties", "long ties", "all tied"])
@pytest.mark.parametrize("gap", [-9, 1.5, 9])
def test_a_replicate_is_the_eer_of_the_pairs_repeated_by_their_weights(subjects, step, gap):
    rng = np.random.default_rng(0)
    pairs = fvc_pairs(np.arange(6 * subjects) // 3, "all")
    first, second = pairs.first // 6, pairs.second // 6
    scores = np.round((rng.normal(size=len(first)) - gap * pairs.genuine) / step)
    scores[pairs.first == 1] = np.inf
    counts = subject_counts(subjects, 40)
    weights = np.where((first == second)[:, None], counts[first], counts[first] * counts[second])
    expected = [error_rates(scores.repeat(w), pairs.genuine.repeat(w)).eer for w in weights.T]
    assert eer_replicates(scores, pairs.genuine, first, second, counts) == pytest.approx(expected, abs=1e-7)


def test_a_replicate_without_impostors_has_no_eer():
    counts = np.array([[1, 2, 0], [1, 0, 2]])
    eers = eer_replicates([0.1, 0.5, 0.1], [True, False, True], [0, 0, 1], [0, 1, 1], counts)
    np.testing.assert_array_equal(eers, [0, np.nan, np.nan])


def test_a_mean_weighs_each_value_by_its_subjects_count_and_skips_nan():
    counts = np.array([[1, 2, 0], [1, 1, 0], [1, 0, 3]])
    means = mean_replicates([1, 3, 8, np.nan], [0, 0, 1, 2], counts)
    np.testing.assert_allclose(means, [12 / 3, 16 / 5, np.nan])


def test_with_few_subjects_the_interval_of_a_mean_is_about_students():
    values = stats.norm.ppf((np.arange(12) + 0.5) / 12)
    replicates = mean_replicates(values, np.arange(12), subject_counts(12, 20_000))
    assert interval(replicates, 12) == pytest.approx(
        stats.t.interval(0.95, 11, scale=stats.sem(values)), rel=0.04
    )


def test_an_interval_is_the_middle_95_per_cent_unless_too_many_replicates_are_undefined():
    assert interval(np.append(np.arange(1001), [np.nan] * 10), 10**9) == pytest.approx((25, 975))
    assert np.isnan(interval(np.append(np.arange(900), [np.nan] * 100), 10**9)).all()


@pytest.mark.parametrize("subject", [[0, 3], [-1, 0], [0]])
def test_subjects_that_do_not_fit_the_counts_are_refused(subject):
    with pytest.raises(InputError, match="ubject"):
        eer_replicates([0.1, 0.5], [True, False], [0, 0], subject, subject_counts(3))


def test_faultless_pairs_leave_an_eer_the_binomial_interval_over_the_eyes():
    exact = stats.binomtest(0, 30).proportion_ci(0.95)
    assert eer_interval(np.zeros(1000), 15, 30) == pytest.approx((0, exact.high))


@pytest.mark.parametrize(
    ("bad_images", "bad_eyes", "gap"),
    [(0, 0, 5), (0, 0, 3), (0.01, 0, 9), (0, 0.03, 9), (0, 0.08, 9)],
    ids=["small overlap", "large overlap", "bad images", "few bad eyes", "many bad eyes"],
)
def test_the_interval_of_90_genuine_pairs_covers_the_true_eer_95_times_in_100(bad_images, bad_eyes, gap):
    rng, eye = np.random.default_rng(0), np.arange(90) // 3
    pairs = fvc_pairs(eye)
    first, second, genuine = pairs.first, pairs.second, pairs.genuine
    # Both kinds of score are normal with variance 1, but a genuine pair with a bad image scores like an impostor.
    spoilt = 1 - (1 - bad_images) ** 2 * (1 - bad_eyes)
    threshold = optimize.brentq(
        lambda t: stats.norm.cdf(t) - spoilt * stats.norm.sf(t) - (1 - spoilt) * stats.norm.sf(t + gap), -9, 9
    )
    covered = 0
    for _ in range(200):
        bad = (rng.random(90) < bad_images) | (rng.random(30) < bad_eyes)[eye]
        own = np.where(genuine, rng.normal(size=15)[first // 6], rng.normal(size=len(first)))
        scores = (own + rng.normal(size=len(first))) / np.sqrt(2) - gap * (
            genuine & ~bad[first] & ~bad[second]
        )
        replicates = eer_replicates(scores, genuine, first // 6, second // 6, subject_counts(15))
        low, high = eer_interval(replicates, 15, 30)
        covered += low <= stats.norm.cdf(threshold) <= high
    assert covered >= 190
