"""Where one member, the whole pool and the pruned ensemble draw their borders, on a plane."""

from functools import partial

import numpy as np
import streamlit as st

from ensprune._words import counted
from ensprune.dashboard import shell, sidebar
from ensprune.dashboard.runtime import url, work
from ensprune.dashboard.runtime.methods import run_method
from ensprune.dashboard.widgets.charts import chart
from ensprune.dashboard.widgets.comparison_panel import show_comparison
from ensprune.dashboard.widgets.downloads import show_downloads
from ensprune.dashboard.widgets.parameters import pick_method
from ensprune.dashboard.widgets.remarks import show_nothing_to_find
from ensprune.dashboard.widgets.text import escape, say
from ensprune.evaluation.plane import Plane, predict_plane
from ensprune.figures.regions import member_regions_figure, regions_figure
from ensprune.runs.kept import stop_remark

TOYS = ("moons", "spirals")
N_SMALL = 4


def pick_toy() -> str:
    """The sidebar's dataset if it is a toy, or else the first toy. A click moves the sidebar."""
    dataset = sidebar.current_settings().dataset
    toy = st.session_state["toy"] = dataset if dataset in TOYS else TOYS[0]
    st.segmented_control(
        "Dataset",
        TOYS,
        format_func=str.title,
        key="toy",
        on_change=lambda: url.go(dataset=st.session_state["toy"]),
        required=True,
    )
    return toy


def show_members(plane: Plane, names: list[str], kept: list[int]) -> None:
    groups = {"kept": kept, "dropped": sorted(set(range(len(names))) - set(kept))}
    for column, (fate, members) in zip(st.columns(2, gap="medium"), groups.items(), strict=True):
        if members:
            shown = f"The first {N_SMALL} of the " * (len(members) > N_SMALL)
            maps = {names[member]: plane.winners([member]) for member in members[:N_SMALL]}
            with column:
                chart(
                    member_regions_figure(plane, members, names, N_SMALL),
                    key=fate,
                    table=partial(plane.table, maps),
                    caption=f"{shown}{counted(len(members), f'{fate} member')}.",
                )


shell.require_shell()
say(
    "With two attributes, each **member** draws a map, and their **vote** draws another. "
    "Does **pruning** change it?"
)
settings = sidebar.current_settings()
dataset, pool_size = settings.dataset, settings.pool_size
with st.container(horizontal=True, vertical_alignment="bottom"):
    toy = pick_toy()
    trial = work.shared_trial(*settings._replace(dataset=toy))
    names = trial.selection.member_names
    method = pick_method("sbafdep", pool_size)
    member = url.number("Member", 0, pool_size - 1, 0, key="member", width=130)
    rows = url.choice("Points", {"test": "Test", "selection": "Selection"}, key="rows", width=125)
with st.container():
    if toy != dataset or sidebar.current_upload():
        st.caption(f"This page shows the synthetic {toy} in place of the sidebar's data.")

choice = run_method(trial, method)
kept, weights = choice.members.tolist(), choice.result.weights
plane, votes = work.long_work("Mapping the plane")(predict_plane)(trial), getattr(trial, rows)
whole = plane.winners(None)
panels = {
    "alone": (f"{names[member]}, {'kept' if member in kept else 'dropped'}", [member], None),
    "whole": (f"The whole pool of {pool_size:,}", None, None),
    "pruned": (f"Pruned to {len(kept):,}", kept, weights),
}
for column, (key, (title, members, shares)) in zip(st.columns(3), panels.items(), strict=True):
    n_wrong = np.count_nonzero(votes.vote(members, shares) != votes.truth)
    caption = f"Wrong on {n_wrong} of {votes.n_rows} {rows} rows."
    if members is not None:
        unlike = np.mean(plane.winners(members, shares) != whole)
        caption += f" It differs from the pool on {unlike:.1%} of the map."
    with column.container(gap="xsmall"):
        st.markdown(f"**{escape(title)}**")
        table = partial(plane.table, {title: plane.winners(members, shares)})
        figure = regions_figure(plane, votes, members, shares)
        chart(figure, key=f"{key}_regions", caption=caption, table=table)

show_members(plane, names, kept)
st.markdown(f"{escape(choice.pruner.label)} chose from {choice.scope}.{stop_remark(choice.result)}")
show_comparison(trial, kept, weights, name=choice.pruner.label)
show_nothing_to_find(trial.selection)
show_downloads(trial, choice.pruner, choice.result)
