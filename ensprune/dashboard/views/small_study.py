"""A study small enough to run from the page. A visitor only ever picks from fixed lists."""

from collections.abc import Generator, Iterable
from pathlib import Path
from typing import Any

import streamlit as st

from ensprune.dashboard.runtime import url, work
from ensprune.dashboard.runtime.jobs import finish
from ensprune.dashboard.runtime.methods import N_SURVIVORS, method_labels
from ensprune.dashboard.widgets.parameters import pick_parameters
from ensprune.datasets import dataset_info, list_datasets
from ensprune.pools.pool import POOL_KINDS
from ensprune.pruners import get_pruner
from ensprune.studies.cell import RunResult, run_cell
from ensprune.studies.config import FORMAT_VERSION, parse_study
from ensprune.studies.plan import plan_study
from ensprune.studies.results import Results, collect

MAX_DATASETS = MAX_METHODS = 8
MAX_ROWS = 1000


def small_study() -> Results | None:
    """Draw the settings and, once asked, run their study with progress and a way to cancel."""
    bundled = [name for name in list_datasets() if dataset_info(name).origin == "bundled"]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        datasets = url.choices(
            "Datasets",
            _as_they_are(bundled),
            key="study_datasets",
            default=["heart", "bupa", "ionosphere", "tic-tac-toe"],
            max_selections=MAX_DATASETS,
            help=f"A larger dataset is cut to {MAX_ROWS:,} rows.",
            width=560,
            wrap=True,
        )
        methods = url.choices(
            "Methods",
            method_labels(),
            key="study_methods",
            default=["sbafdep", "bagging", "random", "reduce_error"],
            max_selections=MAX_METHODS,
            help="The first is tested against each of the others.",
            width=560,
            wrap=True,
        )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        kind = url.choice("Pool", _as_they_are(POOL_KINDS), key="study_pool")
        sizes = _as_they_are([11, 21, 51, 101])
        pool_size = int(url.choice("Members", sizes, key="study_pool_size", default="51"))
        about = "For the methods that take a size."
        size = url.number("Size to keep", 1, 11, 7, key="study_size", help=about)
        repeats = url.number("Splits", 1, 10, 5, key="study_repeats")
        chosen = pick_parameters(methods)
        st.button("Run", type="primary", on_click=url.go, kwargs={"run": True})
    table = {
        "version": FORMAT_VERSION,
        "datasets": datasets,
        "max_rows": MAX_ROWS,
        "repeats": repeats,
        "pools": {kind: {"size": pool_size}},
        "methods": {name: _parameters(name, size) | chosen[name].parameters for name in methods},
    }
    url.belong_to(repr(table), "run")  # results stand only under their own settings
    if not url.switch("run"):
        return None
    if not (datasets and methods):
        raise ValueError("Choose at least one dataset and one method.")
    return finish("Running the study", lambda: _run(table), work.private_store(), repr(table))


def _as_they_are(values: Iterable[object]) -> dict[str, str]:
    return {str(value): str(value) for value in values}


def _parameters(name: str, size: int) -> dict[str, int]:
    if name == "exact":
        return {"keep": N_SURVIVORS}
    return {"size": size} if "size" in get_pruner(name).get_params() else {}


def _run(table: dict[str, Any]) -> Generator[float, None, Results]:
    study = parse_study("Your study", table)
    plan = plan_study(study, Path())
    cells = plan.cells
    outcomes: dict[str, dict[str, RunResult]] = {cell.key: {} for cell in cells}
    for done, cell in enumerate(cells):
        for number, outcome in enumerate(run_cell(cell), start=1):
            outcomes[cell.key][outcome.key] = outcome
            yield (done + number / len(cell.runs)) / len(cells)
    return collect(study, plan, outcomes)
