from itertools import combinations

import numpy as np
import pytest

from irisassets.errors import InputError
from irisassets.evaluation import dominant_eyes, failed_images, fvc_pairs


def listed(pairs):
    return list(zip(pairs.first.tolist(), pairs.second.tolist(), pairs.genuine.tolist(), strict=True))


@pytest.mark.parametrize("impostors", ["first", "all"])
@pytest.mark.parametrize("eyes", [[], [4], [4, 4], [7, 2], [5, 3, 5, 9, 3, 3, 0, 5, 9, 1]])
def test_pairs_are_those_of_the_protocol_in_order(eyes, impostors):
    expected = [
        (i, j, eyes[i] == eyes[j])
        for i, j in combinations(range(len(eyes)), 2)
        if eyes[i] == eyes[j] or impostors == "all" or (eyes.index(eyes[i]), eyes.index(eyes[j])) == (i, j)
    ]
    pairs = fvc_pairs(np.array(eyes, int), impostors)
    assert listed(pairs) == expected
    assert not pairs.sampled


def test_448_eyes_of_five_images_give_the_counts_of_wild_et_al():
    genuine = fvc_pairs(np.arange(2240) // 5).genuine
    assert (genuine.sum(), (~genuine).sum()) == (4480, 100_128)


@pytest.mark.parametrize("impostors", ["first", "all"])
def test_beyond_the_cap_impostors_are_a_repeatable_sample_and_genuine_pairs_all_stay(impostors):
    eyes = np.arange(90) % 30
    everything, sample = listed(fvc_pairs(eyes, impostors)), fvc_pairs(eyes, impostors, cap=100)
    assert sample.sampled
    assert (sample.genuine.sum(), (~sample.genuine).sum()) == (90, 100)
    assert listed(sample) == sorted(set(listed(sample)) & set(everything))
    assert listed(sample) == listed(fvc_pairs(eyes, impostors, cap=100))


def test_exactly_the_cap_is_no_sample():
    assert not fvc_pairs(np.arange(5), cap=10).sampled


def test_a_sample_of_twenty_billion_pairs_is_spread_evenly_over_the_images():
    pairs = fvc_pairs(np.arange(200_000), cap=20_000)
    uses, _ = np.histogram([pairs.first, pairs.second], bins=10, range=(0, 200_000))
    assert uses == pytest.approx(4000, rel=0.06)


def test_an_unknown_protocol_is_refused():
    with pytest.raises(InputError, match="first, all"):
        fvc_pairs(np.arange(4), "some")


@pytest.mark.parametrize(
    ("images", "dominant"),
    [
        ([3, 3, 3, 100], [3]),
        ([2, 40], [1]),
        ([100] * 10 + [3] * 200, list(range(10))),
        ([5] * 100 + [20], []),  # many more pairs than the others, but far from half of all
        ([10, 10, 10], []),
        ([1, 1, 1], []),
    ],
)
def test_eyes_dominate_if_they_are_unusually_large_and_supply_most_genuine_pairs(images, dominant):
    assert np.flatnonzero(dominant_eyes(np.repeat(np.arange(len(images)), images))).tolist() == dominant


@pytest.mark.parametrize("unusable", [[], [0], [1], [2, 5]])
def test_failed_comparisons_are_traced_to_their_images(unusable):
    pairs = fvc_pairs(np.array([0, 0, 1, 1, 2, 2, 2, 3]))
    failed = np.isin(pairs.first, unusable) | np.isin(pairs.second, unusable)
    assert np.flatnonzero(failed_images(pairs.first, pairs.second, failed, 8)).tolist() == unusable
