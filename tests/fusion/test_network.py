import numpy as np
import pytest

from irisassets import fusion
from irisassets.errors import InputError


def examples(seed, count=300):
    """The error grows with the distance between the two centres, which no linear model can express."""
    features = np.random.default_rng(seed).uniform(100, 200, (count, 11))
    features[:, 10] = 7
    return features, 0.02 + 0.3 * ((features[:, 0] - features[:, 3]) / 100) ** 2


@pytest.fixture(scope="module")
def network():
    return fusion.train(*examples(0))


def test_unseen_errors_are_predicted_far_better_than_by_a_constant(network):
    features, e2 = examples(1)
    assert abs(network.predict(features) - e2).mean() < 0.25 * abs(np.median(e2) - e2).mean()


def test_training_depends_on_the_examples_and_not_on_their_order(network):
    features, e2 = examples(0)
    np.testing.assert_equal(fusion.train(features[::-1], e2[::-1]).arrays(), network.arrays())


def test_a_network_survives_as_flat_lists(network):
    stored = {name: [float(value) for value in array] for name, array in network.arrays().items()}
    features, _ = examples(2)
    assert np.array_equal(fusion.Network.from_arrays(stored).predict(features), network.predict(features))


def test_features_beyond_those_seen_in_training_are_clipped(network):
    assert network.predict(np.full((1, 11), 1e9)) == network.predict(examples(0)[0].max(axis=0))


@pytest.mark.parametrize(("bias", "expected"), [(0.1, 0.1 + 11 * 0.02 * 0.75), (-1, 0), (1, 1)])
def test_a_prediction_is_a_weighted_sum_of_sigmoids_and_a_possible_error(bias, expected):
    weights = (
        np.log(3) * np.eye(11),
        np.zeros(11),
        np.full(11, 0.02),
        np.array([bias]),
    )  # each neuron gives 3/4
    network = fusion.Network(np.zeros(11), np.ones(11), *weights)
    assert network.predict(np.ones((1, 11))) == pytest.approx([expected])


@pytest.mark.parametrize(
    ("features", "e2"),
    [(np.ones((0, 11)), []), (np.ones((2, 10)), [0, 0]), (np.ones((2, 11)), [0, np.nan])],
)
def test_unusable_examples_are_refused(features, e2):
    with pytest.raises(InputError, match="Cannot train"):
        fusion.train(features, e2)
