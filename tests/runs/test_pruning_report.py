import pickle

import numpy as np
import pandas as pd
import pytest
from ensprune.runs.tables import MOST_CLASSES_SHOWN, report_remarks, report_rows
from sklearn import metrics
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from ensprune import PruneResult, Votes
from ensprune.datasets import Dataset
from ensprune.runs import pruning_report
from ensprune.runs.comparison import compare_to_baselines
from ensprune.runs.pruning_report import make_report
from ensprune.runs.trial import Trial, dataset_votes
from tests.estimator.models import X_NEW, X_TRAIN, Y_NEW, Y_TRAIN, fitted, forest, prune
from tests.helpers import random_votes

DATA = Dataset(X_NEW, pd.Series(Y_NEW), "new")
KEPT = [0, 2, 3]


def report_of(model):
    selection, test = (dataset_votes(DATA, model, rows) for rows in np.split(np.arange(300), [100]))
    return make_report(
        Trial(DATA, None, model, selection, test), PruneResult.of(selection, KEPT), 0
    )


def difference(comparison):
    return comparison.test_score - comparison.full_pool_test_score


def report_of_votes(votes, members):
    return make_report(Trial(None, None, None, votes, votes), PruneResult.of(votes, members), 0)


@pytest.mark.parametrize("name", ["shallow forest", "soft voting", "trees pool"])
def test_every_figure_is_that_of_the_saved_model(name, monkeypatch):
    monkeypatch.setattr(pruning_report, "_VOTES_AT_ONCE", 2000)  # several batches
    model, X, y = fitted(name), X_NEW[100:], Y_NEW[100:]
    report = report_of(model)
    saved = pickle.loads(report.model_file)
    for measures, measured in ((report.before, model), (report.after, saved)):
        labels, shares = measured.predict(X), measured.predict_proba(X)[:, 1:]  # no rare class here
        classes = measured.classes_[1:]
        recalls = metrics.recall_score(y, labels, labels=classes, average=None)
        assert measures.scores["accuracy"] == metrics.accuracy_score(y, labels)
        assert measures.recall == pytest.approx(dict(zip(classes, recalls, strict=True)))
        assert measures.scores["balanced_accuracy"] == pytest.approx(recalls.mean())
        assert measures.scores["roc_auc"] == pytest.approx(
            metrics.roc_auc_score(y[:, None] == classes, shares)
        )
        given = np.maximum(shares[y[:, None] == classes], 1e-15)
        assert measures.scores["log_loss"] == pytest.approx(-np.log(given).mean())
        assert measures.predict_seconds > 0
    assert report.after.file_bytes == len(report.model_file) < report.before.file_bytes
    assert report.changed == np.mean(model.predict(X) != saved.predict(X))
    assert report.comparison.selection_score == saved.score(X_NEW[:100], Y_NEW[:100])
    assert report.comparison.full_pool_selection_score == model.score(X_NEW[:100], Y_NEW[:100])
    assert difference(report.comparison) == pytest.approx(saved.score(X, y) - model.score(X, y))


@pytest.mark.parametrize("name", ["soft voting", "weighted voting"])
def test_random_subsets_decide_by_the_models_own_rule(name):
    model = fitted(name)
    votes = Votes.from_pool(model, X_NEW, Y_NEW)
    everyone = np.arange(votes.n_members)
    spread = compare_to_baselines(
        everyone[1:], None, votes, votes, 0, metric="accuracy"
    ).random_test
    scores = [prune(model, np.delete(everyone, out)).score(X_NEW, Y_NEW) for out in everyone]
    assert (spread.low, spread.high) == (min(scores), max(scores))


def test_a_model_that_cannot_be_exported_still_gets_its_accuracies():
    model = make_pipeline(FunctionTransformer(double), forest(5)).fit(X_TRAIN, Y_TRAIN)
    report = report_of(model)
    assert report.model_file is report.after.file_bytes is None
    assert report.after.scores["accuracy"] == prune(model, KEPT).score(X_NEW[100:], Y_NEW[100:])
    assert "double" in report_remarks(report)[0]


def double(X):
    return 2 * X


def test_losing_a_rare_class_is_said():
    y = np.array(["common"] * 48 + ["rare"] * 2)
    report = report_of_votes(Votes(np.c_[y, y, ["common"] * 50], y), [2])
    assert ("Recall of rare (2 rows)", "100.0%", "0.0%") in report_rows(report)
    assert ("Balanced accuracy", "100.0%", "50.0%") in report_rows(report)
    assert ("Predictions changed", "", "4.0%") in report_rows(report)
    assert "no test row of 'rare' right" in report_remarks(report)[0]


def test_of_many_classes_those_that_fell_most_are_shown():
    y = np.arange(60) % 30
    report = report_of_votes(Votes(np.c_[y, y, np.minimum(y, 28)], y), [2])
    recalls = [row for row in report_rows(report) if row[0].startswith("Recall")]
    assert len(recalls) == MOST_CLASSES_SHOWN
    assert recalls[-1] == ("Recall of 29 (2 rows)", "100.0%", "0.0%")


def test_the_comparison_counts_what_the_votes_show():
    selection, test = random_votes(0, 40, 9, 3), random_votes(1, 70, 9, 3)
    comparison = compare_to_baselines([4], None, selection, test, 0)
    assert comparison.selection_score == selection.accuracy([4])
    assert difference(comparison) == pytest.approx(test.accuracy([4]) - test.accuracy())
    alone = test.member_accuracies
    assert (comparison.random_test.low, comparison.random_test.high) == (alone.min(), alone.max())
