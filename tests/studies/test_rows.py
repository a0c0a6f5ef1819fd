"""A study's rows bring their groups, order and weights, and a file can be read as one says."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.metrics import get_scorer

from ensprune import Pruner
from ensprune.report.write import write_report
from ensprune.studies import run_study
from ensprune.studies.results import open_results
from ensprune.studies.tables import describe_splits

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def run(tmp_path, table, settings=(), **changes):
    table.to_csv(file := tmp_path / "t.csv", index=False)
    study = {
        "datasets": {"file": file, "target": "y", **dict(settings)},
        "repeats": 2,
        "pools": {"trees": {"size": 5}},
        "methods": {"bagging": {}},
    }
    return run_study(study | changes, tmp_path / "out")


def noise(n_rows):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(n_rows, 3)), columns=list("abc"))
    return table.assign(y=rng.integers(0, 2, n_rows))


@pytest.mark.parametrize("column", ["patient_id", "ward", None])
def test_related_rows_are_kept_together_unless_the_split_is_random(tmp_path, column):
    table = noise(100).loc[np.arange(800) % 100]
    if column:
        table = table.assign(**{column: table.index, "a": table["a"] + np.arange(800) * 1e-6})
    named = {"groups": "ward"} if column == "ward" else {}
    assert run(tmp_path, table, named, max_rows=700)["test_accuracy"].mean() < 0.7
    assert open_results(tmp_path / "out").splits["t"]["kind"] == "groups"
    assert run(tmp_path, table, split={"kind": "random"})["test_accuracy"].mean() > 0.9


def test_a_table_in_time_order_selects_on_the_past_and_the_report_says_so(tmp_path, monkeypatch):
    seen = []

    class Spy(Pruner):
        def select(self, votes, rng):
            seen.append((votes.source.X.index.min(), votes.source.X.index.max()))
            return [0]

    table = noise(120).assign(date=pd.date_range("2020-01-01", periods=120))
    assert run(tmp_path, table, methods={"spy": Spy})["test_rows"].tolist() == [20, 20]
    assert seen == [(15, 19), (30, 39)]
    results = open_results(tmp_path / "out")
    assert describe_splits(results) == "The test rows are later ones in t."
    assert results.test_to_train == approx(1 / 3)
    monkeypatch.setattr("ensprune.report.write._sections", lambda results: [])
    assert "date" in write_report(results, tmp_path).read_text("utf-8").split("<h1>")[-1]


def test_weights_train_select_and_judge(tmp_path):
    def own(X, y, size, random_state, sample_weight):
        assert np.array_equal(sample_weight, np.where(y == 1, 1000, 1))
        return ExtraTreesClassifier(size, max_depth=1).fit(X, y, sample_weight)

    table = noise(100).eval("w = 1 + 999 * y")
    pools = {"trees": {"size": 3, "max_depth": 1}, "own": {"kind": own, "size": 3}}
    found = run(tmp_path, table, {"sample_weight": "w"}, pools=pools)
    assert len(found) == 4 and found["test_accuracy"].min() > 0.8
    pools = {"own": {"kind": lambda X, y, size, random_state: None}}
    with pytest.raises(ValueError, match=r"must take \(X, y, size, random_state, sample_weight"):
        run(tmp_path, table, {"sample_weight": "w"}, pools=pools)


def test_a_leak_stops_the_study_and_its_file_can_answer(tmp_path):
    table = noise(300).eval("refund = y * (abs(a) + 1)")
    with pytest.raises(ValueError, match=r'`kinds=\{"refund" = "ignore"\}`.*dataset\'s table'):
        run(tmp_path, table)
    assert run(tmp_path, table, {"kinds": {"refund": "ignore"}})["test_accuracy"].max() < 0.7


def test_predictions_are_read_with_their_options(tmp_path):
    truth = noise(40)["y"]
    pd.DataFrame({"id": range(40), "y": truth}).to_csv(tmp_path / "truth.csv", index=False)
    labels = {
        name: truth.map({0: "no", 1: "yes"}).mask(truth.index < 4, name) for name in ("no", "yes")
    }
    votes = pd.DataFrame({"id": range(40), "a": labels["no"], "b": labels["yes"]})
    votes.to_csv(tmp_path / "votes.csv", index=False, encoding="cp1252")
    dataset = {
        "predictions": tmp_path / "votes.csv",
        "truth_file": tmp_path / "truth.csv",
        "target": "y",
        "class_names": {"0": "no", "1": "yes"},
        "encoding": "cp1252",
    }
    table = run_study({"datasets": dataset, "repeats": 5, "methods": {"bagging": {}}})
    assert table["test_accuracy"].mean() == approx(1 - truth[:4].sum() / 40)


def test_marks_are_refused_before_any_work(tmp_path):
    (noise(40)[list("abc")] > 0).to_csv(file := tmp_path / "marks.csv", index=False)
    with pytest.raises(ValueError, match=r"marks: .*cannot vote"):
        run_study({"datasets": {"predictions": file}, "methods": {"bagging": {}}})


def test_a_scorer_is_taken_by_name_and_as_an_object(tmp_path):
    metrics = ["neg_log_loss", "f1_weighted", get_scorer("precision_macro"), get_scorer("roc_auc")]
    table = run(tmp_path, noise(60), metrics=metrics, methods={"caruana": {"rounds": 2}})
    columns = ["test_log_loss", "test_f1_weighted", "test_precision_macro", "test_roc_auc"]
    assert (table[columns] > 0).all(axis=None)
