import numpy as np
import pytest
from scipy.stats import binomtest

from irisassets.errors import InputError
from irisassets.evaluation import mean_replicates, rise_in_rejections, subject_counts


def rise_when(changed, subjects, pairs_lost):
    """The first `changed` subjects each lose some of their 20 genuine pairs."""
    subject, pair = np.divmod(np.arange(20 * subjects), 20)
    after = (subject < changed) & (pair < pairs_lost)
    return rise_in_rejections(np.zeros_like(after), after, subject, subject_counts(subjects))


@pytest.mark.parametrize(
    ("lost", "subjects"), [(0, 1), (0, 10), (0, 224), (1, 50), (2, 224), (5, 224), (4, 4)]
)
def test_when_whole_subjects_are_lost_or_none_the_bound_is_clopper_and_pearsons(lost, subjects):
    result = rise_when(lost, subjects, 20)
    exact = binomtest(lost, subjects, alternative="less").proportion_ci(0.95).high
    assert (result.rise, result.subjects_changed) == (lost / subjects, lost)
    assert exact - 1e-9 <= result.upper <= 1.02 * exact


def test_the_bound_grows_without_a_jump_as_more_subjects_change():
    steps = np.diff([rise_when(changed, 100, 4).upper for changed in range(40)])
    assert 0 < steps.min() <= steps.max() < 2 * 0.2 / 100


def test_when_many_subjects_change_the_bound_is_near_the_bootstraps():
    after, subject, counts = (
        np.random.default_rng(0).random(2000) < 0.3,
        np.arange(2000) // 2,
        subject_counts(1000),
    )
    result = rise_in_rejections(np.zeros_like(after), after, subject, counts)
    assert result.upper == pytest.approx(
        np.quantile(mean_replicates(after, subject, counts), 0.95), abs=0.002
    )


@pytest.mark.parametrize(("share", "severity"), [(0.02, 1), (0.08, 1), (0.1, 0.4), (1, 0.05)])
def test_the_bound_covers_the_true_rise_95_times_in_100(share, severity):
    rng, covered = np.random.default_rng(1), []
    for _ in range(200):
        subject = np.arange(50).repeat(rng.choice([10, 20, 45], 50))
        after = rng.random(len(subject)) < severity * (rng.random(50) < share)[subject]
        upper = rise_in_rejections(np.zeros_like(after), after, subject, subject_counts(50)).upper
        covered.append(upper >= share * severity)
    assert np.mean(covered) >= 0.93


def test_gains_offset_losses_and_subjects_without_genuine_pairs_add_no_certainty():
    result = rise_in_rejections(
        [True, True, False, False], [False, False, True, False], [0, 0, 1, 2], subject_counts(50)
    )
    assert (result.rise, result.subjects_changed) == (-0.25, 2)
    assert result.upper >= 1 - 0.05 ** (1 / 3)


def test_without_genuine_pairs_there_is_no_rise():
    with pytest.raises(InputError, match="at least one"):
        rise_in_rejections([], [], [], subject_counts(3))
