"""The swarm at work: the search, its player, and the score of the fish that was clicked."""

from collections.abc import Callable, Generator, Hashable
from typing import Any, NamedTuple

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ensprune.dashboard.lessons.catalog import Lesson
from ensprune.dashboard.lessons.fish_answer import first_breeder
from ensprune.dashboard.runtime import url, work
from ensprune.dashboard.runtime.jobs import Cancelled
from ensprune.dashboard.sidebar import current_settings
from ensprune.dashboard.widgets.charts import csv_button
from ensprune.dashboard.widgets.player import show_player
from ensprune.dashboard.widgets.subset_panel import name_members, show_arithmetic
from ensprune.players.swarm_trace import MAX_OPTIMUM_MEMBERS, NO_OPTIMUM, SwarmTrace, trace_swarm
from ensprune.pruners.exact import Exact
from ensprune.pruners.sbafdep import SBAFDEP, SwarmStep
from ensprune.runs.trial import Trial

_CURVE_NAMES = {
    "best": "best_selection_accuracy",
    "test": "best_test_accuracy",
    "mean": "mean_selection_accuracy",
    "evaluations": "evaluations",
}


class Recording(NamedTuple):
    trace: SwarmTrace
    json: str


def show_search(
    trial: Trial, pruner: SBAFDEP, lesson: Lesson | None, bar: DeltaGenerator
) -> tuple[SwarmTrace, float | None]:
    """Play the search as it runs. Returns its trace, and the exact optimum if that is known.

    Progress goes into `bar`, since under the player it would be out of sight.
    In a lesson a fish is marked, and a click reruns the whole page, for the answer's sake.
    """
    search = (trial.dataset.name, current_settings(), tuple(pruner.get_params().items()))
    draw = _player_and_score if lesson else url.fragment(_player_and_score)
    place, is_shown = st.container(), False
    has_optimum = min(pruner.keep, trial.selection.n_members) <= MAX_OPTIMUM_MEMBERS
    pending = "Optimum: to come" if has_optimum else NO_OPTIMUM

    def show(recording: Recording, optimum: float | None = None, name: str = pending) -> None:
        nonlocal is_shown
        if is_shown:  # an element is drawn once a run
            st.rerun()
        is_shown = True
        with place:
            draw(trial, recording, search, optimum, name)

    with bar:
        recording = record_search(trial, pruner, show)
    if lesson:
        _mark_a_fish(recording.trace, search, lesson)
    survivors = sorted(recording.trace.survivors)
    optimum, name = None, NO_OPTIMUM
    if has_optimum:
        try:
            with bar:
                exact = work.prune(trial, Exact(), survivors, on_wait=lambda: show(recording))
            optimum, name = exact.selection_accuracy, f"Optimum of the {len(survivors)}"
        except Cancelled:
            name = "Optimum: cancelled"
    show(recording, optimum, name)
    return recording.trace, optimum


def record_search(trial: Trial, pruner: SBAFDEP, show: Callable[[Recording], object]) -> Recording:
    """The whole search. If it is slow, `show` is given what there is of it meanwhile."""
    return work.watch(
        "Searching",
        _record,
        trial,
        tuple(pruner.get_params().items()),
        show=lambda steps: show(_recording(trial, pruner, steps)),
    )


def _mark_a_fish(trace: SwarmTrace, search: Hashable, lesson: Lesson) -> None:
    """In another search than the preset's, the lesson starts from the first fish to breed."""
    if st.session_state.get("_lesson_search") == search:
        return
    st.session_state["_lesson_search"] = search
    iteration, fish = _position(search).values()
    is_untouched = (iteration, fish) in [
        (None, None),
        (lesson.preset["iteration"], lesson.preset["fish"]),
    ]
    is_alive = ((trace.fish["id"] == fish) & (trace.fish["iteration"] == iteration)).any()
    if is_untouched and not is_alive:
        iteration, fish = first_breeder(trace)
        url.amend(iteration=iteration, fish=fish)


def _position(search: Hashable) -> dict[str, Any]:
    """Where the address puts the player. A place in an earlier search means nothing in this one."""
    url.belong_to(search, "iteration", "fish")
    return {name: url.integer(name, 0, 10**7) for name in ("iteration", "fish")}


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


def _player_and_score(
    trial: Trial, recording: Recording, search: Hashable, optimum: float | None, optimum_name: str
) -> None:
    trace = recording.trace
    position = _position(search)
    show_player(
        "swarm", search, position, trace=recording.json, optimum=optimum, optimum_name=optimum_name
    )
    iteration, fish = position.values()
    curves = trace.curves[list(_CURVE_NAMES)].rename(columns=_CURVE_NAMES)
    csv_button("Curves as CSV", curves.reset_index, key="curves")
    if iteration is None or fish is None or (record := trace.fish_at(fish, iteration)) is None:
        return
    members = trace.members(record["mask"])
    st.markdown(
        f"**The score of fish {fish} at iteration {record['iteration']}.** "
        f"Its members vote on each selection row: {name_members(trial.selection, members)}."
    )
    show_arithmetic(trial.selection, members)
