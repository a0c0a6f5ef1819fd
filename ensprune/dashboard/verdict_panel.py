"""A pruned accuracy as every page shows it: on both sets of rows, beside both baselines."""

import streamlit as st
from numpy.typing import ArrayLike

from ensprune.dashboard.sidebar import current_settings
from ensprune.dashboard.text import define, escape
from ensprune.estimator.verdict import N_RANDOM_SUBSETS, Spread, Verdict, judge
from ensprune.pools.trial import Trial


def show_verdict(
    trial: Trial, members: ArrayLike, weights: ArrayLike | None = None, *, name: str
) -> Verdict:
    """Judge a subset of the trial's pool, and show the table and the sentence.

    `name` is plain text that says who chose the subset.
    """
    verdict = judge(members, weights, trial.selection, trial.test, current_settings().seed)
    rows = [
        (
            "Ensemble",
            f"{verdict.selection_rows:,} {verdict.selection_label}",
            f"{verdict.test_rows:,} test rows",
        ),
        (":--", "--:", "--:"),
        (
            f"**{escape(name)}**: {verdict.size:,} of {verdict.pool_size:,}",
            f"**{verdict.selection_accuracy:.1%}**",
            f"**{verdict.test_accuracy:.1%}**",
        ),
        (
            f"Whole pool of {verdict.pool_size:,}",
            f"{verdict.full_pool_selection_accuracy:.1%}",
            f"{verdict.full_pool_test_accuracy:.1%}",
        ),
        (
            f"{N_RANDOM_SUBSETS} random subsets of {verdict.size:,}: mean (range)",
            _mean_and_range(verdict.random_selection),
            _mean_and_range(verdict.random_test),
        ),
    ]
    st.markdown("\n".join(f"| {' | '.join(row)} |" for row in rows))
    st.markdown(verdict.sentence, help=define(verdict.selection_label.capitalize(), "Test rows"))
    return verdict


def _mean_and_range(spread: Spread) -> str:
    dash = "\u2060–\u2060"  # word joiners keep the range on one line
    return f"{spread.mean:.1%} ({100 * spread.low:.1f}{dash}{100 * spread.high:.1f})"
