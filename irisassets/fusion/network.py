"""The predictor: a sigmoid network with one hidden layer, from quality features to the error E2."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, fields

import numpy as np

from irisassets.arrays import Floats
from irisassets.errors import InputError
from irisassets.fusion.quality import FEATURES

MINIMUM_IMAGES = 50
WIDTH = len(FEATURES)  # of the input and of the hidden layer
DECAY = 1e-6
ITERATIONS = 1000


@dataclass(frozen=True, eq=False)
class Network:
    """The features' limits in training, and the weights. `hidden_weights` has a row for each neuron."""

    minimum: Floats
    maximum: Floats
    hidden_weights: Floats
    hidden_biases: Floats
    output_weights: Floats
    output_bias: Floats

    def predict(self, features: Floats) -> Floats:
        """The predicted E2 for each row of (n, 11) features."""
        inputs = _normalise(np.reshape(features, (-1, WIDTH)), self.minimum, self.maximum)
        layers = self.hidden_weights, self.hidden_biases, self.output_weights, self.output_bias
        return _forward(inputs, *layers)[1]

    def arrays(self) -> dict[str, Floats]:
        """Everything that was learnt, as flat arrays by name."""
        return {field.name: getattr(self, field.name).ravel() for field in fields(self)}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Floats]) -> Network:
        """The inverse of `arrays`."""
        flat = {field.name: np.asarray(arrays[field.name], np.float64) for field in fields(cls)}
        return cls(**flat | {"hidden_weights": flat["hidden_weights"].reshape(WIDTH, WIDTH)})


def train(features: Floats, e2: Floats) -> Network:
    """Minimise the squared error with weight decay by L-BFGS, from (n, 11) features and n true errors."""
    from scipy.optimize import minimize

    features, e2 = np.asarray(features, np.float64), np.asarray(e2, np.float64)
    if e2.ndim != 1 or len(e2) == 0 or features.shape != (len(e2), WIDTH):
        raise InputError(
            f"Cannot train on features of shape {features.shape} and errors of shape {e2.shape}. "
            f"Pass {WIDTH} features and one error for each candidate."
        )
    if not (np.isfinite(features).all() and np.isfinite(e2).all()):
        raise InputError("Cannot train on NaN or infinite values. Leave failed candidates out.")

    order = np.lexsort((*features.T, e2))  # L-BFGS amplifies rounding, so the sums get a fixed order
    features, e2 = features[order], e2[order]
    minimum, maximum = features.min(axis=0), features.max(axis=0)
    result = minimize(
        _cost,
        _start(float(e2.mean())),
        args=(_normalise(features, minimum, maximum), e2),
        method="L-BFGS-B",
        jac=True,
        options={"maxiter": ITERATIONS, "ftol": 0, "gtol": 0},
    )
    return Network(minimum, maximum, *_unpack(result.x))


def _normalise(features: Floats, minimum: Floats, maximum: Floats) -> Floats:
    """From 0 to 1, with a row for each feature."""
    spread = np.where(maximum > minimum, maximum - minimum, np.inf)
    return np.ascontiguousarray(np.clip((features - minimum) / spread, 0, 1).T)


def _start(mean_error: float) -> Floats:
    """Seeded neurons that are steepest in the middle of the inputs' range, and answer about the mean."""
    random = np.random.default_rng(0)
    hidden, output = random.normal(size=(WIDTH, WIDTH)), random.normal(size=WIDTH)
    mean_error = min(max(mean_error, 0.001), 0.999)
    bias = np.log(mean_error / (1 - mean_error)) - output.sum() / 2
    return np.concatenate([hidden.ravel(), -hidden.sum(axis=1) / 2, output, [bias]])


def _unpack(parameters: Floats) -> list[Floats]:
    hidden, *rest = np.split(parameters, np.cumsum([WIDTH * WIDTH, WIDTH, WIDTH]))
    return [hidden.reshape(WIDTH, WIDTH), *rest]


# Products go through einsum and not BLAS, whose rounding depends on the number of threads.
def _forward(
    inputs: Floats, hidden: Floats, hidden_biases: Floats, output: Floats, output_bias: Floats
) -> tuple[Floats, Floats]:
    """The hidden layer's activity and the prediction."""
    activity = _sigmoid(np.einsum("hf,fn->hn", hidden, inputs) + hidden_biases[:, None])
    return activity, _sigmoid(np.einsum("h,hn->n", output, activity) + output_bias)


def _cost(parameters: Floats, inputs: Floats, e2: Floats) -> tuple[float, Floats]:
    """The mean of half the squared error, plus the decay of weights but not biases; and its gradient."""
    hidden, _, output, _ = layers = _unpack(parameters)
    activity, predicted = _forward(inputs, *layers)
    miss = predicted - e2
    cost = (miss**2).mean() / 2 + DECAY / 2 * ((hidden**2).sum() + (output**2).sum())

    at_output = miss * predicted * (1 - predicted) / len(e2)
    at_hidden = output[:, None] * at_output * activity * (1 - activity)
    gradient = [
        (np.einsum("hn,fn->hf", at_hidden, inputs) + DECAY * hidden).ravel(),
        at_hidden.sum(axis=1),
        np.einsum("hn,n->h", activity, at_output) + DECAY * output,
        [at_output.sum()],
    ]
    return float(cost), np.concatenate(gradient)


def _sigmoid(z: Floats) -> Floats:
    with np.errstate(over="ignore"):
        return np.asarray(1 / (1 + np.exp(-z)))
