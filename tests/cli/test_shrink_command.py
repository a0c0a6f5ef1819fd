import json
import subprocess
import sys
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from ensprune.cli import main
from ensprune.ensembles.model_files import load_model
from ensprune.shrinking.strategies import STRATEGIES
from tests.shrinking.forests import case

GIVEN = "unseen.csv --target truth --model forest.joblib"


@pytest.fixture(autouse=True)
def files(in_empty_folder, monkeypatch):
    monkeypatch.setattr("ensprune.shrinking.examples.MIN_SYNTHETIC_ROWS", 600)
    monkeypatch.setattr("ensprune.shrinking.search.RATIOS", (20,))
    forest, *parts = case("pipeline")
    joblib.dump(forest, "forest.joblib")
    for name, (X, y) in zip(("train", "unseen", "test"), parts, strict=True):
        X.assign(truth=y).to_csv(f"{name}.csv", index=False)


def run(arguments):
    return CliRunner().invoke(main, f"shrink {arguments}", catch_exceptions=False)


def answer(arguments):
    ran = run(f"{arguments} --json")
    assert ran.exit_code == 0, ran.output
    return json.loads(ran.stdout)


@pytest.mark.parametrize("suffix", [".joblib", ".skops", ".onnx"])
def test_the_saved_model_fits_and_scores_what_was_reported(suffix):
    budget = 250_000 if suffix == ".skops" else 12_000
    options = f"--train train.csv --test test.csv --max-bytes {budget}"
    found = answer(f"{GIVEN} {options} --save small{suffix}")
    forest, _, unseen, (X, y) = case("pipeline")
    path = Path(f"small{suffix}")
    small = load_model(path)
    assert found["test_score"] == pytest.approx(np.mean(small.predict(X) == y))
    assert found["full_pool_test_score"] == pytest.approx(forest.score(X, y))
    assert found["full_pool_selection_score"] == pytest.approx(forest.score(*unseen))
    assert path.stat().st_size == found["n_bytes"] <= budget < found["full_n_bytes"]
    assert {"trim", "student", "retrain"} <= set(found["contenders"])


def test_it_trains_a_forest_and_tells_its_progress_apart_from_its_answer():
    ran = run("heart --pool-size 20 --max-bytes 20kB --metric roc_auc --report page.html")
    assert "Training 20 trees on 162 rows" in ran.stderr and "100%" in ran.stderr
    assert "Test ROC AUC" in ran.stdout and "95% interval" in ran.stdout
    assert "Training 20" not in ran.stdout and "Best single tree" in ran.stdout
    assert "Trim and refit" in Path("page.html").read_text(encoding="utf-8")


def test_a_metric_of_numbers_trains_a_regression_forest():
    found = answer("train.csv --target a --metric mae --pool-size 10 --max-bytes 20kB")
    assert found["metric"] == "mae" and 0 < found["test_score"] < 2


@pytest.mark.parametrize("split", ["groups", "time"])
def test_related_rows_are_found_and_kept_apart(split):
    rng, n_rows = np.random.default_rng(0), 480
    runs = np.arange(n_rows) // 8  # the label is arbitrary for each run of similar rows
    table = pd.DataFrame(rng.normal(size=(60, 3))[runs] + rng.normal(0, 0.01, (n_rows, 3)))
    key = (
        {"patient_id": runs}
        if split == "groups"
        else {"date": pd.date_range("2020", periods=n_rows)}
    )
    table.add_prefix("x").assign(**key, truth=rng.integers(2, size=60)[runs]).to_csv(
        "t.csv", index=False
    )
    line = "t.csv --target truth --pool-size 10 --max-bytes 20kB --strategy trim"
    found, shuffled = answer(line), answer(f"{line} --split random")
    assert (found["split"], shuffled["split"]) == (split, "random")
    assert found["full_pool_test_score"] < 0.8 < 0.9 < shuffled["full_pool_test_score"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (GIVEN, "either a budget, such as --max-bytes 50kB"),
        (f"{GIVEN} --max-bytes 1kB", "The smallest takes"),
        (f"{GIVEN} --max-bytes lots", "not a size"),
        (f"{GIVEN} --max-loss 1 --strategy retrain", "--train"),
        (f"{GIVEN} --max-loss 1 --train unseen.csv", "--train names SOURCE itself"),
        (f"{GIVEN} --max-loss 1 --save forest.joblib", "would be overwritten"),
        (f"{GIVEN} --max-loss 1 --train train.csv --test train.csv", "train.csv"),
        ("train.csv --target truth --model forest.joblib --max-loss 1", "--assume-unseen"),
        ("many.csv --target truth --max-loss 1", "classes times 101 rows"),
        ("heart --max-loss 1 --train train.csv", "--train needs --model"),
        ("heart --max-loss 1 --metric aucc", "Unknown metric"),
        ("heart --max-loss 1 --model boosted.joblib", "Train it again with fewer rounds"),
        ("heart --max-loss 1 --model odd.joblib --save small.onnx", "FunctionTransformer"),
    ],
)
def test_mistakes_are_refused_before_the_work(arguments, message, monkeypatch):
    X, y = case("two").train
    joblib.dump(GradientBoostingClassifier(n_estimators=1).fit(X, y), "boosted.joblib")
    odd = make_pipeline(FunctionTransformer(np.cbrt), RandomForestClassifier(1))
    joblib.dump(odd.fit(X, y), "odd.joblib")
    monkeypatch.setattr("ensprune.runs.trial.MAX_SHARES", 1000 if "many" in arguments else 10**8)
    case("pipeline").test[0][:101].assign(truth=np.arange(101) % 10).to_csv("many.csv", index=False)
    ran = run(arguments)
    assert ran.exit_code == 2 and message in ran.stderr and "%  " not in ran.stderr


def test_a_leak_in_the_table_stops_the_run():
    Path("leaky.csv").write_text(
        "leak,truth\n" + "".join(f"{(n % 2) * (5 + n)},{n % 2}\n" for n in range(200))
    )
    ran = run("leaky.csv --pool-size 10 --max-loss 1")
    assert ran.exit_code == 2 and "--kind leak=ignore" in ran.stderr


def test_the_help_lists_the_strategies_without_loading_numpy():
    command = [sys.executable, "-X", "importtime", "-m", "ensprune", "shrink", "--help"]
    ran = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "|".join(STRATEGIES) in ran.stdout and "numpy" not in ran.stderr
