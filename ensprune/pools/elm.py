"""The extreme learning machine: a random hidden layer, and output weights by least squares."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.preprocessing import StandardScaler
from sklearn.utils.validation import check_is_fitted, check_random_state, validate_data

from ensprune._checks import as_sample_weight, as_seed, check_number
from ensprune._compat import set_network_classes
from ensprune._labels import check_target
from ensprune._pickles import Versioned
from ensprune._types import Floats, Seed

_ROWS_AT_ONCE = 512
_RIDGE = 1e-3


class ELMClassifier(Versioned, ClassifierMixin, BaseEstimator):
    """An extreme learning machine with one layer of sigmoid units.

    Input weights and biases are drawn from U(−1, 1) and never trained. Output weights are the
    ridge least-squares fit to one-hot targets. Probabilities are the softmax of the outputs times
    the number of classes: the factor at which they follow the outputs where classes are level.

    Args:
        n_hidden: The number of hidden units.
        alpha: The ridge penalty, above 0.
        standardize: Scale each column to mean 0 and variance 1, or large inputs saturate the units.
        random_state: Anys the hidden layer.
    """

    def __init__(
        self,
        n_hidden: int = 20,
        *,
        alpha: float = _RIDGE,
        standardize: bool = True,
        random_state: Seed = None,
    ) -> None:
        self.n_hidden = n_hidden
        self.alpha = alpha
        self.standardize = standardize
        self.random_state = random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> ELMClassifier:
        """Draw the hidden units, and solve for the output weights.

        Args:
            X: Rows of numbers.
            y: Their labels.
            sample_weight: How much each row counts.

        Returns:
            This ELM.
        """
        check_number("n_hidden", self.n_hidden, 1)
        check_number("alpha", self.alpha, 1e-300, whole=False)
        X, y = validate_data(self, X, check_target(self, y), dtype=np.float64)
        weights = as_sample_weight(sample_weight, len(y))
        classes, codes = np.unique(y, return_inverse=True)
        rng = check_random_state(as_seed(self.random_state))
        if not self.standardize:
            return self._fit_codes(X, codes, weights, classes, rng)
        scaler = StandardScaler().set_output(transform="default")
        X = scaler.fit_transform(X, sample_weight=weights)
        self._fit_codes(X, codes, weights, classes, rng)
        # Folded into the first layer, the scaling leaves a plain network.
        self.input_weights_ /= scaler.scale_[:, None]
        self.biases_ -= scaler.mean_ @ self.input_weights_
        return self

    def _fit_codes(
        self,
        X: Floats,
        codes: NDArray[np.intp],
        weights: Floats | None,
        classes: NDArray[Any],
        rng: Any,
    ) -> ELMClassifier:
        """Fit to checked input. A pool calls this, as the checks cost more than the fit."""
        self.classes_ = classes
        self.n_features_in_ = X.shape[1]
        targets = np.eye(len(classes)).take(codes, axis=0)
        layers = _fit_layers(X, targets, weights, self.n_hidden, self.alpha, rng)
        self.input_weights_, self.biases_, outputs = layers
        self.output_weights_ = outputs * len(classes)
        return self

    def _scores(self, X: Any) -> Floats:
        check_is_fitted(self)
        return network_scores([self], validate_data(self, X, dtype=np.float64, reset=False))[0]

    def predict(self, X: Any) -> NDArray[Any]:
        """Predict the class with the highest score.

        Args:
            X: Rows of numbers.

        Returns:
            The label of each row.
        """
        codes = self._scores(X).argmax(axis=1)
        return self.classes_[codes]

    def predict_proba(self, X: Any) -> Floats:
        """Turn the scores into probabilities, by a softmax.

        Args:
            X: Rows of numbers.

        Returns:
            (rows, classes), in the order of `classes_`.
        """
        return softmax(self._scores(X), axis=1)

    def to_sklearn(self) -> MLPClassifier:
        """Export the network, so that it loads without this package.

        Returns:
            A fitted `MLPClassifier` that predicts the same.
        """
        check_is_fitted(self)
        output = self.output_weights_.copy()
        if len(self.classes_) <= 2:  # scikit-learn gives two classes a single logistic unit
            output = output[:, -1:] - output[:, :1]
        network = MLPClassifier((self.n_hidden,), activation="logistic")
        network.coefs_ = [self.input_weights_.copy(), output]
        network.intercepts_ = [self.biases_.copy(), np.zeros(output.shape[1])]
        network.n_layers_, network.n_outputs_ = 3, output.shape[1]
        network.out_activation_ = "softmax" if output.shape[1] > 1 else "logistic"
        set_network_classes(network, self.classes_)
        for name in ("n_features_in_", "feature_names_in_"):
            if hasattr(self, name):
                setattr(network, name, getattr(self, name))
        return network


def fit_regression_network(
    X: Floats, y: Floats, weights: Floats | None, n_hidden: int, rng: Any
) -> MLPRegressor:
    """An ELM for numbers, fitted to checked input, as scikit-learn's own network."""
    mean = np.average(y, weights=weights)
    inputs, biases, outputs = _fit_layers(X, (y - mean)[:, None], weights, n_hidden, _RIDGE, rng)
    network = MLPRegressor(hidden_layer_sizes=(n_hidden,), activation="logistic")
    network.coefs_, network.intercepts_ = [inputs, outputs], [biases, np.array([mean])]
    network.n_layers_, network.n_outputs_, network.n_features_in_ = 3, 1, X.shape[1]
    network.out_activation_ = "identity"
    return network


def _fit_layers(
    X: Floats, targets: Floats, weights: Floats | None, n_hidden: int, alpha: float, rng: Any
) -> tuple[Floats, Floats, Any]:
    """Random input weights and biases, and the output weights that best give the targets."""
    inputs, biases = rng.uniform(-1, 1, (X.shape[1], n_hidden)), rng.uniform(-1, 1, n_hidden)
    hidden = _hidden_layer(X, inputs, biases)
    weighted = hidden if weights is None else hidden * weights[:, None]
    gram = weighted.T @ hidden + alpha * np.eye(n_hidden)
    return inputs, biases, np.linalg.solve(gram, weighted.T @ targets)


def network_scores(networks: Sequence[ELMClassifier], X: Floats) -> Floats:
    """The outputs of networks of one shape, (networks, rows, classes), from one shared product."""
    weights = np.hstack([network.input_weights_ for network in networks])
    biases = np.concatenate([network.biases_ for network in networks])
    outputs = np.array([network.output_weights_ for network in networks])
    scores = np.empty((len(networks), len(X), outputs.shape[2]))
    for start in range(0, len(X), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        hidden = _hidden_layer(X[rows], weights, biases)
        scores[:, rows] = hidden.reshape(len(hidden), len(networks), -1).swapaxes(0, 1) @ outputs
    return scores


def _hidden_layer(X: Floats, weights: Floats, biases: Floats) -> Floats:
    # The sigmoid is spelt out in place because NumPy's exp is vectorised and SciPy's expit is not.
    units = X @ -weights
    units -= biases
    np.exp(np.clip(units, -50.0, 50.0, out=units), out=units)
    units += 1.0
    return np.reciprocal(units, out=units)
