import json
import os
import signal
import socket
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from joblib.externals.loky import get_reusable_executor

from ensprune.cli import main
from ensprune.datasets import load_dataset
from ensprune.datasets.splits import split_fold
from ensprune.pruners import Pruner, get_pruner, registry
from ensprune.runs.trial import make_trial
from ensprune.studies import cell, load_results, plan, run_study, workers
from ensprune.studies.results import open_results

SWARM = "sbafdep = { iterations = 5 }"


def assert_same(one, other):
    pd.testing.assert_frame_equal(one.drop(columns="seconds"), other.drop(columns="seconds"))


def study_command(bench, *options):
    return ["study", str(bench.file), "--out", str(bench.out), "--jobs", "1", *options]


def test_a_row_is_what_the_same_steps_give_by_hand(bench):
    table = run_study(bench.write("reduce_error = { size = 3 }", pool="size = [6, 9]"), bench.out)
    row = table.query("dataset == 'heart' and pool_size == 6 and repeat == 2").iloc[0]
    seeds = open_results(bench.out).manifest["seeds"]["heart"]

    data = load_dataset("heart")
    split = split_fold(data.y, 2, random_state=seeds["split"][2])
    trial = make_trial(data, "elm", 6, seeds["run"][2], split=split)
    kept = get_pruner("reduce_error", size=3).prune(trial.selection).members
    right = trial.selection.correct[:, kept]
    pairs = [(0, 1), (0, 2), (1, 2)]
    triples = [mask for mask in np.ndindex(*[2] * 6) if sum(mask) == 3]

    assert (row["size"], row["selection_rows"], row["test_rows"]) == (3, 54, 54)
    assert row["selection_accuracy"] == trial.selection.accuracy(kept)
    assert row["test_accuracy"] == trial.test.accuracy(kept)
    assert row["full_pool_test_accuracy"] == trial.test.accuracy()
    assert row["disagreement"] == pytest.approx(
        np.mean([right[:, i] != right[:, j] for i, j in pairs]), abs=1e-5
    )
    assert row["random_subset_test_accuracy"] == pytest.approx(
        trial.test.score_masks(triples).mean(), abs=0.008
    )
    pd.testing.assert_frame_equal(table, pd.read_parquet(bench.out / "results.parquet"))


def test_each_mode_shows_a_pruner_the_right_rows_and_never_the_test_rows(bench, monkeypatch):
    seen = []

    class Spy(Pruner):
        needs_holdout = False

        def select(self, votes, rng):
            seen.append(votes.source and set(votes.source.X.index))
            return [0]

    monkeypatch.setitem(registry._registered, "spy", Spy)
    top = 'datasets = ["heart"]\nrepeats = 1\nmodes = ["unfitted", "frozen", "predictions"]'
    table = run_study(bench.write("spy = {}", "bagging = {}", "First", top=top), bench.out)

    seed = open_results(bench.out).manifest["seeds"]["heart"]["split"][0]
    split = split_fold(load_dataset("heart").y, 0, random_state=seed)
    assert seen == [{*split.train, *split.selection}, set(split.selection), None]
    trained_on_all = table[table["selects_on_training_rows"]]
    assert trained_on_all[["method", "mode"]].to_numpy().tolist() == [
        ["spy", "unfitted"],
        ["bagging", "unfitted"],
    ]
    assert bench.computed() == ["First"] * 2  # unfitted and frozen are one run for it


def test_max_rows_caps_only_larger_datasets(bench):
    top = 'datasets = ["iris", "heart"]\nrepeats = 1\nmax_rows = 200'
    table = run_study(bench.write("bagging = {}", top=top), bench.out)
    assert table["test_rows"].tolist() == [30, 40]


def test_results_are_the_same_on_two_processes_and_follow_an_edit_there(bench):
    study = bench.write(SWARM, "Lottery")
    alone = run_study(study, bench.folder / "alone")
    bench.calls()
    try:
        assert_same(run_study(study, bench.out, n_jobs=2), alone)
        assert str(os.getpid()) not in {pid for _, pid in bench.calls()}
        bench.helper.write_text("COUNT = 4 + 1\n")  # the same workers are still alive
        again = run_study(study, bench.out, n_jobs=2)
    finally:
        get_reusable_executor(reuse=True).shutdown()
    assert set(again.query("method == 'Lottery'")["size"]) == {5}


def test_a_dask_worker_gives_the_same_results_and_its_death_ends_the_study(bench):
    distributed = pytest.importorskip("distributed")
    study = bench.write(SWARM, "Lottery")
    alone = run_study(study, bench.folder / "alone")
    bench.calls()
    with distributed.LocalCluster(
        n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as cluster:
        assert_same(run_study(study, bench.out, scheduler=cluster.scheduler_address), alone)
        assert {pid for _, pid in bench.calls()} == {str(cluster.workers[0].pid)}

        cluster.scheduler.allowed_failures = 0
        with pytest.raises(OSError, match="A worker died"):
            run_study(bench.write("Fatal"), bench.folder / "x", scheduler=cluster.scheduler_address)


def test_a_cluster_without_workers_gets_a_message(bench, monkeypatch):
    distributed = pytest.importorskip("distributed")
    monkeypatch.setattr(workers, "_CONNECT_SECONDS", 0.2)
    study = bench.write("First", top='datasets = ["iris"]\nrepeats = 1')
    with (
        distributed.LocalCluster(
            n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0"
        ) as cluster,
        pytest.raises(OSError, match="has no worker"),
    ):
        run_study(study, bench.out, scheduler=cluster.scheduler_address)


def test_a_silent_scheduler_gets_a_message(bench, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(workers, "_CONNECT_SECONDS", 0.2)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(OSError, match="No Dask scheduler answers"):
            run_study(bench.write("First"), bench.out, scheduler=address)


@pytest.mark.parametrize("name", ["SIGKILL", "SIGINT"])
def test_a_stopped_study_resumes_to_the_same_table(bench, name):
    study = bench.write(SWARM, "Interrupted")
    (bench.folder / "signal").write_text(name)
    if name == "SIGKILL":
        killed = subprocess.run([sys.executable, "-m", "ensprune", *study_command(bench)])
        assert killed.returncode == -signal.SIGKILL
    else:
        previous = signal.signal(signal.SIGINT, signal.default_int_handler)
        stopped = CliRunner().invoke(main, study_command(bench))
        signal.signal(signal.SIGINT, previous)
        assert stopped.exit_code == 130 and "resume" in stopped.stderr
        assert len(load_results(bench.out)) == 3 * 2
        assert not open_results(bench.out).manifest["finished"]
    assert len(bench.calls()) == 4

    resumed = CliRunner().invoke(main, study_command(bench))
    assert resumed.exit_code == 0 and "3 of 6 cells to compute" in resumed.stderr
    assert len(bench.calls()) == 3
    assert open_results(bench.out).manifest["finished"]
    (bench.folder / "calls.txt").write_text("past the signal\n" * 4)
    assert_same(load_results(bench.out), run_study(study, bench.folder / "unbroken"))


def test_a_damaged_cell_is_computed_again(bench):
    first = run_study(bench.write("Lottery"), bench.out)
    bench.calls()
    next((bench.out / "cache").iterdir()).write_text('{"cut": ')
    assert_same(run_study(bench.file, bench.out), first)
    assert bench.computed() == ["Lottery"]


def test_a_failure_is_recorded_and_retried_and_costs_no_other_run(bench):
    bench.write("Fragile", "First")
    failed = CliRunner().invoke(main, study_command(bench))
    assert failed.exit_code == 1
    assert "Fragile, 3 runs (first on iris): KeyError: 'three classes'" in failed.stderr
    assert load_results(bench.out).groupby("method").size().to_dict() == {"First": 6, "Fragile": 3}
    assert [failure["repeat"] for failure in open_results(bench.out).failures] == [0, 1, 2]
    with pytest.warns(UserWarning, match="Failed: 3 of 12 runs"):
        run_study(bench.file, bench.out)

    bench.calls()
    (bench.folder / "mended").touch()
    assert len(run_study(bench.file, bench.out)) == 12
    assert bench.computed() == [] and open_results(bench.out).failures == []


def test_only_what_changed_is_computed_again(bench, monkeypatch):
    top = 'datasets = ["iris"]\nrepeats = 1'
    ran, run_method = [], cell._Stage.run_method
    monkeypatch.setattr(
        cell._Stage,
        "run_method",
        lambda stage, method, bare: (
            ran.append(method.about["label"]) or run_method(stage, method, bare=bare)
        ),
    )

    def computed(*methods):
        ran.clear()
        table = run_study(bench.write("First", "Lottery", *methods, top=top), bench.out)
        return ran, table["size"].tolist()

    assert computed() == (["First", "Lottery"], [3, 3])
    assert computed("random = { size = 2 }") == (["Random subset"], [3, 3, 2])
    assert computed("random = { size = 4 }") == (["Random subset"], [3, 3, 4])
    assert computed('renamed = { pruner = "random", size = 2 }') == ([], [3, 3, 2])
    bench.edit(bench.module, "range(3)", "range(3 + 2)")
    assert computed("random = { size = 2 }") == (["First", "Lottery"], [5, 3, 2])
    bench.helper.write_text("COUNT = 3 + 4\n")
    assert computed()[1] == [5, 7]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("seed = 0", "seed = 1"),
        ("folds = 5", "folds = 4"),
        ("selection = 0.25", "selection = 0.5"),
        ("max_rows = 500", "max_rows = 100"),
        ("size = 9", "size = 8"),
        ("size = 9", "size = 9\nstandardize = false"),
        ("size = 9", 'size = 9\nkind = "trees"'),
        ("size = 9", "size = 9\nlibrary = 9"),
    ],
)
def test_no_other_split_or_pool_is_served_from_the_cache(bench, old, new):
    top = 'datasets = ["iris"]\nrepeats = 1\nseed = 0\nmax_rows = 500'
    run_study(bench.write("First", top=top + "\n[split]\nfolds = 5\nselection = 0.25"), bench.out)
    bench.edit(bench.file, old, new)
    run_study(bench.file, bench.out)
    assert bench.computed() == ["First", "First"]


def test_neither_other_data_nor_another_release_is_served_from_the_cache(bench, monkeypatch):
    data, file = load_dataset("iris"), bench.folder / "mine.csv"
    data.X.assign(label=data.y).to_csv(file, index=False)
    study = bench.write("First", top='datasets = [{ file = "mine.csv" }]\nrepeats = 1')
    for _ in range(2):
        run_study(study, bench.out)
    assert bench.computed() == ["First"]
    bench.edit(file, "5.1,3.5,1.4,0.2", "5.1,3.5,1.4,0.3")
    run_study(study, bench.out)
    assert bench.computed() == ["First"]
    monkeypatch.setattr(plan, "__version__", "99")
    run_study(study, bench.out)
    assert bench.computed() == ["First"]


def test_a_narrower_run_gives_rows_of_the_wider_one(bench):
    wide = run_study(bench.write(SWARM, "Lottery"), bench.folder / "wide")
    options = "--datasets", "heart, wine", "--repeats", "2"
    assert CliRunner().invoke(main, study_command(bench, *options)).exit_code == 0
    narrow = load_results(bench.out)
    assert set(narrow["dataset"]) == {"heart", "wine"}
    expected = wide.query("dataset == 'heart' and repeat < 2").reset_index(drop=True)
    assert_same(narrow.query("dataset == 'heart'"), expected)
    manifest = json.loads((bench.out / "manifest.json").read_text())
    assert manifest["study"]["repeats"] == 2 and manifest["versions"]["numpy"] == np.__version__


def test_all_missing_datasets_are_listed_before_any_work(bench, monkeypatch):
    monkeypatch.setenv("ENSPRUNE_DATA_HOME", str(bench.folder / "empty"))
    bench.write("First", top='datasets = ["iris", "pima", { file = "gone.csv" }, "qsar"]')
    refused = CliRunner().invoke(main, study_command(bench))
    assert refused.exit_code == 2 and "3 of the 4 datasets" in refused.stderr
    assert all(f"  {name}: " in refused.stderr for name in ("pima", "gone", "qsar"))
    assert bench.computed() == [] and not bench.out.exists()


def test_a_renamed_reconstruction_still_says_whom_it_is_after(bench):
    methods = ('mine = { pruner = "agob" }', 'plain = { pruner = "random" }')
    run_study(bench.write(*methods, top='datasets = ["iris"]\nrepeats = 1'), bench.out)
    assert open_results(bench.out).labels == {
        "mine": "mine (after Martínez-Muñoz and Suárez 2004)",
        "plain": "plain",
    }
