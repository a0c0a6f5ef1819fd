"""Why the subset that is best on the selection rows is seldom best on new ones."""

from dataclasses import replace

import streamlit as st

from ensprune._words import counted
from ensprune.dashboard import shell, sidebar
from ensprune.dashboard.lessons.banner import open_lesson
from ensprune.dashboard.runtime import url
from ensprune.dashboard.runtime.overfitting_run import run_sweep
from ensprune.dashboard.widgets.charts import chart
from ensprune.dashboard.widgets.comparison_panel import show_comparison
from ensprune.dashboard.widgets.remarks import note_example, show_nothing_to_find
from ensprune.dashboard.widgets.text import say
from ensprune.evaluation.overfitting import N_DRAWS, Sweep, row_counts
from ensprune.figures.overfitting import CHOICES, cloud_figure, rows_figure

USUAL_SIZE = 15
USUAL_ROWS = 40


def describe_cloud(found: Sweep, n_rows: int) -> str:
    best = found.landings(n_rows).loc["best"]
    n_tied = int((found.first_draws[n_rows].accuracies == best.selection).sum())
    tied = f" The star was drawn by lot from {n_tied:,} that tie." * (n_tied > 1)
    n_ahead = int((found.test_accuracies > best.test).sum())
    return (
        f"The best of {counted(len(found.masks), 'random subset')} scores {best.selection:.1%} on "
        f"{counted(n_rows, 'row')}. It scores {best.test:.1%} on the test rows, where {n_ahead:,} "
        f"beat it.{tied} A larger dot is more subsets."
    )


def describe_growth(found: Sweep) -> str:
    means, (few, *more) = 100 * found.means(), found.first_draws
    leads = means.loc["best"] - means.loc["random"]
    text = (
        f"Chosen on {counted(few, 'row')}, the best subset seems to gain "
        f"{leads.selection[few]:.1f} points on the mean one, and really gains "
        f"{leads.test[few]:z.1f}."
    )
    if not more:
        return text
    return (
        f"{text} Chosen on all {more[-1]:,}, it seems to gain {leads.selection[more[-1]]:.1f}, and "
        f"gains {leads.test[more[-1]]:z.1f}. Points before the last are means of {N_DRAWS} draws."
    )


shell.require_shell()
if not open_lesson("overfitting"):  # whose question this would answer
    say(
        "Try thousands of subsets on a few **selection rows**, and the best is partly just the "
        "luckiest. Luck does not carry over to the **test rows**. Does **Distill** hold up better?",
        {
            "distill": "Keeps the members whose vote shares are nearest the true labels, in "
            "squared distance, so each vote's margin counts. Here it sees only the votes on the "
            "rows shown, but may pick any subset of this size, not only one of the random ones. "
            "Its selection accuracy flatters it too."
        },
    )
trial = sidebar.current_trial()
n_members, counts = trial.selection.n_members, row_counts(trial.selection.n_rows)
with st.container(horizontal=True, vertical_alignment="bottom"):
    n_rows = int(
        url.choice(
            "Selection rows",
            {str(count): f"{count:,}" for count in counts},
            key="selection_rows",
            default=str(min(counts, key=lambda count: abs(count - USUAL_ROWS))),
            widget=st.segmented_control,
            required=True,
        )
    )
    usual = min(USUAL_SIZE, n_members // 3 | 1)
    size = url.number("Members kept", 1, n_members, usual, key="subset_size", width=160)

found = run_sweep(trial, size, sidebar.current_settings().seed)
draw = found.first_draws[n_rows]
show_nothing_to_find(trial.selection)
left, right = st.columns(2, gap="medium")
with left:
    chart(cloud_figure(found, n_rows), key="cloud", caption=describe_cloud(found, n_rows))
with right:
    means = found.means().add_suffix("_accuracy").reset_index
    chart(rows_figure(found, n_rows), key="growth", caption=describe_growth(found), table=means)

shown = replace(trial, selection=trial.selection.take(rows=draw.rows))
for column, choice in zip(st.columns(2, gap="medium"), ("best", "distill"), strict=True):
    with column:
        show_comparison(shown, draw.choices[choice], name=CHOICES[choice][0])
st.caption(
    f"Every subset comes from the whole pool of {n_members:,}. This is one split of one "
    "dataset; the Studies page compares the methods over many."
)
note_example()
