"""With no method and no size, what is kept must be good by the run's own metric."""

import numpy as np
import pytest
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.metrics import roc_auc_score

from ensprune import PrunedEnsembleClassifier, Votes, diagnose, prune

X, y = make_classification(6000, 8, n_informative=5, weights=[0.96], flip_y=0, random_state=0)
TRAINING, SELECTION, FRESH = slice(400), slice(400, 600), slice(600, None)


def fresh_auc(model):
    return roc_auc_score(y[FRESH], model.predict_proba(X[FRESH])[:, 1])


def test_a_pool_with_a_rare_class_keeps_its_auc():
    run = prune((X[:500], y[:500]))
    whole = run.report.trial.committee().to_sklearn()
    assert run.result.metric == "roc_auc" and run.result.size < 200
    assert fresh_auc(run.model) > fresh_auc(whole) - 0.015


def ranking(y_true, y_pred):
    """A metric of the user's own, which takes no weights."""
    return y_pred[y_true == 1].mean() / y_pred.std() if y_pred.std() else 0.0


ranking.greater_is_better, ranking.needs = True, "probabilities"


@pytest.mark.parametrize("metric", ["roc_auc", "log_loss", ranking])
def test_a_few_rare_rows_do_not_shrink_a_fitted_forest_too_far(metric):
    forest = RandomForestClassifier(40, random_state=0).fit(X[TRAINING], y[TRAINING])
    model = PrunedEnsembleClassifier(FrozenEstimator(forest), metric=metric, random_state=0)
    assert fresh_auc(model.fit(X[SELECTION], y[SELECTION])) > fresh_auc(forest) - 0.015


def test_a_panel_is_combined_under_balanced_accuracy():
    rng = np.random.default_rng(0)
    truth = rng.integers(4, size=(600, 1))
    wrong = (truth + rng.integers(1, 4, size=(600, 5))) % 4
    votes = Votes(np.where(rng.random(wrong.shape) < [0.75, *[0.6] * 4], truth, wrong), truth)
    found = diagnose(votes, "balanced_accuracy")
    assert found.payoff.method == "weighted_vote" and found.payoff.alone.loss > 5
    kept = prune(votes, metric="balanced_accuracy").result
    assert kept.members.tolist() == found.payoff.result.members.tolist()
