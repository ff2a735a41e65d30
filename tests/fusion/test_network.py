import numpy as np
import pytest
from scipy.optimize import approx_fprime

from irisassets import fusion
from irisassets.errors import InputError
from irisassets.fusion.network import _cost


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


def test_the_cost_decays_weights_but_not_biases():
    parameters = np.r_[np.full(121, 2.0), np.full(11, 5.0), np.zeros(12)]  # so the output is one half
    cost, _ = _cost(parameters, np.ones((11, 2)), np.array([0.1, 0.3]))
    assert cost == pytest.approx((0.4**2 + 0.2**2) / 4 + 1e-6 / 2 * 121 * 4)


def test_the_gradient_is_that_of_the_cost():
    random = np.random.default_rng(3)
    parameters, data = random.normal(size=144), (random.random((11, 20)), random.random(20))
    numerical = approx_fprime(parameters, lambda each: _cost(each, *data)[0])
    assert _cost(parameters, *data)[1] == pytest.approx(numerical, abs=5e-8)


@pytest.mark.parametrize(
    ("features", "e2"),
    [(np.ones((0, 11)), []), (np.ones((2, 10)), [0, 0]), (np.ones((2, 11)), [0, np.nan])],
)
def test_unusable_examples_are_refused(features, e2):
    with pytest.raises(InputError, match="Cannot train"):
        fusion.train(features, e2)
