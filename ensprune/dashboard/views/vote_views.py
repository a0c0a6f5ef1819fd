"""The Diversity page's views of what diversity does for a vote."""

from collections.abc import Generator
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from ensprune._words import counted
from ensprune.dashboard.runtime import url, work
from ensprune.dashboard.runtime.methods import N_SURVIVORS
from ensprune.dashboard.sidebar import current_settings
from ensprune.dashboard.widgets.charts import both_sets_of_rows, chart
from ensprune.dashboard.widgets.comparison_panel import show_comparison
from ensprune.dashboard.widgets.measures import explain_measure, pick_measure
from ensprune.dashboard.widgets.text import say
from ensprune.diversity import MEASURES, payoff
from ensprune.diversity.rows import answers_table, count_rows
from ensprune.figures.diversity import measure_figure, ordering_figure
from ensprune.figures.panels import with_names
from ensprune.figures.rows import MAX_ROWS_DRAWN, error_grid_figure
from ensprune.runs.trial import Trial


def show_errors(trial: Trial) -> None:
    votes = trial.selection
    say(
        "Each mark is one **member** wrong on one of the **selection rows**. The **vote** mends "
        "scattered marks, but not a solid column."
    )
    rows = count_rows(votes)
    caption = (
        f"The vote outvotes the wrong members on {rows.wrong_overruled:,} of {votes.n_rows:,} "
        f"rows, and the right ones on {rows.right_overruled:,}. On the rest no choice matters: all "
        f"are right on {rows.all_right:,}, and all are wrong on {rows.all_wrong:,}."
    )
    if votes.n_rows > MAX_ROWS_DRAWN:
        caption += f" {MAX_ROWS_DRAWN} evenly spaced rows are drawn."
    chart(
        with_names(error_grid_figure(votes)),
        key="errors",
        caption=caption,
        table=lambda: answers_table(votes),
    )


def show_subsets(trial: Trial) -> None:
    n_members = trial.selection.n_members
    say(
        "Does more **diversity** on the **selection rows** mean a better **vote**? Each point is a "
        "random subset of the **pool**."
    )
    with st.container(horizontal=True):
        measure = pick_measure(MEASURES, "q")
        usual = min(9, max(2, n_members // 2))
        size = url.number("Members in a subset", 2, n_members, usual, key="subset_size", width=170)
    st.caption(explain_measure(measure))
    table = _score_subsets(trial, measure, size, current_settings().seed)
    accuracies = table[["selection", "test"]].to_numpy()
    span = accuracies.min(), accuracies.max()
    columns = {"diversity": measure, "selection": "selection_accuracy", "test": "test_accuracy"}
    for rows, look in both_sets_of_rows(trial):
        chart(
            measure_figure(table["diversity"], table[rows], measure, look, span),
            key=f"subsets_{rows}",
            caption=f"{counted(len(table), 'subset')} of {size}, from all {n_members}. "
            + _describe_trend(measure, table["diversity"], table[rows]),
            table=lambda: table.rename(columns=columns),
        )


def show_ordering(trial: Trial) -> None:
    n_members = trial.selection.n_members
    marked = " (the grey line)" * (n_members > N_SURVIVORS)
    say(
        "Rank the **members** by their **diversity** from the rest, and let them join the "
        "**vote** in that order. The SBAFDEP paper (Fig. 2) finds **double fault** the best "
        f"**order**, with its peak before {N_SURVIVORS} members{marked}. Is it so here?",
        {
            "order": "Only odd sizes are drawn, since even ones often tie. The random order is "
            f"the mean of {payoff.N_ORDERS}. Every peak is chosen on the selection rows."
        },
    )
    measure = pick_measure(payoff.PAPERS_MEASURES, "double_fault", key="order")
    found = _score_orderings(trial, current_settings().seed)
    peaks, curves = found.peaks, {"selection": found.selection, "test": found.test}
    span = np.min([*curves.values()]), np.max([*curves.values()])
    peak, title = peaks[measure], MEASURES[measure].title

    def leaders(rows: str) -> str:
        scores = {name: curves[rows].at[size, name] for name, size in peaks.items()}
        best = max(scores.values())
        names = [MEASURES[name].title for name in scores if scores[name] == best]
        return f"{'all five alike' if len(names) == len(scores) else ', '.join(names)} ({best:.1%})"

    captions = {
        "selection": f"{title} peaks at {counted(peak, 'member')}, with "
        f"{found.selection.at[peak, measure]:.1%}. The highest peak: {leaders('selection')}.",
        "test": f"That subset scores {found.test.at[peak, measure]:.1%} here, and a random one "
        f"{found.test.at[peak, 'random']:.1%}. The peak that holds best: {leaders('test')}.",
    }
    for rows, _ in both_sets_of_rows(trial):
        figure = ordering_figure(curves[rows], measure, span, N_SURVIVORS if marked else None)
        chart(figure, key=f"ordering_{rows}", caption=captions[rows])
    show_comparison(trial, found.orders[measure][:peak], name=f"{title}, at its peak")


def _describe_trend(measure: str, diversity: pd.Series, accuracy: pd.Series) -> str:
    if len(diversity) < 10:
        return "That is too few to show a trend."
    if (correlation := payoff.rank_correlation(diversity, accuracy)) is None:
        return "They are all equally diverse or equally accurate, so there is no trend."
    higher_is_diverse = MEASURES[measure].higher_is_diverse
    if abs(correlation) < max(0.2, 2 / len(diversity) ** 0.5):
        trend = "Diversity says little about accuracy here"
    else:
        pays = (correlation > 0) == higher_is_diverse
        trend = f"More diverse subsets tend to be {'more' if pays else 'less'} accurate"
    return f"{trend}. The rank correlation is {correlation:+.2f}."


@work.long_work("Measuring subsets")
def _score_subsets(trial: Trial, *settings: Any) -> Generator[float, None, pd.DataFrame]:
    return payoff.score_subsets(trial.selection, trial.test, *settings)


@work.long_work("Ordering the pool")
def _score_orderings(trial: Trial, seed: int) -> Generator[float, None, payoff.Orderings]:
    return payoff.score_orderings(trial.selection, trial.test, seed)
