"""Limits, and terminals that cannot or must not show a name as it is."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from ensprune import prune
from ensprune.datasets import Dataset
from ensprune.runs.task import PruningTask
from tests.cli.running import run

QUICK = "--target y --pool-size 3 --method bagging"


def write(column, labels):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 2)), columns=["a", column])
    table.assign(y=labels * 20).to_parquet("rows.parquet")


@pytest.mark.parametrize(
    ("n_rows", "n_members", "n_classes", "message"),
    [(60_000, 10_000, 2, "at most 50,000 rows"), (300_000, 3, 1000, "at most 100,000 rows")],
)
def test_too_much_is_refused_before_training(n_rows, n_members, n_classes, message):
    y = pd.Series(np.arange(n_rows) % n_classes)
    data = Dataset(pd.DataFrame({"a": np.zeros(n_rows)}), y, "long")
    with pytest.raises(ValueError, match=message):
        prune(data, pool_size=n_members, split="random", progress=pytest.fail)


def test_memory_that_runs_out_is_one_message(monkeypatch):
    monkeypatch.setattr(PruningTask, "steps", lambda task, pauses: np.zeros(2**50))
    ran = run("iris")
    assert ran.exit_code == 2
    assert ran.stderr.splitlines()[-1].startswith("Error: Memory ran out")


def test_a_terminal_that_lacks_a_letter_costs_neither_the_model_nor_the_report():
    write("b", ["猫", "犬"])
    ran = run(f"rows.parquet {QUICK} --save small.joblib", charset="cp1252")
    assert (ran.exit_code, Path("small.joblib").exists()) == (0, True)
    assert r"Recall of \u732b" in ran.stdout


@pytest.mark.parametrize("options", [QUICK, "--target none", f"{QUICK} --groups none"])
def test_an_escape_in_a_name_is_shown_as_text(options):
    write("b\x1b]0;title", ["up\x1b]0;title", "down"])
    output = run(f"rows.parquet {options}").output
    assert r"\x1b]0;title" in output
    assert "\x1b" not in output
