"""The fish swarm against its rivals, and against itself under other settings."""

import math
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from ensprune.dashboard.runtime import url, work
from ensprune.dashboard.runtime.jobs import Cancelled
from ensprune.dashboard.views.swarm_view import MAX_OPTIMUM_MEMBERS
from ensprune.dashboard.widgets.charts import both_sets_of_rows, chart
from ensprune.dashboard.widgets.comparison_panel import show_comparison
from ensprune.dashboard.widgets.remarks import show_nothing_to_find
from ensprune.dashboard.widgets.text import bullets, escape, say
from ensprune.evaluation import race
from ensprune.evaluation.race import Band, Runs, by_setting
from ensprune.figures.race import parameter_figure, race_figure
from ensprune.figures.theme import Look
from ensprune.optimizers import OPTIMIZERS
from ensprune.pruners.exact import Exact
from ensprune.pruners.sbafdep import SBAFDEP
from ensprune.runs.trial import Trial

_AXES = {"iteration": "Iterations", "evaluation": "Evaluations"}
_ROWS: tuple[race.RowSet, ...] = ("selection", "test")
_SWEEPS = {"visual": "Visual", "population": "Number of fish"}
_TERMS = {
    "visual": "A fish sees the subsets that differ from it in at most this many members.",
    "from seed to seed": "By two standard errors. The rows stay the same, so on other rows the "
    "gap may close.",
}


def show_race(trial: Trial, pruner: SBAFDEP) -> None:
    """Fig. 4 of the SBAFDEP paper, on this pool."""
    survivors = pruner.survivors(trial.selection)
    say(
        f"The swarm (SBAFSA) and its rivals search the same {len(survivors)} **members**. The "
        "paper counts iterations, but **evaluations** are fairer.",
        _TERMS,
    )
    axis, n_seeds = _controls("Horizontal axis", _AXES, key="race_axis")
    runs = _runs(trial, pruner, n_seeds, "optimizer", tuple(OPTIMIZERS))
    show_nothing_to_find(trial.selection.take(members=survivors))
    optimum = _optimum(trial, survivors)
    for rows, _, yardstick, caption in _panels(trial, n_seeds, len(survivors), optimum):
        chart(
            race_figure(runs, rows, yardstick, per_evaluation=axis == "evaluation"),
            key=f"race_{rows}",
            caption=caption,
            table=lambda: _race_table(runs, axis),
        )

    budget = race.common_budget(runs)
    say(
        f"After the same {budget:,} evaluations, on **selection rows**, "
        f"{_against_best_rival(by_setting(runs, 'selection', budget))} At the end, on **test "
        f"rows**, {_against_best_rival(by_setting(runs, 'test'))}",
        _TERMS,
    )
    _show_standings(runs, optimum, "Optimiser", lambda name: escape(OPTIMIZERS[name].label))
    show_comparison(trial, runs["sbafsa"][0].result.members, name="SBAFSA, first seed")
    _show_rivals()


def show_sweeps(trial: Trial, pruner: SBAFDEP) -> None:
    """Fig. 5 of the SBAFDEP paper, on this pool."""
    survivors = pruner.survivors(trial.selection)
    say(
        f"The swarm searches the same {len(survivors)} **members** at each value. The paper "
        "advises 25 **fish**, and a **Visual** of half the members.",
        _TERMS,
    )
    parameter, n_seeds = _controls("Parameter", _SWEEPS, key="sweep_parameter")
    values = race.sweep_values(parameter, len(survivors))
    runs = _runs(trial, pruner, n_seeds, parameter, tuple(values))
    show_nothing_to_find(trial.selection.take(members=survivors))
    optimum, title = _optimum(trial, survivors), _SWEEPS[parameter]
    table = race.standings(runs, optimum).rename_axis(parameter)
    named: dict[str, str] = {rows: f"{rows}_accuracy" for rows in _ROWS}
    named |= {f"{rows}_error": f"{rows}_standard_error" for rows in _ROWS}
    for rows, look, yardstick, caption in _panels(trial, n_seeds, len(survivors), optimum):
        chart(
            parameter_figure(runs, rows, yardstick, title, look),
            key=f"sweep_{rows}",
            caption=caption,
            table=table.rename(columns=named).reset_index,
        )

    final = by_setting(runs, "selection")
    best, worst = int(final.mean.argmax()), int(final.mean.argmin())
    names = [f"the {'best' if i == best else 'worst'} value, {v}," for i, v in enumerate(values)]
    say(
        f"On **selection rows**, {_compare(final, names, best, worst, tie='every value scores')} "
        "Extremes picked after the fact can differ by luck: more seeds show whether a gap holds.",
        _TERMS,
    )
    _show_standings(runs, optimum, title, str)
    show_comparison(
        trial, runs[values[best]][0].result.members, name=f"{title} {values[best]}, first seed"
    )


def _controls(label: str, options: dict[str, str], *, key: str) -> tuple[str, int]:
    about = "Each search runs once for every seed. The pool and the rows stay the same."
    with st.container(horizontal=True, vertical_alignment="bottom"):
        chosen = url.choice(label, options, key=key, widget=st.segmented_control, required=True)
        n_seeds = url.number("Seeds", 2, 30, 5, key="race_seeds", help=about, width=130)
    return chosen, n_seeds


def _runs(
    trial: Trial, pruner: SBAFDEP, n_seeds: int, parameter: str, values: tuple[Any, ...]
) -> Runs:
    # Without the swept parameter, so that changing its control does not repeat the work.
    fixed = {name: value for name, value in pruner.get_params().items() if name != parameter}
    return _search(trial, n_seeds, parameter, values, **fixed)


@work.long_work("Running every search")
def _search(
    trial: Trial, n_seeds: int, parameter: str, values: tuple[Any, ...], **fixed: Any
) -> Generator[float, None, Runs]:
    seeds = range(fixed["random_state"], fixed["random_state"] + n_seeds)
    return race.sweep(SBAFDEP(**fixed), trial.selection, trial.test, seeds, parameter, values)


def _optimum(trial: Trial, survivors: np.ndarray) -> float | None:
    if len(survivors) <= MAX_OPTIMUM_MEMBERS:
        with suppress(Cancelled):
            return work.prune(trial, Exact(), sorted(survivors)).selection_accuracy
    return None


def _panels(
    trial: Trial, n_seeds: int, n_survivors: int, optimum: float | None
) -> Iterator[tuple[Any, Look, float | None, str]]:
    """Like `both_sets_of_rows`, with each one's yardstick and caption."""
    yardsticks = {"selection": optimum, "test": trial.test.accuracy()}
    captions = {
        "selection": f"The best subset found, as the mean of {n_seeds} seeds. A band is one "
        "standard error."
        + f" The optimum is that of the {n_survivors} members."
        * (optimum is not None),
        "test": "The same subsets, on another scale. The bands leave out the luck of the split.",
    }
    for rows, look in both_sets_of_rows(trial):
        yield rows, look, yardsticks[rows], captions[rows]


def _race_table(runs: Runs, axis: str) -> pd.DataFrame:
    along = race.by_evaluation if axis == "evaluation" else race.by_iteration
    columns = [axis, "mean_accuracy", "standard_error"]
    parts = {
        (OPTIMIZERS[name].label, rows): pd.DataFrame(
            dict(zip(columns, along(curves, rows), strict=True))
        )
        for name, curves in runs.items()
        for rows in _ROWS
    }
    return pd.concat(parts, names=["optimiser", "rows"]).reset_index(["optimiser", "rows"])


def _against_best_rival(band: Band) -> str:
    names = [escape(OPTIMIZERS[name].label) for name in band.x]
    rival = 1 + int(band.mean[1:].argmax())
    names[rival] = f"its best rival, {names[rival]},"
    return _compare(band, names, 0, rival, tie="SBAFSA and its best rival both score")


def _compare(band: Band, names: list[str], first: int, second: int, *, tie: str) -> str:
    gap = abs(band.mean[first] - band.mean[second])
    if gap < 1e-12:
        return f"{tie} {band.mean[first]:.2%}."
    clear = gap > 2 * math.hypot(band.error[first], band.error[second])
    return (
        f"{names[first]} scores {band.mean[first]:.2%} and "
        f"{names[second]} scores {band.mean[second]:.2%}: "
        f"on these rows, the gap {'holds' if clear else 'does not hold'} **from seed to seed**."
    )


def _show_standings(
    runs: Runs, optimum: float | None, heading: str, name_of: Callable[[Any], str]
) -> None:
    table = race.standings(runs, optimum)
    shown = pd.DataFrame({heading: table.index.map(name_of)}, index=table.index)
    for rows in "selection", "test":
        pairs = zip(table[rows], table[f"{rows}_error"], strict=True)
        shown[rows.capitalize()] = [f"{mean:.2%} ± {100 * error:.2f}" for mean, error in pairs]
    shown["Members"] = table["size"].map("{:.1f}".format)
    shown["Evaluations"] = table["evaluations"].map("{:,.0f}".format)
    if optimum is not None:
        shown["Optimum found"] = [f"{n} of {len(runs[key])}" for key, n in table["optimal"].items()]
    st.table(shown, hide_index=True, border="horizontal")


def _show_rivals() -> None:
    with st.expander("The rivals: their sources, and where these versions depart from them"):
        st.markdown(
            "No rival's full text was available. Read the race as one between our versions."
        )
        for rival in list(OPTIMIZERS.values())[1:]:
            st.markdown(
                f"**{escape(rival.label)}**. {escape(rival.citation)}. "
                f"Fidelity: {rival.fidelity}.\n{bullets(rival.departures)}"
            )
