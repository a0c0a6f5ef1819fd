"""Repeating a page's methods over seeds, and filling in what they gain."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

import pandas as pd
import streamlit as st

from ensprune._words import counted
from ensprune.dashboard.runtime import url, work
from ensprune.dashboard.runtime.methods import Method
from ensprune.dashboard.sidebar import Settings, current_settings
from ensprune.dashboard.widgets.charts import chart
from ensprune.dashboard.widgets.text import escape, show_scores
from ensprune.evaluation.repeats import score_methods, summarise, with_gains
from ensprune.figures.repeats import gains_figure
from ensprune.runs.trial import Trial, trial_steps
from ensprune.scoring.metrics import Metric, as_metric

MAX_REPEATS = 30


def pick_repeats() -> int:
    about = (
        "One split is an anecdote. Each further seed splits the rows anew, trains another pool "
        "and prunes it. The results fill in as they come."
    )
    return url.number("Seeds", 1, MAX_REPEATS, 1, key="repeats", help=about, width=130)


@contextmanager
def repeated(
    place: Any,
    trial: Trial,
    methods: Sequence[Method],
    count: int,
    *,
    budgeted: bool,
) -> Iterator[None]:
    """Show the finished repeats in `place`. The rest of the page goes inside the block."""
    if count == 1 or not methods:
        yield
        return
    settings = current_settings()
    seeds = range(settings.seed, settings.seed + count)
    arguments = settings, tuple(methods), budgeted
    with ExitStack() as until_the_page_is_drawn:
        with place:
            filling = work.filling("Repeating", _repeat, trial, seeds, *arguments)
            if done := until_the_page_is_drawn.enter_context(filling):
                show_gains(
                    pd.concat(done, ignore_index=True), as_metric(trial.metric or "accuracy")
                )
                st.subheader(f"Seed {settings.seed} alone", anchor=False)
        yield


def trial_at(first: Trial, seed: int, settings: Settings) -> Generator[float, None, Trial]:
    """The sidebar's trial, split and trained anew with another seed."""
    options = {"metric": first.metric, **dict(settings.dials)}
    return trial_steps(first.rows, settings.pool, settings.pool_size, seed, **options)


def _repeat(
    first: Trial, seed: int, settings: Settings, methods: tuple[Method, ...], budgeted: bool
) -> Generator[Any, None, pd.DataFrame]:
    trial = yield from trial_at(first, seed, settings)
    pruners = [method.pruner(trial, seed, budgeted=budgeted) for method in methods]
    runs = yield from score_methods(trial, {pruner.label: pruner for pruner in pruners})
    return runs.assign(seed=seed)


def show_gains(runs: pd.DataFrame, metric: Metric) -> None:
    """Each method's gain on the whole pool, from the rows of `score_methods` and their seeds."""
    runs = with_gains(runs, metric)
    summary, n_seeds = summarise(runs), runs["seed"].nunique()

    def spread(row: pd.Series, column: str) -> str:
        deviation = f" ± {metric.format(row[f'{column}_deviation']).removesuffix('%')}"
        return metric.format(row[column]) + deviation * (n_seeds > 1)

    table = [
        (
            f"Mean ± deviation of {counted(n_seeds, 'seed')}",
            "Members",
            "Selection rows",
            "Test rows",
            "Beats the whole pool",
        )
    ]
    for label, row in summary.iterrows():
        record = "**{wins:.0f} of {0}**; ties {ties:.0f}, loses {losses:.0f}".format(n_seeds, **row)
        scores = spread(row, "selection"), spread(row, "test")
        table.append((escape(label), f"{row['size']:.1f}", *scores, record))
    table.append(("Whole pool", "", spread(row, "whole_selection"), spread(row, "whole_test"), ""))
    show_scores(table)
    chart(
        gains_figure(runs, metric),
        key="repeats_gains",
        caption="Each point is one seed. Wins are counted on the test rows. The seeds share one "
        "table's rows, so they are not independent trials.",
        table=lambda: runs,
    )
