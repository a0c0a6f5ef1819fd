"""The readers beside pandas, which only parses, and at ten times the rows.

    python -m benchmarks.reading [--scale 0.1]

Times are the best of seven. Arrow parses in threads, so the ratio is given in CPU time too. Memory
is the growth of the peak resident size in a process of its own, which only Linux can reset.
"""

import argparse
import re
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle, islice
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.harness import Row, duration, print_table
from benchmarks.large_inputs import data_rows, prediction_rows
from ensprune.datasets import read_predictions, read_table

_DISTINCT_ROWS = 2_500  # a CSV repeats them, since writing is slower than reading

Reader = Callable[[Path], Any]


def table(n_rows: int, rng: np.random.Generator) -> pd.DataFrame:
    return data_rows(n_rows, rng).iloc[:, 1:]


def votes(n_rows: int, rng: np.random.Generator) -> pd.DataFrame:
    return prediction_rows(n_rows, rng).iloc[:, 500:]


def numbered_votes(n_rows: int, rng: np.random.Generator) -> pd.DataFrame:
    return (votes(n_rows, rng) == "cat").astype(np.int8)


CASES = [
    ("A CSV of 50 columns", table, 100_000, read_table, pd.read_csv),
    ("The same as Parquet", table, 100_000, read_table, pd.read_parquet),
    ("500 members' labels, as words", votes, 50_000, read_predictions, pd.read_csv),
    ("500 members' labels, as 0 and 1", numbered_votes, 50_000, read_predictions, pd.read_csv),
]


def seconds(read: Reader, path: Path) -> tuple[float, float]:
    """On the clock, and of the CPU."""
    start = time.perf_counter(), time.process_time()
    read(path)
    return time.perf_counter() - start[0], time.process_time() - start[1]


def cost(read: Reader, small: Path, path: Path) -> tuple[float, float]:
    """CPU seconds and megabytes."""

    def status(field: str) -> float:
        return int(re.findall(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text())[0]) / 1e3

    read(small)  # loads the libraries
    Path("/proc/self/clear_refs").write_text("5")
    before = status("VmRSS")
    return seconds(read, path)[1], status("VmHWM") - before


def write(path: Path, distinct: pd.DataFrame, n_rows: int, as_parquet: bool) -> Path:
    if as_parquet:  # with noise, or it would compress to nothing
        frame = distinct.sample(n_rows, replace=True, random_state=0, ignore_index=True)
        frame[frame.select_dtypes(float).columns] += np.random.default_rng(0).random((n_rows, 1))
        frame.to_parquet(path)
    else:
        header, *lines = distinct.to_csv(index=False).splitlines(keepends=True)
        path.write_text("".join([header, *islice(cycle(lines), n_rows)]))
    return path


def rows(scale: float) -> Iterator[Row]:
    for title, make, n_rows, ours, theirs in CASES:
        n_rows, distinct = round(n_rows * scale), make(_DISTINCT_ROWS, np.random.default_rng(0))
        # Ten times the predictions would be past the limit on cells, so they grow from a tenth.
        few = n_rows if ours is read_table else n_rows // 10
        with tempfile.TemporaryDirectory() as folder:
            paths = {
                size: write(Path(folder) / str(size), distinct, size, theirs is pd.read_parquet)
                for size in {100, few, 10 * few}
            }
            runs = [[seconds(read, paths[n_rows]) for read in (ours, theirs)] for _ in range(7)]
            with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
                costs = [pool.submit(cost, ours, paths[100], paths[n]) for n in (few, 10 * few)]
                little, much = (np.array(future.result()) for future in costs)
        time_taken, baseline = np.min(runs, axis=0)
        ratio, cpu_ratio = time_taken / baseline
        measured = (
            f"{duration(time_taken[0])}, {ratio:.1f} × pandas ({cpu_ratio:.1f} × in CPU time)"
        )
        work = f"{title}, {n_rows:,} rows"
        yield Row(work, measured, duration(baseline[0]))
        growth = much / little
        measured = (
            f"{growth[0]:.1f} × the CPU time, {growth[1]:.1f} × the memory ({much[1]:.0f} MB)"
        )
        work = f"From {few:,} to {10 * few:,} rows"
        yield Row(work, measured)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Time the readers beside pandas.")
    parser.add_argument("--scale", type=float, default=1.0, help="a share of the full size")
    print_table(rows(parser.parse_args().scale))
