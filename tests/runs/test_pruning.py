"""`prune` with no options, checked against rows that it never saw."""

import json
import math
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import log_loss, roc_auc_score

from ensprune import Predictions, Pruner, Votes, get_pruner, prune
from ensprune.datasets import load_dataset, split_rows
from ensprune.runs.rows import Rows
from tests.helpers import random_votes


def visits(seed, n_patients=120):
    rng = np.random.default_rng(seed)
    patient = np.arange(n_patients).repeat(6)
    X = rng.normal(size=(n_patients, 4))[patient] + 0.05 * rng.normal(size=(len(patient), 4))
    table = pd.DataFrame(X, columns=list("abcd")).assign(patient_id=patient + 1000 * seed)
    return table, rng.integers(0, 2, n_patients)[patient]


def test_patients_visits_score_what_a_new_patient_would():
    run = prune(visits(0), pool_size=15, size=5)
    found = run.report.to_dict()
    assert found["split"] == "groups"
    assert "patient_id" in found["notes"][0]
    assert found["test_score"] < 0.7 > run.model.score(*visits(1))
    assert prune(visits(0), pool_size=15, size=5, split="random").report.comparison.test_score > 0.9


def test_a_table_in_time_is_tested_on_its_future():
    rng = np.random.default_rng(0)
    days = pd.date_range("2020-01-01", periods=600, name="date")
    X = pd.DataFrame(rng.normal(size=(600, 3)).cumsum(axis=0), days, list("abc"))
    found = prune((X, rng.integers(0, 2, 60).repeat(10)), pool_size=15, size=5).report.to_dict()
    assert found["split"] == "time"
    assert found["test_score"] < 0.75


@pytest.mark.parametrize(
    ("share", "class_weight", "metric"),
    [(0.93, None, "roc_auc"), (0.5, None, "accuracy"), (0.93, "balanced", "balanced_accuracy")],
)
def test_the_default_metric_sees_a_rare_class(share, class_weight, metric):
    X, y = make_classification(900, 6, weights=[share], flip_y=0.05, random_state=0)
    forest = RandomForestClassifier(10, class_weight=class_weight, random_state=0)
    run = prune(
        (X[300:600], y[300:600]), forest.fit(X[:300], y[:300]), size=4, test=(X[600:], y[600:])
    )
    assert run.result.metric == run.report.to_dict()["metric"] == metric
    if metric == "roc_auc":
        saved = roc_auc_score(y[600:], run.model.predict_proba(X[600:])[:, 1])
        assert run.report.comparison.test_score == pytest.approx(saved)
        assert "ROC AUC" in run.report.notes[0]
        assert prune((X, y), pool_size=5, size=2).result.metric == metric


def test_a_member_that_beats_both_votes_is_called_enough():
    rng, y = np.random.default_rng(0), np.arange(2000) % 4
    answers = np.where(rng.random((2000, 9)) < [0.85, *[0.4] * 8], y[:, None], (y[:, None] + 1) % 4)
    votes = Votes(pd.DataFrame(answers).add_prefix("m"), y)
    found = prune(votes, method="most_accurate", size=3).report.to_dict()
    assert found["full_pool_test_score"] < found["test_score"] < found["best_member_test_score"]
    assert (found["best_member"], found["best_member_test_score"]) == ("m0", votes.accuracy([0]))
    assert found["verdict"].startswith("One member is enough: m0 alone scores")
    assert "gain" not in found["verdict"]


def test_a_gain_is_told_against_the_best_member_where_that_beats_the_pool():
    rng, y = np.random.default_rng(0), np.arange(2000) % 4
    answers = np.where(
        rng.random((2000, 9)) < [0.8] * 3 + [0.3] * 6, y[:, None], (y[:, None] + 1) % 4
    )
    report = prune(Votes(answers, y), method="most_accurate", size=3).report
    (_, kept), (_, whole), (_, best), _ = report.comparison.scores.values()
    assert whole < best < kept
    assert f"Against it, the difference is {100 * (kept - best):+.1f} points" in report.verdict


def test_an_unfitted_ensemble_is_trained_and_keeps_its_rule():
    X, y = make_classification(200, random_state=0)
    run = prune((X, y), pool=RandomForestClassifier(8, max_depth=2), method="most_accurate", size=3)
    test = run.report.trial.split.test
    assert (run.report.to_dict()["voting"], len(run.model.estimators_)) == ("soft", 3)
    assert run.report.comparison.test_score == run.model.score(X[test], y[test])


def test_max_loss_keeps_the_smallest_size_that_passes_with_a_smaller_one():
    votes, test = random_votes(0, 2000, 25, 3), random_votes(0, 2000, 25, 3)
    found = prune(votes, method="most_accurate", max_loss=1.5, test=test).report.to_dict()
    bounds = {tried["size"]: tried["loss_bound"] for tried in found["sizes"]}

    def passes(size):
        return bounds[size] <= 1.5 and bounds[math.ceil(0.8 * size)] <= 1.5

    assert 1 < found["size"] < 25
    assert passes(found["size"]) and not passes(found["size"] - 1)
    assert all(tried["loss"] < tried["loss_bound"] for tried in found["sizes"][:-1])
    assert (found["selection_rows"], found["sizing_rows"]) == (500, 1500)


def test_too_few_rows_keep_the_whole_pool_and_say_how_many_would_do():
    def run(n_rows):
        y = np.arange(n_rows) % 2
        return prune(Votes(np.c_[y, y, y, y], y), method="most_accurate", max_loss=0.5)

    few = run(100)
    assert few.result.size == 4
    enough = int(few.report.verdict.split("about ")[1].split()[0].replace(",", ""))
    assert run(enough).result.size == 1


@pytest.mark.parametrize("needs_holdout", [True, False])
def test_sizing_rows_neither_train_nor_choose_nor_test(needs_holdout, monkeypatch):
    pruner, data = get_pruner("most_accurate"), load_dataset("heart")
    monkeypatch.setattr(type(pruner), "needs_holdout", needs_holdout)
    run = prune(data, pool="elm", pool_size=6, method=pruner, max_loss=2)
    train, selection, test = map(set, run.report.trial.split)
    unseen = set(run.unseen()[0][0].X.index)
    assert train.isdisjoint(selection) if needs_holdout else train == selection
    assert unseen == set(data.X.index) - train
    assert len(unseen - selection - test) == run.report.to_dict()["sizing_rows"] == 54
    assert test == set(split_rows(data.y, random_state=0).test)


def out_of_fold(n_rows=300):
    rng = np.random.default_rng(0)
    signal = 2 * rng.normal(size=n_rows)
    shares = expit(signal[:, None] + [1, 1.1, 1.2, 5] * rng.normal(size=(n_rows, 4)))
    return shares, (rng.random(n_rows) < expit(signal)).astype(int)


@pytest.mark.parametrize("how", [{}, {"groups": np.arange(300) // 6}, {"split": "time"}])
def test_a_blend_is_fitted_on_every_row_and_scored_by_its_folds(how):
    (shares, y), pruner = out_of_fold(), get_pruner("caruana", metric="log_loss")
    table = Predictions.from_probabilities(shares, y)
    run, tested, kept, best, weights = prune(table, **how), [], [], [], np.zeros((5, 4))
    for fold in range(5):
        _, others, test = Rows.of(table, **how).fold(fold, 5, 1, 0)
        result = pruner.prune(table.take(rows=others))
        weights[fold, result.members] = result.weights / result.weights.sum()
        tested += list(test)
        kept += list(shares[test] @ weights[fold])
        best += list(shares[test, np.argmin([log_loss(y[others], p) for p in shares[others].T])])

    found, on_all = run.report.to_dict(), pruner.prune(table)
    assert (found["members"], found["weights"]) == (list(on_all.members), list(on_all.weights))
    assert found["test_score"] == pytest.approx(log_loss(y[tested], kept))
    assert found["best_member_test_score"] == pytest.approx(log_loss(y[tested], best))
    mean = shares[tested].mean(axis=1)
    assert found["full_pool_test_score"] == pytest.approx(log_loss(y[tested], mean))
    assert np.allclose(found["fold_weights"], weights[:, on_all.members])
    assert (found["folds"], found["selection_rows"]) == (5, 300)
    assert found["test_rows"] == (250 if "split" in how else 300)
    assert run.model is None


def test_a_method_that_memorises_gains_nothing_under_folds():
    class Luckiest(Pruner):
        def select(self, votes, rng):
            return [votes.member_hits.argmax()]

    rng = np.random.default_rng(0)
    pools = [Votes(rng.integers(0, 2, (100, 200)), rng.integers(0, 2, 100)) for _ in range(8)]
    scores = [prune(guesses, method=Luckiest()).report.comparison.scores[""] for guesses in pools]
    assert np.mean(scores, axis=0) == pytest.approx([0.64, 0.5], abs=0.05)


def test_a_table_that_knows_its_members_is_folded_too_and_gives_their_model():
    X, y = make_classification(500, flip_y=0.3, random_state=0)
    forest = RandomForestClassifier(20, max_depth=3, random_state=0).fit(X[:200], y[:200])
    table = Predictions.from_pool(forest, X[200:], y[200:])
    run, bare = prune(table), prune(table.bare())
    assert run.report.comparison.test_score == bare.report.comparison.test_score
    assert run.result.selection_score == pytest.approx(
        log_loss(y[200:], run.model.predict_proba(X[200:]))
    )


def test_ranks_are_blended_for_auc_whatever_a_members_scale():
    shares, y = out_of_fold()
    plain, squeezed = (
        prune(Predictions.from_probabilities(values, y), average="ranks").report.to_dict()
        for values in (shares, shares ** [1, 9, 1, 0.1])
    )
    assert (plain["metric"], plain["test_accuracy"]) == ("roc_auc", None)
    assert (plain["weights"], plain["test_score"]) == (squeezed["weights"], squeezed["test_score"])


def test_every_kind_of_seed_gives_one_answer():
    votes = random_votes(0, 60, 30, 2)

    def members(seed):
        return prune(votes, method="random", size=5, random_state=seed).result.members.tolist()

    for make in (int, np.random.default_rng, np.random.RandomState):
        assert members(make(3)) == members(make(3)) != members(make(4))


def test_the_report_prints_saves_and_shows_with_a_users_text_as_text(tmp_path):
    shares, y = out_of_fold()
    names = ["<script>alert(1)</script>", "b\x1b]0;", "c", "d"]
    run = prune(Predictions.from_probabilities(pd.DataFrame(shares, columns=names), y))
    run.report.save(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    body = page[page.index("<h1>") :]
    assert "&lt;script&gt;alert(1)" in body
    assert names[0] not in body and "\x1b" not in body + str(run)
    assert body.index("held out in 5 folds") < body.index("picture-0") < body.index("<table>")
    assert "<script src" not in page and "srcdoc=" in run._repr_html_()
    copy = pickle.loads(pickle.dumps(run))
    assert json.dumps(copy.report.to_dict(), allow_nan=False) == json.dumps(run.report.to_dict())
