"""The explorer's two charts: the same subsets on the selection rows and on the test rows."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
import streamlit as st
from numpy.typing import NDArray

from ensprune._words import counted
from ensprune.dashboard.runtime import url
from ensprune.dashboard.runtime.methods import Choice
from ensprune.dashboard.widgets.charts import ROWS, both_sets_of_rows, chart
from ensprune.dashboard.widgets.comparison_panel import show_comparison
from ensprune.dashboard.widgets.downloads import show_downloads, show_subset_downloads
from ensprune.dashboard.widgets.subset_panel import name_members, show_arithmetic
from ensprune.dashboard.widgets.text import escape
from ensprune.diversity.tradeoff import describe, pareto_front, quantity
from ensprune.figures.explorer import explorer_figure
from ensprune.figures.theme import Look
from ensprune.runs.trial import Trial
from ensprune.scoring.metrics import METRICS
from ensprune.scoring.objective import Table

_GLYPHS = {
    "circle": "●", "diamond": "◆", "square": "■", "triangle-up": "▲", "cross": "✚",
    "triangle-down": "▼", "x": "✖\ufe0e", "hexagram": "✶", "star": "★", "x-thin-open": "✕",
}  # fmt: skip


@dataclass(frozen=True, eq=False)
class Point:
    """A subset on the map. `scope` names the members that it could be chosen from."""

    label: str
    members: NDArray[np.intp]
    weights: NDArray[np.float64]
    scope: str
    choice: Choice | None = None

    @classmethod
    def of(cls, choice: Choice) -> "Point":
        return cls(choice.pruner.label, choice.members, choice.result.weights, choice.scope, choice)


def frontier_points(exact: Choice) -> dict[str, Point]:
    subsets = {best.size: np.array(best.members) for best in exact.result.details["frontier"]}
    return {
        f"frontier-{size}": Point(f"Exact frontier at {size}", members, np.ones(size), exact.scope)
        for size, members in subsets.items()
    }


def show_legend(points: Mapping[str, Point], looks: Mapping[str, Look], key: str) -> None:
    """One legend for both charts. Its entries are buttons, for points that hide one another."""
    with st.container(horizontal=True, key=f"legend_{key}"):
        for name, point in points.items():
            marker = f':color[{_GLYPHS[looks[name].symbol]}]{{foreground="{looks[name].color}"}}'
            st.button(
                f"{marker} {escape(point.label)}",
                f"{key}_{name}_button",
                on_click=url.go,
                kwargs={"point": name},
                type="tertiary",
            )


def show_map(
    trial: Trial,
    points: Mapping[str, Point],
    frontier: Mapping[str, Point],
    looks: Mapping[str, Look],
    axes: tuple[str, str],
    *,
    chosen: str | None = None,
    key: str = "map",
) -> None:
    """Draw both charts. Their keys are `key` and the name of their rows."""
    placed = {rows: _place(getattr(trial, rows), points, axes) for rows in ROWS}
    lines = {rows: _place(getattr(trial, rows), frontier, axes) for rows in ROWS}
    ranges = pd.concat([*placed.values(), *lines.values()])
    unbeaten = {
        rows: pareto_front(pd.concat([placed[rows], lines[rows]])[["x", "y"]], *axes)[: len(points)]
        for rows in ROWS
    }
    on_front = unbeaten["selection"]
    still_on_front = unbeaten["test"] & on_front
    wanted = " and ".join(map(_better, dict.fromkeys(axes)))
    captions = {
        "selection": f"Ringed: the Pareto front for {wanted}. It holds the {on_front.sum()} of "
        f"{counted(len(points), 'point')} that neither another nor the frontier beats. "
        + _compare(trial, points, frontier),
        "test": "The same subsets and the same rings, since nothing may be chosen on these rows. "
        f"Ringed points that are unbeaten here too: {still_on_front.sum()} of {on_front.sum()}.",
    }
    undefined = placed["selection"].isna().any(axis=1)
    if left_out := [escape(label) for label in placed["selection"]["label"][undefined]]:
        captions["selection"] += (
            f" Not drawn: {', '.join(left_out)}. Good and bad diversity are shares of the total "
            "vote weight, which there is not positive."
        )
    columns = {"label": "subset", "x": axes[0], "y": axes[1], "pareto": "on_pareto_front"}
    for rows, _ in both_sets_of_rows(trial):
        table = placed[rows].assign(pareto=on_front)
        figure = explorer_figure(table, lines[rows], looks, axes, chosen, ranges)
        chart(
            figure,
            key=f"{key}_{rows}",
            caption=captions[rows],
            on_click=lambda name: url.go(point=name),
            table=partial(pd.concat([table, lines[rows]]).rename, columns=columns),
        )


def show_point(trial: Trial, point: Point) -> None:
    """One subset's members, its scores, and where its method comes from."""
    members, weights = point.members, point.weights
    st.subheader(escape(point.label), anchor=False)
    left, right = st.columns([3, 2], gap="medium")
    with left:
        names = name_members(trial.selection, members, weights)
        st.markdown(f"{counted(len(members), 'member')}, chosen from {point.scope}: {names}.")
        show_comparison(trial, members, weights, name=point.label)
    if trial.metric is None:
        with right:
            show_arithmetic(trial.selection, members, weights)
    if point.choice:
        pruner, result = point.choice.pruner, point.choice.result
        show_downloads(trial, pruner, result, among=point.choice.among)
    else:
        show_subset_downloads(trial, members.tolist())


def show_table(trial: Trial, points: Mapping[str, Point]) -> None:
    metric = METRICS[trial.metric or "accuracy"]
    scale, unit, digits = (100, "%", 1) if metric.is_share else (1, metric.title, 3)
    parts = {f"Selection {unit}": trial.selection, f"Test {unit}": trial.test}
    table = [
        {
            "Method": point.label,
            "Members": len(point.members),
            **{
                title: round(scale * rows.score(point.members, point.weights, metric), digits)
                for title, rows in parts.items()
            },
            "Chosen from": point.scope,
        }
        for point in points.values()
    ]
    if table:
        formats = dict.fromkeys(parts, st.column_config.NumberColumn(format=f"%.{digits}f"))
        st.dataframe(table, hide_index=True, height="content", column_config=formats)


def _better(name: str) -> str:
    if name == "size":
        return "fewer members"
    title, higher_is_better, is_share = describe(name)
    words = METRICS[name].title if name in METRICS else title.lower() if is_share else title
    return f"{'higher' if higher_is_better else 'lower'} {words}"


def _place(votes: Table, points: Mapping[str, Point], axes: tuple[str, str]) -> pd.DataFrame:
    rows = [
        (
            point.label,
            *(quantity(votes, name, point.members, point.weights) for name in axes),
            "; ".join(votes.member_names[member] for member in point.members),
        )
        for point in points.values()
    ]
    table = pd.DataFrame(rows, index=list(points), columns=["label", "x", "y", "members"])
    return table.astype({"x": float, "y": float})


def _compare(trial: Trial, points: Mapping[str, Point], frontier: Mapping[str, Point]) -> str:
    """What the frontier is, and who scores better than it and why."""
    if not frontier:
        return ""
    metric = METRICS[trial.metric or "accuracy"]

    def merit(point: Point) -> float:
        score = trial.selection.score(point.members, point.weights, metric)
        return round(score if metric.greater_is_better else -score, 12)

    best = {len(point.members): merit(point) for point in frontier.values()}
    largest = [*frontier.values()][-1]
    outside: list[str] = []
    weighted: list[str] = []
    for point in points.values():
        if merit(point) > best.get(len(point.members), np.inf):
            within = np.isin(point.members, largest.members).all()
            (weighted if within else outside).append(escape(point.label))
    text = f"The frontier is the best subset of each size from {largest.scope}."
    if outside:
        text += f" Better than it, with members from outside those: {', '.join(outside)}."
    if weighted:
        text += (
            f" Better than it, with unequal votes, which it does not try: {', '.join(weighted)}."
        )
    return text if outside or weighted else f"{text} No point of those sizes scores better."
