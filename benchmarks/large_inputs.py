"""Large files through `ensprune prune`, and the speed of a pruned forest.

    python -m benchmarks.large_inputs [--scale 0.1]

Each file is pruned in a process of its own, at a quarter, half and all of its rows. The times are
CPU seconds, start-up included. Memory is the peak resident size, read as Linux and macOS give it.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.frozen import FrozenEstimator

from benchmarks.harness import Row, duration, print_table
from ensprune import PrunedEnsembleClassifier, get_pruner
from ensprune.datasets import load_dataset, split_rows

ROWS = 100_000

_CHUNK = 2_500  # a child's peak starts from its parent's, so the parent stays small

Maker = Callable[[int, np.random.Generator], pd.DataFrame]


def data_rows(n_rows: int, rng: np.random.Generator) -> pd.DataFrame:
    """45 numbers with gaps, 5 categories and three noisy classes."""
    numbers = rng.normal(size=(n_rows, 45))
    score = numbers[:, :5].sum(axis=1) + numbers[:, 5] * numbers[:, 6] + rng.normal(size=n_rows)
    numbers[rng.random(numbers.shape) < 0.01] = np.nan
    table = pd.DataFrame(numbers.round(5)).add_prefix("number_")
    for index in range(5):
        table[f"category_{index}"] = rng.choice(list("abcdef"), n_rows)
    return table.assign(label=np.array(["low", "middle", "high"])[np.digitize(score, [-1, 1])])


def prediction_rows(n_rows: int, rng: np.random.Generator) -> pd.DataFrame:
    """1,000 members on three classes, who share their hard rows."""
    truth = rng.integers(3, size=(n_rows, 1))
    errs = rng.random((n_rows, 1000)) < rng.beta(1, 2, (n_rows, 1)) * np.linspace(0.8, 1.2, 1000)
    votes = (truth + errs * rng.integers(1, 3, errs.shape)) % 3
    names = np.array(["cat", "dog", "owl"], dtype=object)
    table = pd.DataFrame(names[votes], dtype=object).add_prefix("model_")
    return table.assign(label=names[truth[:, 0]])


def write(path: Path, make: Maker, n_rows: int) -> None:
    rng = np.random.default_rng(0)
    with path.open("w", newline="") as file:
        for start in range(0, n_rows, _CHUNK):
            make(min(_CHUNK, n_rows - start), rng).to_csv(file, index=False, header=not start)


def prune(path: Path, flags: str) -> tuple[float, float]:
    """The command's CPU seconds and peak gigabytes."""
    command = [sys.executable, "-m", "ensprune", "prune", str(path), "--target", "label", "--json"]
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as progress:
        child = subprocess.Popen([*command, *flags.split()], stdout=output, stderr=progress)
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        progress.seek(0)
        if child.returncode or not json.load(output)["members"]:
            raise RuntimeError(progress.read().decode())
    unit = 1 if sys.platform == "darwin" else 1024
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * unit / 1e9


def file_rows(title: str, make: Maker, n_rows: int, flags: str, *more: str) -> Iterator[Row]:
    """`flags` at three sizes, then each of `more` at the largest."""
    with tempfile.TemporaryDirectory() as folder:
        path, costs = Path(folder) / "table.csv", []

        def row(rows: int, flags: str) -> Row:
            seconds, gigabytes = cost = prune(path, flags)
            costs.append(cost)
            work = f"{rows:,} rows, {title} ({path.stat().st_size / 1e6:.0f} MB)"
            measured = f"{duration(seconds)}, {gigabytes:.2f} GB"
            work += f" `{flags}`" if flags else ""
            return Row(work, measured)

        write(path, make, 500)
        prune(path, flags)  # compiles the kernels
        for rows in (n_rows // 4, n_rows // 2, n_rows):
            write(path, make, rows)
            yield row(rows, flags)
        seconds, memory = np.divide(costs[2], costs[1])
        measured = f"{seconds:.1f} × the time, {memory:.1f} × the memory"
        yield Row("The last doubling", measured)
        yield from (row(n_rows, other) for other in more)


def forest_rows(scale: float) -> Iterator[Row]:
    data = load_dataset("spambase")
    train, selection, test = split_rows(data.y, random_state=0)
    size = max(10, round(500 * scale))
    forest = RandomForestClassifier(size, random_state=0)
    forest.fit(data.X.iloc[train], data.y.iloc[train])
    pruner = get_pruner("random", size=size // 10, random_state=0)
    for voting in ("soft", "hard"):
        model = PrunedEnsembleClassifier(FrozenEstimator(forest), pruner=pruner, voting=voting)
        small = model.fit(data.X.iloc[selection], data.y.iloc[selection]).to_sklearn()
        for X in (data.X.iloc[test], data.X.iloc[test[:1]]):
            before, after = cpu_seconds(forest, X), cpu_seconds(small, X)
            work = f"{size // 10} of {size} trees, {voting} vote, predicting {len(X):,}"
            measured = f"{duration(after)}, {before / after:.1f} × faster"
            yield Row(work, measured, duration(before))


def cpu_seconds(model: Any, X: pd.DataFrame) -> float:
    times = []
    for _ in range(15):
        start = time.process_time()
        model.predict(X)
        times.append(time.process_time() - start)
    return float(np.median(times))


def rows(scale: float) -> Iterator[Row]:
    n_rows = round(ROWS * scale)
    yield from file_rows("50 columns", data_rows, n_rows, "", "--size 15")
    flags = "--predictions"
    yield from file_rows("1,000 members", prediction_rows, n_rows, flags, f"{flags} --size 15")
    yield from forest_rows(scale)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Prune large files, and time a pruned forest.")
    parser.add_argument("--scale", type=float, default=1.0, help="a share of the full size")
    print_table(rows(parser.parse_args().scale))
