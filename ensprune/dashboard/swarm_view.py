"""The swarm at work: the search, its player, and the score of the fish that was clicked."""

from collections.abc import Generator, Hashable
from typing import Any, NamedTuple

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ensprune.dashboard import work
from ensprune.dashboard.charts import chart, csv_button
from ensprune.dashboard.jobs import Cancelled
from ensprune.dashboard.player import swarm_player
from ensprune.dashboard.sidebar import current_settings
from ensprune.figures.swarm import rows_by_support, support_figure
from ensprune.figures.swarm_trace import SwarmTrace, trace_swarm
from ensprune.pools.trial import Trial
from ensprune.pruners.exact import Exact
from ensprune.pruners.sbafdep import SBAFDEP, SwarmStep

MAX_OPTIMUM_MEMBERS = 28  # each one more doubles the exact search

_CURVE_NAMES = {
    "best": "best_selection_accuracy",
    "test": "best_test_accuracy",
    "mean": "mean_selection_accuracy",
    "evaluations": "evaluations",
}


class Recording(NamedTuple):
    trace: SwarmTrace
    json: str


def show_search(trial: Trial, pruner: SBAFDEP) -> tuple[SwarmTrace, float | None]:
    """Play the search as it runs. Returns its trace, and the exact optimum if that is known."""
    parameters = tuple(pruner.get_params().items())
    search = (trial.dataset.name, current_settings(), parameters)
    place = st.container()

    def show_so_far(steps: list[SwarmStep]) -> None:
        _show(place, trial, _recording(trial, pruner, steps), search, None, "Optimum: to come")

    recording = work.watch("Searching", _record, trial, parameters, show=show_so_far)

    def show_without_optimum(_: Any) -> None:
        _show(place, trial, recording, search, None, "Optimum: to come")

    survivors = tuple(sorted(recording.trace.survivors.tolist()))
    optimum, name = None, f"Too many for an optimum: {len(survivors)}"
    if len(survivors) <= MAX_OPTIMUM_MEMBERS:
        label = "Finding the exact optimum"
        try:
            optimum = work.watch(label, _optimum, trial, survivors, show=show_without_optimum)
            name = f"Optimum of the {len(survivors)}"
        except Cancelled:
            name = "Optimum: cancelled"
    _show(place, trial, recording, search, optimum, name)
    return recording.trace, optimum


def _record(
    trial: Trial, parameters: tuple[tuple[str, Any], ...]
) -> Generator[list[SwarmStep], None, Recording]:
    pruner = SBAFDEP(**dict(parameters))
    steps = []
    for step in pruner.steps(trial.selection):
        steps.append(step)
        yield steps
    return _recording(trial, pruner, steps)


def _recording(trial: Trial, pruner: SBAFDEP, steps: list[SwarmStep]) -> Recording:
    trace = trace_swarm(pruner, steps, trial.selection, trial.test)
    return Recording(trace, trace.to_json())


def _optimum(trial: Trial, members: tuple[int, ...]) -> Generator[float, None, float]:
    for step in Exact().steps(trial.selection.take(members=members)):
        yield step.share_done
    return step.best.selection_accuracy


def _show(place: DeltaGenerator, *arguments: Any) -> None:
    with place:
        _player_and_score(*arguments)


@st.fragment
def _player_and_score(
    trial: Trial, recording: Recording, search: Hashable, optimum: float | None, optimum_name: str
) -> None:
    trace = recording.trace
    iteration, fish = swarm_player(recording.json, search, optimum, optimum_name)
    with st.container(horizontal=True):
        curves = trace.curves[list(_CURVE_NAMES)].rename(columns=_CURVE_NAMES)
        csv_button("Curves as CSV", curves.reset_index, key="curves")
    if iteration is None or fish is None or (record := trace.fish_at(fish, iteration)) is None:
        return
    members = trace.members(record["mask"])
    right, _ = rows_by_support(trial.selection, members)
    chart(
        support_figure(trial.selection, members),
        key="support",
        caption=f"**The score of fish {fish} at iteration {record['iteration']}.** Its "
        f"{len(members)} members vote on each selection row. The vote is right on "
        f"{' + '.join(map(str, right[right > 0])) or 0} = {right.sum():,} of the "
        f"{trial.selection.n_rows:,} rows, so its fitness is "
        f"{right.sum() / trial.selection.n_rows:.1%}.",
    )
