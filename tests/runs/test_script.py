from pathlib import Path

import numpy as np
import pytest

from ensprune import get_pruner
from ensprune.datasets import load_dataset, read_predictions, read_table
from ensprune.pruners.base import with_metric
from ensprune.runs.blending import predictions_table
from ensprune.runs.rows import Rows
from ensprune.runs.script import trial_script
from ensprune.runs.trial import make_trial
from tests.estimator.models import Fixed

SEED = 3


def assert_reproduces(trial, pruner, among=None, split="auto"):
    result = pruner.prune(trial.selection.take(members=among))
    members = result.members if among is None else np.array(among)[result.members]
    names = {}
    exec(trial_script(trial, pruner, SEED, split, among), names)
    if run := names.get("run"):
        facts = run.report.to_dict()
        names = {f"{r}_{facts['metric']}": facts[f"{r}_score"] for r in ("selection", "test")}
        names["members"] = run.result.members
    assert list(names["members"]) == members.tolist()
    for rows in ("selection", "test"):
        expected = getattr(trial, rows).score(members, result.weights, trial.metric)
        assert names[f"{rows}_{trial.metric or 'accuracy'}"] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("kind", "pruner", "among"),
    [
        ("elm", get_pruner("sbafdep", iterations=np.int64(4), crowding=0.5, random_state=8), None),
        ("forest", get_pruner("rre", size=4), None),
        ("forest", get_pruner("distill", size=3, random_state=0), None),
        ("mixed", get_pruner("adp"), [8, 1, 5, 3, 0]),
        ("trees", Fixed(members=[1, 2], weights=[1, 2]), None),
    ],
)
def test_reproduces_a_result_on_a_named_dataset(kind, pruner, among):
    assert_reproduces(make_trial(load_dataset("heart"), kind, 12, SEED).first(9), pruner, among)


@pytest.mark.parametrize("among", [None, [8, 1, 5, 3, 0]])
@pytest.mark.parametrize(("method", "metric"), [("caruana", "brier"), ("kappa", "f1")])
def test_reproduces_a_result_under_a_metric(method, metric, among):
    data = load_dataset("credit-approval")
    trial = make_trial(data, "mixed", 9, SEED, row_share=0.5).judged_by(metric, "+")
    assert_reproduces(trial, with_metric(get_pruner(method), metric)[0], among)


def test_reproduces_a_corrected_upload_whatever_its_names(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    data, target = load_dataset("iris"), "'); raise SystemExit('{x}"
    data.X.assign(**{target: data.y}).to_csv("it's mine.csv", index=False)
    upload = read_table("it's mine.csv", target, kinds={data.X.columns[2]: "ignore"})
    assert_reproduces(
        make_trial(upload, "elm", 9, SEED), get_pruner("random", size=3, random_state=1)
    )


@pytest.mark.parametrize("size", [9, 5])
def test_reproduces_a_table_of_predictions(size, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    source = make_trial(load_dataset("bupa"), "elm", 9, 0)
    parts = [(Rows.of(votes), votes) for votes in (source.selection, source.test)]
    predictions_table(parts).to_csv(Path("votes.csv"), index=False)
    trial = make_trial(read_predictions("votes.csv"), random_state=SEED)
    assert_reproduces(trial.first(size), get_pruner("exact"))


@pytest.mark.parametrize("among", [None, [0, 2, 4]])
def test_reproduces_the_split_that_the_user_chose(among, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    data = load_dataset("bupa")
    data.X.assign(patient_id=data.X.index // 5, label=data.y).to_csv("mine.csv", index=False)
    trial = make_trial(Rows.of(read_table("mine.csv"), split="random"), "elm", 5, SEED)
    assert_reproduces(trial, get_pruner("exact"), among, "random")
