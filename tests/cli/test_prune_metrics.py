"""Once a metric is named, what was optimised, reported and saved have one score."""

from functools import partial
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import make_classification, make_friedman1
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import FixedThresholdClassifier

from ensprune import Predictions
from ensprune.cli.prune_options import RECIPE
from ensprune.datasets import split_rows
from ensprune.pools import make_pool
from ensprune.pools.dials import DIALS
from ensprune.pruners import recommended_pruner
from tests.cli.running import answer, run

FILES = "rows.csv --target y --test test.csv --model forest.joblib"
SCORES = {
    "accuracy": metrics.accuracy_score,
    "f1": partial(metrics.f1_score, pos_label="fraud"),
    "roc_auc": metrics.roc_auc_score,
    "log_loss": metrics.log_loss,
    "rmse": metrics.root_mean_squared_error,
    "r2": metrics.r2_score,
}


def write(regression=False, wrap=lambda forest: forest, n_rows=400):
    if regression:
        X, y = make_friedman1(3 * n_rows, 6, noise=1, random_state=0)
    else:
        X, rare = make_classification(3 * n_rows, 6, weights=[0.85], flip_y=0.05, random_state=0)
        y = np.where(rare, "fraud", "fine")
    table = pd.DataFrame(X.round(4), columns=list("abcdef"))
    table = table.assign(y=y, w=np.random.default_rng(0).integers(0, 5, len(y)))
    train, rows, test = (table[start::3] for start in range(3))
    forest = RandomForestRegressor if regression else RandomForestClassifier
    model = forest(12, max_depth=4, max_features=1, random_state=0).fit(train.iloc[:, :6], train.y)
    model = wrap(model).fit(train.iloc[:, :6], train.y)
    joblib.dump(model, "forest.joblib")
    rows.to_csv("rows.csv", index=False)
    test.to_csv("test.csv", index=False)
    return model, rows, test


def score(name, model, table):
    X = table.iloc[:, :6]
    said = model.predict_proba(X)[:, 1] if name in ("roc_auc", "log_loss") else model.predict(X)
    return pytest.approx(SCORES[name](table.y, said, sample_weight=table.w))


@pytest.mark.parametrize("name", SCORES)
def test_every_score_is_the_saved_models_with_the_rows_weights(name):
    regression = name in ("rmse", "r2")
    whole, rows, test = write(regression)
    positive = "" if regression else "--positive FRAUD"
    found = answer(f"{FILES} --metric {name} --sample-weight w {positive} --save small.joblib")
    saved = joblib.load("small.joblib")
    assert found["method"] == recommended_pruner("frozen", metric=name, sized=False)
    assert found["metric"] == name
    assert found["selection_score"] == score(name, saved, rows)
    assert found["test_score"] == score(name, saved, test)
    assert found["full_pool_test_score"] == score(name, whole, test)
    low, high = found["difference_interval"]
    assert low < found["test_score"] - found["full_pool_test_score"] < high
    if regression:
        assert found["test_accuracy"] is found["predictions_changed"] is None
        assert found["after"]["rmse"] == score("rmse", saved, test)
    else:
        assert found["selection_accuracy"] == score("accuracy", saved, rows)
        assert found["test_accuracy"] == score("accuracy", saved, test)
        assert found["after"]["auc"] == score("roc_auc", saved, test)


@pytest.mark.parametrize(
    ("name", "wrap"),
    [
        ("f1", lambda forest: FixedThresholdClassifier(forest, threshold=0.25)),
        ("log_loss", lambda forest: CalibratedClassifierCV(FrozenEstimator(forest))),
    ],
)
def test_a_threshold_or_a_calibration_is_part_of_what_is_scored(name, wrap):
    whole, rows, test = write(wrap=wrap)
    options = f"--metric {name} --positive fraud --sample-weight w --size 4 --save small.joblib"
    found, saved = answer(f"{FILES} {options}"), joblib.load("small.joblib")
    assert found["selection_score"] == score(name, saved, rows)
    assert found["test_score"] == score(name, saved, test)
    assert found["full_pool_selection_score"] == score(name, whole, rows)
    assert any("calibration was refitted" in text for text in found["warnings"]) == (name != "f1")


@pytest.mark.parametrize("method", ["reduce_error", "caruana"])
def test_max_loss_is_in_per_cent_of_a_loss(method):
    write(regression=True)
    found = answer(f"{FILES} --max-loss 6 --method {method}")
    whole = found["sizes"][-1]["score"]
    for tried in found["sizes"]:
        assert tried["loss"] == pytest.approx(100 * (tried["score"] / whole - 1))
    assert 1 < found["size"] < 12
    assert [t["loss_bound"] <= 6 for t in found["sizes"] if t["size"] == found["size"]] == [True]
    assert "Kappa pruning reads right and wrong" in run(f"{FILES} --method kappa").stderr
    assert "at most 6%, with 90%" in " ".join(run(f"{FILES} --max-loss 6").stdout.split())


def test_a_method_of_votes_is_reported_in_the_metric():
    _, rows, _ = write()
    options = "--method kappa --size 3 --metric roc_auc --sample-weight w --save small.joblib"
    found = answer(f"{FILES} {options}")
    assert found["selection_score"] == score("roc_auc", joblib.load("small.joblib"), rows)


@pytest.mark.parametrize("regression", [False, True])
def test_a_trained_pool_takes_its_dials_and_the_weights(regression):
    _, rows, _ = write(regression)
    metric = "rmse" if regression else "log_loss"
    pool = "--pool trees --pool-size 5 --max-depth 3 --no-bootstrap --column-share 0.5"
    found = answer(f"rows.csv --target y --sample-weight w {pool} --metric {metric} --size 5")
    rows = rows[rows.w > 0]
    train, _, test = (rows.iloc[part] for part in split_rows(rows.y, random_state=0))
    dials = {"max_depth": 3, "bootstrap": False, "column_share": 0.5}
    expected = make_pool("trees", 5, 0, regression=regression, **dials)
    expected.fit(train.iloc[:, :6], train.y, sample_weight=train.w)
    outputs = Predictions.from_pool(expected, test.iloc[:, :6], test.y, sample_weight=test.w)
    assert found["test_score"] == pytest.approx(outputs.score(metric=metric))


def test_every_dial_is_an_option():
    assert set(RECIPE) == {"pool", "pool_size", *DIALS}


def test_a_budget_counts_bytes_unless_costs_are_given():
    write()
    for name, budget in (("small.joblib", 9000), ("small.skops", 60_000), ("small.onnx", 3500)):
        found = answer(f"{FILES} --metric log_loss --max-cost {budget} --save {name}")
        assert found["cost"] == Path(name).stat().st_size <= budget < found["full_pool_cost"]
    costs = pd.DataFrame({"name": [f"tree_{i}" for i in range(12)], "cost": range(1, 13)})
    costs[::-1].to_csv("costs.csv", index=False)
    found = answer(f"{FILES} --costs costs.csv --max-cost 10")
    assert found["cost"] == sum(member + 1 for member in found["members"]) <= 10


def test_a_score_that_is_undefined_is_null():
    _, _, test = write()
    test[test.y == "fine"].to_csv("test.csv", index=False)
    assert answer(f"{FILES} --metric roc_auc --size 2")["test_score"] is None


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("iris --metric auc", "Unknown metric 'auc'"),
        ("iris --metric rmse", "iris is a named dataset of classes"),
        ("iris --groups a", "--groups is for a file"),
        ("iris --hidden-units 3", "no dial hidden_units"),
        ("iris --method adp --max-cost 3", "counts no costs"),
        ("iris --metric brier --set metric=mcc --method forward", "conflicts"),
        ("rows.csv --target y --metric f1", "needs a positive class"),
        ("rows.csv --target y --metric f1 --positive maybe", "not among the classes"),
        ("rows.csv --target a --regression --metric mcc", "scores classes"),
        ("rows.csv --costs test.csv", "--costs needs --predictions or --model"),
        ("rows.csv test.csv", "Only --predictions takes several files"),
        (f"{FILES} --regression", "predicts classes"),
        (f"{FILES} --label-noise 0", "no pool is trained"),
    ],
)
def test_a_mistake_is_one_message_before_any_training(arguments, message):
    write(n_rows=40)
    ran = run(arguments)
    assert (ran.exit_code, ran.stdout) == (2, "")
    assert message in ran.stderr.splitlines()[-1]
    assert "Training" not in ran.stderr
