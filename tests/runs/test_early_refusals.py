"""What could not be honoured after training is refused before it, by every way in."""

import pytest
from click.testing import CliRunner

from ensprune import PrunedEnsembleClassifier, PrunedEnsembleRegressor
from ensprune.cli import main
from ensprune.datasets import load_dataset
from ensprune.pools.pool import Pool
from ensprune.studies import run_study

IRIS = load_dataset("iris")


@pytest.fixture(autouse=True)
def no_training(monkeypatch, tmp_path):
    monkeypatch.setattr(Pool, "fit_steps", lambda *_: pytest.fail("A pool was trained."))
    monkeypatch.chdir(tmp_path)
    IRIS.X.set_axis(list("abcy"), axis=1).to_csv("numbers.csv", index=False)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("prune iris --metric f1", "needs a positive class"),
        ("prune iris --positive rose", "not among the classes"),
        ("prune numbers.csv --regression --method adp", "predict numbers"),
        ("prune numbers.csv --regression --method exact --set keep=5", "predict numbers"),
        ("shrink iris --max-loss 1 --metric f1", "needs a positive class"),
        ("shrink iris --max-loss 1 --positive rose", "not among the classes"),
    ],
)
def test_the_commands(arguments, message):
    ran = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert ran.exit_code == 2 and message in ran.stderr


@pytest.mark.parametrize(
    ("model", "y", "message"),
    [
        (PrunedEnsembleClassifier(metric="f1"), IRIS.y, "needs a positive class"),
        (PrunedEnsembleClassifier(pos_label="rose"), IRIS.y, "not among the classes"),
        (PrunedEnsembleRegressor(pruner="kappa"), IRIS.X.iloc[:, 0], "predict numbers"),
    ],
)
def test_the_estimators(model, y, message):
    with pytest.raises(ValueError, match=message):
        model.fit(IRIS.X, y)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"datasets": {"name": "iris", "pos_label": "rose"}}, "iris: The positive class"),
        ({"datasets": {"file": "numbers.csv"}, "metrics": "rmse"}, "methods.kappa: .* numbers"),
    ],
)
def test_a_study(settings, message):
    with pytest.raises(ValueError, match=message):
        run_study({"pools": {"forest": {}}, "methods": {"kappa": {}}} | settings)
