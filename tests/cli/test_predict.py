import io
import json
import zipfile
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from ensprune.cli import main
from tests.shrinking.forests import case
from tests.stored.observing import HERE

pytestmark = pytest.mark.usefixtures("in_empty_folder")


def run(line):
    return CliRunner().invoke(main, line, catch_exceptions=False)


def untidy(n_rows, seed):
    rng = np.random.default_rng(seed)
    town, pay = rng.integers(3, size=n_rows), rng.normal(size=n_rows)
    spellings = np.array([["north", "North", " north"], ["south"] * 3, ["east"] * 3])
    return pd.DataFrame(
        {
            "row_id": [f"{seed}-{row:04}" for row in range(n_rows)],
            "town": spellings[town, rng.integers(3, size=n_rows)],
            "pay": [f"${5000 + 900 * x:,.2f}" if x < 1.5 else "?" for x in pay],
            "label": np.where((town == 0) ^ (pay > 0), "yes", "no"),
        }
    )


@pytest.mark.parametrize(
    ("making", "suffix"),
    [
        *(("prune --pool-size 5 --size 3", suffix) for suffix in ("pkl", "skops", "onnx")),
        *(("shrink --pool-size 9 --strategy trim --max-loss 50", s) for s in ("joblib", "onnx")),
    ],
)
def test_a_saved_model_scores_on_a_raw_file_what_was_reported(making, suffix, monkeypatch):
    monkeypatch.setattr("ensprune.shrinking.examples.MIN_SYNTHETIC_ROWS", 600)
    untidy(200, 0).to_csv("old.csv", index=False)
    (new := untidy(90, 1)).to_csv("test.csv", index=False)
    new[["pay", "row_id", "town"]].to_csv("new.csv", index=False, sep=";")
    made = run(f"{making} old.csv --target label --test test.csv --json --save m.{suffix}")
    assert run(f"predict m.{suffix} new.csv --out out.csv").exit_code == 0
    found = pd.read_csv("out.csv")
    assert list(found) == ["row_id", "prediction", "probability_no", "probability_yes"]
    assert found.row_id.tolist() == new.row_id.tolist()
    score = (found.prediction == new.label).mean()
    assert score == pytest.approx(json.loads(made.stdout)["test_score"])


def test_every_export_of_the_last_release_is_applied():
    archive = zipfile.ZipFile(HERE / "0b030cd.zip")
    archive.extractall(members=[name for name in archive.namelist() if name.startswith("files/")])
    found = {
        path.name: pd.read_csv(io.StringIO(run(f"predict {path} files/rows.csv").stdout))
        for path in Path("files").iterdir()
        if path.suffix != ".csv"
    }
    truth = pd.read_csv("files/rows.csv").label
    assert len(found) == 6 and all((t.prediction == truth).mean() > 0.5 for t in found.values())
    pd.testing.assert_frame_equal(found["shrunk.onnx"], found["shrunk.joblib"])


def test_a_regression_on_an_array_takes_the_columns_in_order():
    forest, _, _, (X, _) = case("numbers")
    joblib.dump(forest, "m.joblib")
    np.savetxt("new.csv", X, delimiter=",")
    found = pd.read_csv(io.StringIO(run("predict m.joblib new.csv").stdout))
    assert list(found) == ["prediction"] and np.allclose(found.prediction, forest.predict(X))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("m.joblib new.csv --out new.csv", "would be overwritten"),
        ("m.joblib new.csv --out out.csv", "lacks 'a'"),
        ("list.joblib new.csv --out out.csv", "holds a list, which cannot predict"),
        ("new.csv m.joblib --out out.csv", "Cannot load new.csv as a model"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_overwritten(line, message):
    forest, _, _, (X, _) = case("three")
    joblib.dump(forest, "m.joblib")
    joblib.dump([], "list.joblib")
    X.drop(columns="a").to_csv("new.csv", index=False)
    Path("out.csv").write_text("earlier")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    ran = run(f"predict {line}")
    assert ran.exit_code == 2 and message in ran.stderr
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
