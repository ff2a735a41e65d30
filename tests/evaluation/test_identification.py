import numpy as np

from irisassets.evaluation import identification_rates, searches


def test_each_eyes_first_image_is_enrolled_and_its_others_are_searched_for():
    found = searches(np.array([7, 3, 7, 5, 3, 7]))
    assert (found.gallery.tolist(), found.probes.tolist()) == ([1, 3, 0], [2, 4, 5])
    assert (found.mates.tolist(), found.sampled) == ([2, 0, 2], False)


def test_a_large_set_is_sampled_and_keeps_the_eyes_that_can_be_searched_for():
    eyes = np.append(np.arange(500), np.arange(500, 530).repeat(4))
    found = searches(eyes, most_in_gallery=40, most_searches=50)
    assert (len(found.gallery), len(found.probes), found.sampled) == (40, 50, True)
    assert np.array_equal(eyes[found.gallery][found.mates], eyes[found.probes])
    assert not set(found.gallery) & set(found.probes)


def test_a_probe_that_fails_against_everyone_is_a_miss():
    scores = np.tile([0.1, 0.5, 0.6], (100, 1))
    scores[:3] = np.inf
    assert identification_rates(scores, np.zeros(100, int)) == (0.97, 0.03)
    assert identification_rates(scores[1:], np.zeros(99, int))[1] is None
