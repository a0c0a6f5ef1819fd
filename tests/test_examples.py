"""The scripts in examples/ run as they are, and give what they promise."""

import pickle
import runpy
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda name: runpy.run_path(EXAMPLES / f"{name}.py", run_name="__main__")


def test_a_new_pruner_reaches_a_table(run):
    results = run("new_pruner")["results"]
    mean = results.query("method == 'Hard rows, size=9'")["test_accuracy"].mean()
    table = Path("runs/new-pruner/tables/elm-pool-of-25-summary.tex").read_text(encoding="utf-8")
    (row,) = (line for line in table.splitlines() if line.startswith("Hard rows, size=9"))
    assert f"{100 * mean:.2f}" in row


def test_out_of_fold_files_are_blended(run):
    found = run("blend_out_of_fold")["run"].report.to_dict()
    assert (found["pool_size"], found["folds"]) == (4, 5)
    rivals = found["best_member_selection_score"], found["full_pool_selection_score"]
    assert found["selection_score"] <= min(rivals)


def test_a_forest_is_shrunk(run):
    names = run("shrink_forest")
    saved, (X, y) = Path("runs/small-forest.pkl").read_bytes(), names["test"]
    assert len(saved) <= 20_000 and pickle.loads(saved).score(X, y) > 0.9
    assert f"{len(saved) / 1000:.3g} kB, by the strategy" in names["small"]._repr_html_()
