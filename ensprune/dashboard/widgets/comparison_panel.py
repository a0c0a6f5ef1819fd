"""A pruned score as every page shows it: on both sets of rows, beside both baselines."""

import streamlit as st
from numpy.typing import ArrayLike

from ensprune.dashboard.sidebar import current_settings
from ensprune.dashboard.widgets.text import define, escape, show_scores
from ensprune.runs.comparison import (
    N_RANDOM_SUBSETS,
    Comparison,
    Spread,
    compare_to_baselines,
)
from ensprune.runs.trial import Trial
from ensprune.scoring.metrics import Metric


def show_comparison(
    trial: Trial, members: ArrayLike, weights: ArrayLike | None = None, *, name: str
) -> Comparison:
    """Judge a subset of the trial's pool, and show the table and the sentence.

    `name` is plain text that says who chose the subset.
    """
    comparison = compare_to_baselines(
        members, weights, trial.selection, trial.test, current_settings().seed, metric=trial.metric
    )
    show, best = comparison.metric.format, comparison.best_member
    rows = [
        (
            "Ensemble" if trial.metric is None else comparison.metric.heading,
            f"{comparison.selection_rows:,} {comparison.selection_label}",
            f"{comparison.test_rows:,} test rows",
        ),
        (
            f"**{escape(name)}**: {comparison.size:,} of {comparison.pool_size:,}",
            f"**{show(comparison.selection_score)}**",
            f"**{show(comparison.test_score)}**",
        ),
        (
            f"Whole pool of {comparison.pool_size:,}",
            show(comparison.full_pool_selection_score),
            show(comparison.full_pool_test_score),
        ),
        *([("Best single member", *map(show, best))] if best else []),
        (
            f"{N_RANDOM_SUBSETS} random subsets of {comparison.size:,}: mean (range)",
            _mean_and_range(comparison.random_selection, comparison.metric),
            _mean_and_range(comparison.random_test, comparison.metric),
        ),
    ]
    show_scores(rows)
    st.markdown(
        comparison.sentence, help=define(comparison.selection_label.capitalize(), "Test rows")
    )
    return comparison


def _mean_and_range(spread: Spread, metric: Metric) -> str:
    dash = "\u2060–\u2060"  # word joiners keep the range on one line
    low, high = (metric.format(end).removesuffix("%") for end in (spread.low, spread.high))
    return f"{metric.format(spread.mean)} ({low}{dash}{high})"
