"""What a forest was told carries over to its small model, and to the default metric."""

import numpy as np
import pytest
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.metrics import recall_score

from ensprune import shrink

X, RARE = make_classification(
    3000, 6, n_informative=4, weights=[0.93], class_sep=0.7, random_state=1
)
TRAIN, UNSEEN, TEST = slice(800), slice(800, 1400), slice(1400, None)


@pytest.fixture(autouse=True)
def one_budget(monkeypatch):
    monkeypatch.setattr("ensprune.shrinking.search.RATIOS", ())


def shrunk(forest, y, **options):
    small = shrink(forest, X[UNSEEN], y[UNSEEN], 7000, random_state=0, **options)
    return small.model, small.report(X[TEST], y[TEST])


@pytest.mark.parametrize(
    ("class_weight", "weights"), [("balanced", None), (None, 1 + 12 * RARE[TRAIN])]
)
def test_a_forest_that_favours_a_rare_class_keeps_its_recall(class_weight, weights):
    forest = RandomForestClassifier(
        20, min_samples_leaf=8, class_weight=class_weight, random_state=0
    )
    forest.fit(X[TRAIN], RARE[TRAIN], weights)
    small, report = shrunk(forest, RARE)
    after, before = (recall_score(RARE[TEST], each.predict(X[TEST])) for each in (small, forest))
    assert after > before - 0.08 > 0.4
    assert report.test.metric.name == "balanced_accuracy" and "balanced accuracy" in report.notes[0]


def test_a_rare_class_that_accuracy_would_hide_is_judged_by_auc():
    forest = RandomForestClassifier(10, random_state=0).fit(X[TRAIN], RARE[TRAIN])
    assert shrunk(forest, RARE, strategy="trim")[1].test.metric.name == "roc_auc"


def test_a_forest_of_medians_gives_a_model_of_medians():
    y = X[:, 0] + 30 * (np.random.default_rng(0).random(len(X)) < 0.15)  # the mean is 4.5 higher
    forest = RandomForestRegressor(
        6, criterion="absolute_error", min_samples_leaf=25, random_state=0
    )
    forest.fit(X[TRAIN], y[TRAIN])
    for strategy in ("trim", "retrain"):
        small, report = shrunk(forest, y, strategy=strategy, train=(X[TRAIN], y[TRAIN]))
        assert abs(np.mean(small.predict(X[TEST]) - X[TEST, 0])) < 1
        assert report.test.metric.name == "mae"


def test_a_forest_of_counts_gives_no_negative_count():
    y = np.random.default_rng(0).poisson(np.exp(X[:, :2].sum(axis=1).clip(-6, 3)))
    forest = RandomForestRegressor(20, criterion="poisson", min_samples_leaf=5, random_state=0)
    small, report = shrunk(forest.fit(X[TRAIN], y[TRAIN]), y, file_format=".onnx")
    assert small.predict(X).min() > 0 and small.score(X[TEST], y[TEST]) > 0.7
    assert "poisson" in report.test.metric.name and report.model_file()
