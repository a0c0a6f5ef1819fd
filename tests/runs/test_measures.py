import pickle

import numpy as np
import pytest
from sklearn import metrics
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import ensprune
from ensprune import Votes
from ensprune.runs import measures
from ensprune.runs.measures import MOST_CLASSES_SHOWN
from tests.estimator.models import X_NEW, X_TRAIN, Y_NEW, Y_TRAIN, Fixed, fitted, forest, prune
from tests.helpers import random_votes

KEPT = [0, 2, 3]


def report_of(model, members=KEPT):
    rows, test = (X_NEW[:100], Y_NEW[:100]), (X_NEW[100:], Y_NEW[100:])
    method = Fixed(members=members)
    return ensprune.prune(rows, model, method=method, metric="accuracy", test=test).report


def difference(comparison):
    return comparison.test_score - comparison.full_pool_test_score


def report_of_votes(votes, members, test=None):
    method = Fixed(members=members)
    return ensprune.prune(votes, method=method, metric="accuracy", test=test or votes).report


@pytest.mark.parametrize("name", ["shallow forest", "soft voting", "trees pool"])
def test_every_figure_is_that_of_the_saved_model(name, monkeypatch):
    monkeypatch.setattr(measures, "_VOTES_AT_ONCE", 2000)  # several batches
    model, X, y = fitted(name), X_NEW[100:], Y_NEW[100:]
    report = report_of(model)
    saved = pickle.loads(report.measures.model_file)
    for figures, measured in ((report.measures.before, model), (report.measures.after, saved)):
        labels, shares = measured.predict(X), measured.predict_proba(X)[:, 1:]  # no rare class here
        classes = measured.classes_[1:]
        recalls = metrics.recall_score(y, labels, labels=classes, average=None)
        assert figures.scores["accuracy"] == metrics.accuracy_score(y, labels)
        assert figures.recall == pytest.approx(dict(zip(classes, recalls, strict=True)))
        assert figures.scores["balanced_accuracy"] == pytest.approx(recalls.mean())
        assert figures.scores["roc_auc"] == pytest.approx(
            metrics.roc_auc_score(y[:, None] == classes, shares)
        )
        given = np.maximum(shares[y[:, None] == classes], 1e-15)
        assert figures.scores["log_loss"] == pytest.approx(-np.log(given).mean())
        assert figures.predict_seconds > 0
    assert (
        report.measures.after.file_bytes
        == len(report.measures.model_file)
        < report.measures.before.file_bytes
    )
    assert report.measures.changed == np.mean(model.predict(X) != saved.predict(X))
    assert report.comparison.selection_score == saved.score(X_NEW[:100], Y_NEW[:100])
    assert report.comparison.full_pool_selection_score == model.score(X_NEW[:100], Y_NEW[:100])
    assert difference(report.comparison) == pytest.approx(saved.score(X, y) - model.score(X, y))


@pytest.mark.parametrize("name", ["soft voting", "weighted voting"])
def test_random_subsets_decide_by_the_models_own_rule(name):
    model = fitted(name)
    everyone = np.arange(len(model.estimators_))
    spread = report_of(model, everyone[1:]).comparison.random_test
    kept = [prune(model, np.delete(everyone, out)) for out in everyone]
    scores = [each.score(X_NEW[100:], Y_NEW[100:]) for each in kept]
    assert (spread.low, spread.high) == (min(scores), max(scores))


def test_a_model_that_cannot_be_exported_still_gets_its_accuracies():
    model = make_pipeline(FunctionTransformer(double), forest(5)).fit(X_TRAIN, Y_TRAIN)
    report = report_of(model)
    assert report.measures.model_file is report.measures.after.file_bytes is None
    assert report.measures.after.scores["accuracy"] == prune(model, KEPT).score(
        X_NEW[100:], Y_NEW[100:]
    )
    assert "double" in report.warnings[0]


def double(X):
    return 2 * X


def test_losing_a_rare_class_is_said():
    y = np.array(["common"] * 48 + ["rare"] * 2)
    report = report_of_votes(Votes(np.c_[y, y, ["common"] * 50], y), [2])
    assert ("Recall of rare (2 rows)", "100.0%", "0.0%") in report.measures.table()
    assert ("Balanced accuracy", "100.0%", "50.0%") in report.measures.table()
    assert ("Predictions changed", "", "4.0%") in report.measures.table()
    assert "no test row of 'rare' right" in report.warnings[0]


def test_of_many_classes_those_that_fell_most_are_shown():
    y = np.arange(60) % 30
    report = report_of_votes(Votes(np.c_[y, y, np.minimum(y, 28)], y), [2])
    recalls = [row for row in report.measures.table() if row[0].startswith("Recall")]
    assert len(recalls) == MOST_CLASSES_SHOWN
    assert recalls[-1] == ("Recall of 29 (2 rows)", "100.0%", "0.0%")


def test_the_comparison_counts_what_the_votes_show():
    selection, test = random_votes(0, 40, 9, 3), random_votes(1, 70, 9, 3)
    comparison = report_of_votes(selection, [4], test).comparison
    assert comparison.selection_score == selection.accuracy([4])
    assert difference(comparison) == pytest.approx(test.accuracy([4]) - test.accuracy())
    alone = test.member_accuracies
    assert (comparison.random_test.low, comparison.random_test.high) == (alone.min(), alone.max())
    best = selection.member_hits.argmax()
    assert comparison.best_member == selection.member_names[best]
    assert comparison.scores["best_member_"] == (selection.accuracy([best]), alone[best])
