"""The race of optimisers and the parameter sweeps, on one set of rows.

A `yardstick` is the exact optimum on the selection rows, and the whole pool on the test rows.
"""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from ensprune.evaluation.race import Band, RowSet, Runs, by_evaluation, by_iteration, by_setting
from ensprune.figures.theme import OPTIMUM, WHOLE_POOL, Look, new_figure, series, star_note, starred
from ensprune.optimizers import OPTIMIZERS

_YARDSTICKS = {"selection": ("Exact optimum", OPTIMUM), "test": ("Whole pool", WHOLE_POOL)}


def race_figure(
    runs: Runs, rows: RowSet, yardstick: float | None, *, per_evaluation: bool
) -> go.Figure:
    """Fig. 4 of the SBAFDEP paper. Lines are means over seeds, bands one standard error."""
    x_title = "Subsets scored" if per_evaluation else "Iteration"
    x_title += star_note(OPTIMIZERS[name].label for name in runs)
    figure = new_figure(x_title, "Accuracy", height=400)
    along = by_evaluation if per_evaluation else by_iteration
    for name, curves in runs.items():
        look = series(list(OPTIMIZERS).index(name))
        line = look.line(width=4 if name == "sbafsa" else 2)
        if look.color in (OPTIMUM.color, WHOLE_POOL.color):
            line["dash"] = "solid"  # or it would pass for a yardstick
        label = starred(OPTIMIZERS[name].label)
        _add_band(figure, along(curves, rows), look, label, mode="lines", line=line)
    if per_evaluation:
        figure.update_xaxes(type="log", dtick=1, tickformat=",")
    return _finish(figure, rows, yardstick)


def parameter_figure(
    runs: Runs, rows: RowSet, yardstick: float | None, x_title: str, look: Look
) -> go.Figure:
    """Fig. 5 of the SBAFDEP paper: the final accuracy at each value of one parameter."""
    figure = new_figure(x_title, "Accuracy")
    drawn = {"mode": "lines+markers", "line": look.line(), "marker": look.marker()}
    _add_band(figure, by_setting(runs, rows), look, "Mean", **drawn)
    figure.update_layout(xaxis={"tickvals": list(runs), "tickangle": 0}, showlegend=False)
    return _finish(figure, rows, yardstick)


def _add_band(figure: go.Figure, band: Band, look: Look, name: str, **drawn: Any) -> None:
    figure.add_scatter(
        x=np.concatenate([band.x, band.x[::-1]]),
        y=np.concatenate([band.mean + band.error, (band.mean - band.error)[::-1]]),
        name=f"{name} ± standard error",
        legendgroup=name,
        showlegend=False,
        hoverinfo="skip",
        mode="none",
        fill="toself",
        fillcolor=look.fill(0.13),
    )
    figure.add_scatter(
        x=band.x,
        y=band.mean,
        name=name,
        legendgroup=name,
        hovertemplate="%{x:,}: %{y:.2%}",
        **drawn,
    )


def _finish(figure: go.Figure, rows: RowSet, yardstick: float | None) -> go.Figure:
    if yardstick is not None:
        name, look = _YARDSTICKS[rows]
        xs = np.concatenate([trace.x for trace in figure.data])
        line = {"mode": "lines", "line": look.line(width=1.5), "showlegend": False}
        figure.add_scatter(name=name, x=[xs.min(), xs.max()], y=[yardstick] * 2, **line)
        figure.add_annotation(
            text=name, x=0.01, xref="x domain", xanchor="left", y=yardstick, yanchor="bottom",
            showarrow=False,
        )  # fmt: skip
    return figure.update_yaxes(tickformat=".2~%")
