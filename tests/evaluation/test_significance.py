from itertools import combinations

import numpy as np
import pytest
from scipy.stats import chi2

from irisassets.errors import InputError
from irisassets.evaluation import (
    contrasts,
    eer_replicates,
    error_rates,
    fvc_pairs,
    significance_bound,
    subject_counts,
)

# EERs in per cent, from Table 6 of Bergmüller et al.
TABLE_6 = {
    "caht": {"lg": 1.86, "qsw": 1.75, "dct": 1.74, "ko": 3.00},
    "wahet": {"lg": 6.65, "qsw": 6.88, "dct": 6.74, "ko": 9.40},
}


def test_the_bound_reproduces_the_16_claims_of_bergmueller_et_al():
    claims = [(TABLE_6["caht"][name], TABLE_6["wahet"][name], True) for name in TABLE_6["caht"]]
    claims += [(row[a], row[b], b == "ko") for row in TABLE_6.values() for a, b in combinations(row, 2)]
    verdicts = [abs(a - b) / 100 >= significance_bound(max(a, b) / 100, 104_608) for a, b, _ in claims]
    assert len(claims) == 16
    assert verdicts == [claim for _, _, claim in claims]


def test_at_the_bound_mcnemars_statistic_is_critical_when_no_errors_are_shared():
    difference = significance_bound(0.1, 4480)
    assert (4480 * difference) ** 2 / (2 * 4480 * 0.1) == pytest.approx(chi2.isf(0.01, 1))


def test_a_rate_in_per_cent_has_no_bound():
    with pytest.raises(InputError, match="fraction"):
        significance_bound(1.86, 104_608)


def alarms(trials, spoilt_shares):
    """How often each test tells apart two systems in which a bad image spoils all its pairs."""
    rng, counts, pairs = np.random.default_rng(0), subject_counts(60, 300), fvc_pairs(np.arange(300) // 5)
    found = []
    for _ in range(trials):
        eers, replicates, wrong = [], [], []
        for share in spoilt_shares:
            bad = rng.random(300) < share
            matching = pairs.genuine & ~bad[pairs.first] & ~bad[pairs.second]
            scores = rng.normal(size=len(matching)) - 5 * matching
            eers.append(error_rates(scores, pairs.genuine).eer)
            replicates.append(
                eer_replicates(scores, pairs.genuine, pairs.first // 5, pairs.second // 5, counts)
            )
            wrong.append((scores <= np.quantile(scores[~pairs.genuine], eers[-1])) != pairs.genuine)
        only_first, only_second = (wrong[0] & ~wrong[1]).sum(), (wrong[1] & ~wrong[0]).sum()
        mcnemar = (only_first - only_second) ** 2 / (only_first + only_second) > chi2.isf(0.05, 1)
        found.append((contrasts(np.diff(eers), np.diff(replicates, axis=0), 60).significant[0], mcnemar))
    return np.mean(found, axis=0)


def test_between_equal_systems_false_alarms_are_near_nominal_where_mcnemar_cries_wolf():
    by_subject, by_pair = alarms(300, (0.05, 0.05))
    assert 0.015 <= by_subject <= 0.08
    assert by_pair > 0.3


def test_a_planted_difference_in_eer_is_found():
    by_subject, _ = alarms(30, (0.03, 0.15))
    assert by_subject >= 0.9


@pytest.mark.parametrize("subjects", [10, 100])
def test_one_family_in_twenty_has_a_false_alarm_however_many_contrasts_it_holds(subjects):
    families = np.random.default_rng(1).normal(size=(200, 10, subjects))
    results = [contrasts(x.mean(axis=1), x @ subject_counts(subjects) / subjects, subjects) for x in families]
    assert 0.02 <= np.mean([result.significant.any() for result in results]) <= 0.09
    assert np.mean([((result.low > 0) | (result.high < 0)).any() for result in results]) > 0.3


def test_copies_of_a_contrast_cost_it_nothing():
    replicates = np.random.default_rng(2).normal(2.2, size=(1, 1000))
    alone, copied = (contrasts([2.2] * n, replicates.repeat(n, axis=0), 1000) for n in (1, 9))
    assert alone.p_adjusted[0] == pytest.approx(0.028, abs=0.012)
    assert set(copied.p_adjusted) == set(alone.p_adjusted)


def test_constant_and_undefined_contrasts_are_not_significant_and_spare_the_others():
    real = np.random.default_rng(3).normal(5, size=1000)
    patchy = np.where(np.arange(1000) < 200, np.nan, real)
    result = contrasts(
        [5, 0, 5, 5, np.nan], [real, np.zeros(1000), patchy, np.full(1000, np.nan), real], 1000
    )
    assert list(result.significant) == [True, False, False, False, False]
    np.testing.assert_allclose(result.p_adjusted, [1 / 1001, 1, np.nan, np.nan, np.nan])


@pytest.mark.parametrize("subjects", [1, 2, 3, 4, 5])
def test_five_subjects_prove_nothing_even_if_all_agree(subjects):
    changes = np.random.default_rng(4).normal(100, size=(3, subjects))
    replicates = changes @ subject_counts(subjects) / subjects
    assert not contrasts(changes.mean(axis=1), replicates, subjects).significant.any()


def test_a_change_in_two_subjects_of_many_proves_nothing():
    replicates = subject_counts(200)[:2].sum(axis=0, keepdims=True) / 200
    assert not contrasts([0.01], replicates, 200).significant[0]


def test_no_contrasts_give_no_verdicts():
    assert contrasts(np.empty(0), np.empty((0, 1000)), 10).significant.shape == (0,)
