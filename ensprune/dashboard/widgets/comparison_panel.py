"""A pruned score as every page shows it: on both sets of rows, beside its baselines."""

import streamlit as st
from numpy.typing import ArrayLike

from ensprune.dashboard.sidebar import current_settings
from ensprune.dashboard.widgets.text import define, escape, show_scores
from ensprune.runs.comparison import Comparison, compare_to_baselines
from ensprune.runs.trial import Trial


def show_comparison(
    trial: Trial, members: ArrayLike, weights: ArrayLike | None = None, *, name: str
) -> Comparison:
    """Judge a subset of the trial's pool, and show the table and the verdict.

    `name` is plain text that says who chose the subset.
    """
    comparison = compare_to_baselines(trial, members, weights, current_settings().seed)
    show_judged(comparison, name)
    return comparison


def show_judged(comparison: Comparison, name: str) -> None:
    heading, kept, *baselines = ([*map(escape, row)] for row in comparison.table(name))
    show_scores([heading, [f"**{cell}**" for cell in kept], *baselines])
    terms = define(comparison.selection_label.capitalize(), "Test rows")
    st.markdown(escape(comparison.verdict), help=terms)
