import numpy as np
import pytest
from scipy.special import expit
from sklearn.datasets import load_wine
from sklearn.linear_model import Ridge
from sklearn.neural_network import MLPClassifier
from sklearn.utils.estimator_checks import check_estimator

from ensprune.pools import ELMClassifier

X, Y = load_wine(return_X_y=True)


def test_passes_the_estimator_checks():
    check_estimator(ELMClassifier(), on_skip=None)


def test_output_weights_are_the_ridge_fit_to_one_hot_targets():
    elm = ELMClassifier(random_state=0).fit(X, Y)
    hidden = expit(X @ elm.input_weights_ + elm.biases_)
    ridge = Ridge(elm.alpha, fit_intercept=False).fit(hidden, np.eye(3)[Y])
    assert np.allclose(elm.output_weights_ / 3, ridge.coef_.T)
    assert np.array_equal(elm.predict(X), ridge.predict(hidden).argmax(axis=1))


@pytest.mark.parametrize("labels", [["a", "b", "c"], ["a", "b", "b"]])
def test_exports_as_a_one_layer_network(labels):
    elm = ELMClassifier(random_state=0).fit(X, np.array(labels)[Y])
    network = elm.to_sklearn()
    assert type(network) is MLPClassifier
    assert np.array_equal(network.predict(X), elm.predict(X))
    assert np.allclose(network.predict_proba(X), elm.predict_proba(X))
