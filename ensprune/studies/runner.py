"""Running a study: on this machine or a Dask cluster, resuming from what its folder holds."""

from __future__ import annotations

import json
import warnings
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from ensprune._checks import check_number
from ensprune._io import write_atomically
from ensprune.studies.cell import RunResult
from ensprune.studies.config import load_study
from ensprune.studies.folder import check_folder, save
from ensprune.studies.plan import plan_study
from ensprune.studies.results import Results, collect
from ensprune.studies.tables import describe_failures
from ensprune.studies.workers import workers

Progress = Callable[[int, int], None]


def run_study(
    study: str | Path | Mapping[str, Any],
    out: str | Path | None = None,
    *,
    datasets: Sequence[str] | None = None,
    repeats: int | None = None,
    n_jobs: int = 1,
    scheduler: str | None = None,
) -> pd.DataFrame:
    """Run or resume a study.

    Args:
        study: A shipped study's name, a TOML file, or a dictionary shaped like that file. In a
            dictionary, a pruner, a pool's function or a metric may be the object itself.
        out: The folder for the results. What it already holds is not computed again.
            Results that a changed study replaces move to its `earlier/`. None keeps nothing.
        datasets, repeats: These replace the study's own. The folder keeps its rows for others.
        n_jobs: The number of worker processes; -1 is one for each core.
        scheduler: The address of a Dask scheduler, whose workers are used instead.

    Returns:
        The table of `load_results`. A run that fails has no row, and gets a warning.
    """
    with TemporaryDirectory() if out is None else nullcontext(out) as folder:
        results = run(study, Path(folder), datasets, repeats, n_jobs, scheduler)
    if results.failures:
        warnings.warn(describe_failures(results), stacklevel=2)
    return results.table


def run(
    source: str | Path | Mapping[str, Any],
    out: Path,
    datasets: Sequence[str] | None = None,
    repeats: int | None = None,
    n_jobs: int = 1,
    scheduler: str | None = None,
    progress: Progress = lambda done, total: None,
) -> Results:
    """`progress` hears how many cells are done and how many there are, first for those cached."""
    if n_jobs != -1:
        check_number("the number of jobs", n_jobs, 1)
    study, home = load_study(source)
    study = study.narrowed(datasets, repeats)
    plan, out = plan_study(study, home), out.expanduser()
    check_folder(out, study)
    with workers(n_jobs, scheduler) as compute:
        cells, cache = plan.cells, out / "cache"
        cache.mkdir(parents=True, exist_ok=True)
        known = {cell.key: _read_cached(cache / f"{cell.key}.json") for cell in cells}
        waiting = [
            replace(cell, runs=runs)
            for cell in cells
            if (runs := tuple(run for run in cell.runs if run.key not in known[cell.key]))
        ]
        done = len(cells) - len(waiting)
        try:
            progress(done, len(cells))
            for key, found in compute(waiting):
                known[key].update((result.key, result) for result in found)
                records = {r.key: r.record for r in known[key].values() if r.record}
                write_atomically(cache / f"{key}.json", json.dumps(records).encode())
                progress(done := done + 1, len(cells))
        finally:  # also after Ctrl-C, so that what is done can be read
            check_folder(out, study)  # another study may have finished there meanwhile
            results = save(collect(study, plan, known), out)
    return results


def _read_cached(path: Path) -> dict[str, RunResult]:
    try:
        return {
            key: RunResult(key, record) for key, record in json.loads(path.read_bytes()).items()
        }
    except (FileNotFoundError, ValueError):  # not run yet, or cut short by a power failure
        return {}
