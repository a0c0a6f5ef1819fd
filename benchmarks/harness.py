"""Timing, real pools and the printed table, for the benchmarks."""

import time
import tracemalloc
from collections.abc import Callable, Iterable
from functools import cache
from statistics import median
from typing import Any, NamedTuple

import numpy as np

from ensprune import Votes
from ensprune.datasets import load_dataset
from ensprune.pools import make_pool

TRAINING_ROWS = 500  # small bootstrap samples keep 500 trees quick to grow


class Row(NamedTuple):
    work: str
    measured: str
    baseline: str = ""


def print_table(rows: Iterable[Row]) -> None:
    """As Markdown, each row as soon as it is measured."""
    print("| Work | Measured | Baseline |\n|---|---|---|", flush=True)
    for row in rows:
        print("| " + " | ".join(row) + " |", flush=True)


def duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 0.1 else f"{seconds * 1000:.3g} ms"


def timed(work: Callable[[], Any], patience: float = 1.0) -> tuple[float, Any]:
    """The median seconds of as many runs as fit in `patience` seconds, and the answer."""
    times: list[float] = []
    while sum(times) < patience and len(times) < 200:
        start = time.perf_counter()
        answer = work()
        times.append(time.perf_counter() - start)
    return median(times), answer


def peak_megabytes(work: Callable[[], Any]) -> float:
    """The most that the work allocates at once through Python, NumPy and numba."""
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 2**20


def require_same(ours: Any, theirs: Any) -> None:
    if np.shape(ours) != np.shape(theirs) or not np.allclose(ours, theirs, rtol=0, atol=1e-9):
        raise AssertionError(f"The answers differ: {ours} and {theirs}")


@cache
def tree_votes(name: str, n_members: int, n_rows: int, seed: int = 0) -> Votes:
    """Bagged trees' votes on rows that they did not train on. Pack them anew with `.bare()`."""
    data = load_dataset(name)
    rows = np.random.default_rng(seed).permutation(len(data.y))
    held, train = rows[:n_rows], rows[n_rows:][:TRAINING_ROWS]
    pool = make_pool("trees", n_members, seed).fit(data.X.iloc[train], data.y.iloc[train])
    return Votes.from_pool(pool, data.X.iloc[held], data.y.iloc[held]).bare()
