import numpy as np
import pytest
from scipy.stats import binomtest

from irisassets.evaluation import mean_replicates, subject_counts
from irisassets.evaluation.cost import bound_on_rise


def bound(rises):
    return bound_on_rise(rises, mean_replicates(rises, np.arange(len(rises)), subject_counts(len(rises))))


def bound_when(changed, people, rise):
    return bound(np.where(np.arange(people) < changed, rise, 0.0))


@pytest.mark.parametrize(("lost", "people"), [(0, 1), (0, 10), (0, 224), (1, 50), (2, 224), (5, 224), (4, 4)])
def test_when_whole_people_are_lost_or_none_the_bound_is_clopper_and_pearsons(lost, people):
    exact = binomtest(lost, people, alternative="less").proportion_ci(0.95).high
    assert exact - 1e-9 <= bound_when(lost, people, 1) <= 1.02 * exact


def test_the_bound_grows_without_a_jump_as_more_people_change():
    steps = np.diff([bound_when(changed, 100, 0.2) for changed in range(40)])
    assert 0 < steps.min() <= steps.max() < 2 * 0.2 / 100


def test_when_many_people_change_the_bound_is_near_the_bootstraps():
    rises = np.random.default_rng(0).binomial(2, 0.3, 1000) / 2
    replicates = mean_replicates(rises, np.arange(1000), subject_counts(1000))
    assert bound(rises) == pytest.approx(np.quantile(replicates, 0.95), abs=0.002)


@pytest.mark.parametrize(("share", "severity"), [(0.02, 1), (0.08, 1), (0.1, 0.4), (1, 0.05)])
def test_the_bound_covers_the_true_rise_95_times_in_100(share, severity):
    rng, covered = np.random.default_rng(1), []
    for _ in range(200):
        pairs = rng.choice([10, 20, 45], 50)
        rises = rng.binomial(pairs, severity * (rng.random(50) < share)) / pairs
        covered.append(bound(rises) >= share * severity)
    assert np.mean(covered) >= 0.93


def test_gains_do_not_take_the_bound_below_that_of_no_change():
    assert bound(np.array([-1.0, 1, -1])) >= 1 - 0.05 ** (1 / 3) - 1e-9
