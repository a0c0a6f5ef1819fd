import json

import joblib
import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from ensprune.cli import main
from ensprune.datasets import read_table
from ensprune.ensembles.model_files import reload_model
from tests.datasets.saving import people
from tests.estimator.models import X_NEW, X_TRAIN, Y_NEW, Y_TRAIN, forest


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def prune(flags):
    return CliRunner().invoke(main, f"prune mine.csv --target label --json {flags}".split())


def test_the_onnx_file_predicts_as_the_pickle_does_on_the_file_as_pandas_reads_it(tmp_path):
    people().to_csv("mine.csv", index=False)
    pickled, converted = (
        prune(f"--pool-size 5 --method adp --save small.{suffix}") for suffix in ("pkl", "onnx")
    )
    assert json.loads(pickled.stdout)["test_score"] == json.loads(converted.stdout)["test_score"]
    expected = joblib.load("small.pkl").predict(pd.read_csv("mine.csv"))
    model = reload_model((tmp_path / "small.onnx").read_bytes(), ".onnx")
    assert model.predict(read_table("mine.csv", "label").X).tolist() == list(expected)


def test_what_cannot_be_converted_is_refused_before_the_search(tmp_path):
    X_NEW.assign(label=Y_NEW).to_csv("mine.csv", index=False)
    joblib.dump(make_pipeline(FunctionTransformer(abs), forest(3)).fit(X_TRAIN, Y_TRAIN), "m.pkl")
    ran = prune("--model m.pkl --save small.onnx")
    assert "FunctionTransformer of abs cannot be converted to ONNX" in ran.stderr
    assert "Pruning with" not in ran.stderr
    assert ran.exit_code and not (tmp_path / "small.onnx").exists()
