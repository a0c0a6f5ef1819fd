"""The two kinds of diversity, along ADP's growth and along the swarm's records."""

from collections.abc import Iterable

import pandas as pd
import streamlit as st

from ensprune._words import counted
from ensprune.dashboard import shell, sidebar
from ensprune.dashboard.runtime import url, work
from ensprune.dashboard.runtime.adp_run import pick_lattice, run_adp
from ensprune.dashboard.runtime.methods import describe_scope
from ensprune.dashboard.widgets.charts import chart
from ensprune.dashboard.widgets.comparison_panel import show_comparison
from ensprune.dashboard.widgets.equations import show_identity
from ensprune.dashboard.widgets.remarks import note_example, show_nothing_to_find
from ensprune.dashboard.widgets.subset_panel import name_members
from ensprune.dashboard.widgets.swarm_controls import swarm_controls
from ensprune.dashboard.widgets.text import say
from ensprune.diversity import GoodBad, good_bad
from ensprune.evaluation.stages import change, swarm_records
from ensprune.figures.good_bad import identity_figure, terms_figure
from ensprune.figures.theme import SELECTION, TEST


def describe_change(moved: GoodBad) -> str:
    error, mean_error, good, bad = (f"{term:+z.1f}" for term in vars(moved).values())
    return (
        f"From the first subset to the answer, the vote's error moves by {error} points. Of its "
        f"parts, ē moves by {mean_error}, G by {good} and B by {bad}."
    )


def check_claim(moved: GoodBad) -> str:
    """The ADP paper's Fig. 6 has G fall and B rise one level past the answer."""
    held = ("neither", "one of the two", "both")[(moved.good < 0) + (moved.bad > 0)]
    return (
        f"One level further, G moves by {moved.good:+z.1f} and B by {moved.bad:+z.1f}. "
        f"In the paper's Fig. 6, G falls and B rises there, and this run shows {held}."
    )


shell.require_shell()
say(
    "A **vote**'s error E is its **members**' mean error ē, less **good diversity** G, plus "
    "**bad diversity** B.",
    {
        "good diversity": "The share of all votes that are wrong, yet on a row that ends up right.",
        "bad diversity": "The share of all votes that are right, yet on a row that ends up wrong. "
        "The ADP paper counts every dissenter there, which adds up only for two classes.",
    },
)
trial, seed = sidebar.current_trial(), sidebar.current_settings().seed
controls = st.container(horizontal=True, vertical_alignment="bottom")
with controls:
    view = url.view({"adp": "ADP", "swarm": "Swarm"})
    if view == "adp":
        trial = pick_lattice(trial)
    else:
        pruner = swarm_controls(seed)
n_members = trial.selection.n_members

if view == "adp":
    climb = run_adp(trial)
    subsets = {len(members): members for members in climb.growth(trial.selection)}
    answer, x_title = climb.result.size, "Members, along ADP's winning path"
    labels = {size: counted(size, "member") + " (too far)" * (size > answer) for size in subsets}
    scope = f"the pool's first {n_members}"
else:
    subsets = work.long_work("SBAFDEP")(swarm_records)(trial, **pruner.get_params())
    answer, x_title = max(subsets), "Iterations at which the swarm's best changed"
    labels = {iteration: f"Iteration {iteration}" for iteration in subsets}
    scope = describe_scope(pruner.keep, n_members)
labels[answer] += " (answer)"

key = f"{view}_stage"
url.belong_to(tuple(subsets.items()), key)
with controls:
    options = {str(stage): label for stage, label in labels.items()}
    stage = int(url.choice("Subset", options, key=key, default=str(answer), width=210))
    rows = url.choice("Rows", {"selection": "Selection", "test": "Test"}, key="rows", width=130)
votes, look = (trial.selection, SELECTION) if rows == "selection" else (trial.test, TEST)
terms = {stage: good_bad(votes, members) for stage, members in subsets.items()}

show_nothing_to_find(trial.selection)
if answer == min(subsets):
    caption = "The search never bettered its first subset."
else:
    caption = describe_change(change(terms[min(subsets)], terms[answer]))
if answer < max(subsets):
    caption += " " + check_claim(change(terms[answer], terms[max(subsets)]))
elif view == "adp":
    caption += " No diverse pair is left to take it a level further."


def terms_table(stages: Iterable[int]) -> pd.DataFrame:
    name = "members" if view == "adp" else "iteration"
    return pd.DataFrame([{name: stage, **vars(terms[stage])} for stage in stages])


left, right = st.columns([3, 2], gap="medium")
with left:
    figure = terms_figure(list(subsets), list(terms.values()), x_title, look, stage)
    chart(
        figure,
        key="terms",
        caption=caption,
        table=lambda: terms_table(subsets),
        on_click=lambda clicked: url.go(**{key: clicked}),
    )
with right:
    show_identity(terms[stage], votes.n_rows * len(subsets[stage]))
    chart(
        identity_figure(terms[stage], look),
        key="identity",
        table=lambda: terms_table([stage]),
        caption=f"The shaded subset, on {votes.n_rows:,} {rows} rows. G counts the wrong votes "
        "that are outvoted, and B the right ones (the ADP paper's Eq. 3).",
    )
st.markdown(f"Chosen from {scope}: {name_members(votes, subsets[stage])}.")
show_comparison(
    trial, subsets[stage], name=f"{'ADP' if view == 'adp' else 'SBAFDEP'}, shaded subset"
)
note_example()
