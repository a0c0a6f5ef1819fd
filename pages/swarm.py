"""SBAFDEP: the double-fault cut, then the fish swarm's search among the members left."""

import streamlit as st

from ensprune._words import counted
from ensprune.dashboard.lessons.banner import open_lesson
from ensprune.dashboard.runtime import url
from ensprune.dashboard.shell import require_shell
from ensprune.dashboard.sidebar import current_settings, current_trial
from ensprune.dashboard.views.swarm_view import show_search
from ensprune.dashboard.widgets.charts import chart
from ensprune.dashboard.widgets.comparison_panel import show_comparison
from ensprune.dashboard.widgets.downloads import show_downloads
from ensprune.dashboard.widgets.remarks import note_example, show_nothing_to_find
from ensprune.dashboard.widgets.swarm_controls import swarm_controls
from ensprune.dashboard.widgets.text import say
from ensprune.figures.swarm import ranking_figure
from ensprune.players.swarm_trace import SwarmTrace
from ensprune.pruners.sbafdep import SBAFDEP
from ensprune.runs.trial import Trial

VIEWS = {"search": "The search", "race": "The race", "sweeps": "Sweeps"}


def show_cut(trial: Trial, kept: int) -> None:
    size = trial.selection.n_members
    st.header("Before the swarm: the members that fail together least", anchor="cut")
    outcome = f"The first {kept} go on." if kept < size else f"All {size} go on: the pool is small."
    say(
        f"**SBAFDEP** ranks the {size:,} **members** of the **pool** by **double fault**, the "
        f"share of **selection rows** that two of them both get wrong. {outcome}"
    )
    chart(
        ranking_figure(trial.selection, kept),
        key="ranking",
        caption="Each member's double fault, averaged over its pairs with all the others.",
    )


def why_flat(trace: SwarmTrace, optimum: float | None) -> str | None:
    best = trace.curves["best"]
    if best.iloc[0] != optimum:
        return None
    return (
        f"One of the first random fish already scores {optimum:.1%}, the most that any of the "
        f"{2 ** len(trace.survivors) - 1:,} subsets can, so the best accuracy never rises."
    )


def summary(trace: SwarmTrace, optimum: float | None) -> str:
    best, kept = trace.curves["best"], len(trace.survivors)
    rises = int((best.diff() > 0).sum())
    climb = "never rose"
    if rises:
        times = "once" if rises == 1 else f"{rises} times"
        climb = f"rose {times} from {best.iloc[0]:.1%}, up to iteration {best.idxmax()}"
    text = (
        f"The {kept} members have {2**kept - 1:,} subsets, and the swarm made "
        f"{trace.result.n_evaluations:,} **evaluations**. Its best selection accuracy {climb}."
    )
    if optimum is None:
        return text
    n_short = round((optimum - best.iloc[-1]) * trace.facts["selection_rows"])
    ending = f"ended {counted(n_short, 'row')} short of" if n_short else "reached"
    return f"{text} It {ending} the **exact optimum** of those {kept}, {optimum:.1%}."


def show_both_stages(trial: Trial, pruner: SBAFDEP) -> None:
    trace, optimum = show_search(trial, pruner, open_lesson("swarm"), bar)
    show_nothing_to_find(trial.selection.take(members=trace.survivors), why_flat(trace, optimum))
    st.header("The result, on rows that the search never saw", anchor="result")
    say(summary(trace, optimum))
    show_comparison(trial, trace.result.members, name=pruner.label)
    show_downloads(trial, pruner, trace.result)
    show_cut(trial, len(trace.survivors))


require_shell()
bar = st.container(horizontal=True, vertical_alignment="center")
with bar:
    view = url.view(VIEWS)
    pruner = swarm_controls(current_settings().seed)
if view == "search" and not open_lesson("swarm"):
    say(
        "Each **fish** is a subset of the **pool**. Improving its **vote** earns it "
        "**nutrition**: well-fed fish breed, and hungry ones starve."
    )
trial = current_trial()

if view == "search":
    show_both_stages(trial, pruner)
else:
    from ensprune.dashboard.views.race_view import show_race, show_sweeps  # loads the studies' code

    (show_race if view == "race" else show_sweeps)(trial, pruner)
note_example()
