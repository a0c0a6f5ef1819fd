import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_classification
from sklearn.ensemble import BaggingClassifier, RandomForestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from ensprune import ExitPolicy, Predictions, PruneResult, Votes, early_exit
from ensprune.scoring.panels import OpenAnswers
from tests.helpers import random_numbers, random_probabilities, random_votes
from tests.reference.early_exit import follow

FROZEN = Path(__file__).with_name("policy_1.json")
X, y = make_classification(400, n_classes=3, n_informative=5, random_state=0)


def weighted(votes, seed):
    weights = np.random.default_rng(seed).integers(0, 9, votes.n_members) / 4
    return PruneResult.of(votes, np.arange(votes.n_members), weights)


@pytest.mark.parametrize(("threshold", "bend"), [(0, 0), (0.25, 0), (0.4, 0.5), (1, 0), (1, 0.5)])
@pytest.mark.parametrize(("seed", "n_classes", "gaps"), [(0, 2, 0), (1, 4, 0.2), (2, 3, 0.8)])
def test_apply_decide_and_the_lines_of_the_manual_agree(seed, n_classes, gaps, threshold, bend):
    votes = random_votes(seed, 60, 9, n_classes, gaps)
    result = weighted(votes, seed)
    policy = replace(early_exit(votes, result), threshold=threshold, bend=bend)
    labels, n_asked = policy.apply(votes)
    saved = json.loads(policy.to_json())
    for row, said in enumerate(votes.labels(votes.codes).tolist()):
        calls, answers = [], dict(zip(votes.member_names, said, strict=True))

        def ask(name, calls=calls, answers=answers):
            calls.append(name)
            return answers[name]

        assert follow(saved, ask) == policy.decide(ask) == labels[row]
        assert calls == 2 * list(policy.names[: n_asked[row]])
    assert len(policy.arrivals(votes, 5)) == n_asked[5]
    if threshold == 1:
        assert labels.tolist() == votes.predict(result.members, result.weights).tolist()


@pytest.mark.parametrize(
    "table", [random_votes(0, 500, 25, 3, 0.1), random_probabilities(0, 500, 25, 3)]
)
def test_the_threshold_is_the_lowest_before_too_many_answers_change(table):
    policy, whole = early_exit(table, max_changed=0.02), table.predict()
    curve = policy.curve(table)
    first_too_many = ((curve["changed"] * 500 + 1) / 501 > 0.02).idxmax()
    assert policy.threshold == curve["threshold"][first_too_many - 1] < 1
    for threshold, asked, changed, score in curve[::25].itertuples(index=False):
        labels, n_asked = replace(policy, threshold=threshold).apply(table)
        found = n_asked.mean(), (labels != whole).mean(), (labels == table.truth).mean()
        assert found == pytest.approx((asked, changed, score))
    assert policy.arrivals(table, 7)["leader"].iloc[-1] == policy.apply(table)[0][7]
    assert early_exit(table.take(rows=range(40)), max_changed=0.02).threshold == 1


def test_a_policy_needs_no_truth():
    table = random_probabilities(0, 100, 9, 3)
    with_y, without = (early_exit(t, max_changed=0.05) for t in (table, table._with(truth=None)))
    assert without.to_json() == with_y.to_json() and without.threshold < 1


def test_members_are_asked_by_weight_for_the_price():
    votes = random_votes(0, 20, 3, costs=[10, 1, 0])
    result = PruneResult.of(votes, [0, 1, 2], [3, 1, 0.5])
    assert early_exit(votes, result).names == ("member_2", "member_1", "member_0")


@pytest.mark.parametrize("table", [Votes, Predictions])
@pytest.mark.parametrize("kind", [RandomForestClassifier, BaggingClassifier])
def test_predict_is_apply_also_after_loading(kind, table, tmp_path):
    frame, labels = pd.DataFrame(X).add_prefix("x"), np.array(["a", "b", "c"])[y]
    model = make_pipeline(StandardScaler(), kind(n_estimators=15, max_samples=50, random_state=0))
    model.fit(frame[:200], labels[:200])
    outputs = table.from_pool(model, frame[200:], labels[200:])
    policy = early_exit(outputs, max_changed=0.05)
    policy.save(tmp_path / "policy.json")
    for each in (policy, ExitPolicy.load(tmp_path / "policy.json", model)):
        assert each.predict(frame[200:]).tolist() == policy.apply(outputs)[0].tolist()


def test_predict_asks_only_about_the_undecided_rows(monkeypatch):
    trees = [DecisionTreeClassifier(random_state=k).fit(X[k::9], y[k::9]) for k in range(9)]
    votes, seen, predict = Votes.from_pool(trees, X, y), [], DecisionTreeClassifier.predict
    policy = early_exit(votes, max_changed=0.05)
    monkeypatch.setattr(
        DecisionTreeClassifier, "predict", lambda tree, X: seen.append(len(X)) or predict(tree, X)
    )
    policy.predict(X)
    assert sum(seen) == policy.apply(votes)[1].sum() < 0.8 * 9 * len(X)


def test_a_policy_of_version_1_still_decides_and_is_written_the_same():
    policy = ExitPolicy.load(FROZEN)
    assert policy.decide({"large": "yes", "medium": " YES"}.__getitem__) == "yes"
    assert policy.decide({"large": "yes", "medium": "no", "small": "no"}.__getitem__) == "no"
    assert policy.decide(lambda name: "I cannot say") is None
    assert f"{policy.to_json()}\n" == FROZEN.read_text()


def test_open_answers_are_decided_live_as_in_their_table():
    said = [["12", "12.0", "7"], ["b", "A", None], ["x", "Y", "y "]]
    table = OpenAnswers(said, ["12", "b", "y"])
    policy = early_exit(table)
    live = [policy.decide(dict(zip(table.member_names, row, strict=True)).get) for row in said]
    assert live == policy.apply(table)[0].tolist() == ["12", "A", "Y"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [('"version": 1', '"version": 2', "upgrade"), ("members", "x", "lacks"), ("{", "", "policy")],
)
def test_a_file_that_cannot_be_followed_is_refused(old, new, message, tmp_path):
    (path := tmp_path / "policy.json").write_text(FROZEN.read_text().replace(old, new))
    with pytest.raises(ValueError, match=message):
        ExitPolicy.load(path)


def test_what_cannot_stop_early_is_refused():
    votes, forest = random_votes(0, 20, 3), RandomForestClassifier(3).fit(X, y)
    for arguments, message in (
        ([random_numbers(0, 20, 3)], "numbers"),
        ([votes, PruneResult.of(votes, [0, 1], [1, -1])], "weights of 0 or more"),
        ([Votes.from_pool(forest, X, y, training_rows=True)], "did not train on"),
    ):
        with pytest.raises(ValueError, match=message):
            early_exit(*arguments)
    with pytest.raises(ValueError, match="only its members' names"):
        early_exit(votes).predict(X)
