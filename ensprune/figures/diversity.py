"""Whether diversity buys accuracy."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ensprune.diversity import MEASURES
from ensprune.diversity.voices import kish_size
from ensprune.figures.theme import DROPPED, KEPT, RANDOM, Look, name_columns, new_figure, series

_LOOKS = (2, 3, 4, 1, 6)  # of `series`: none solid, which is kept for the highlight


def measure_figure(
    diversity: np.ndarray, accuracy: np.ndarray, measure: str, look: Look, span: tuple[float, float]
) -> go.Figure:
    """One point for each subset. `span` is the range of accuracies to make room for."""
    title, higher_is_diverse = MEASURES[measure]
    side = "right" if higher_is_diverse else "left"
    figure = new_figure(f"{title}<br>({side} is more diverse)", "Accuracy of the vote")
    figure.add_scatter(
        name="Subsets",
        x=diversity,
        y=accuracy,
        mode="markers",
        marker=look.marker(size=7, opacity=0.6),
        hovertemplate="%{x:.3f}, accuracy %{y:.1%}<extra></extra>",
    )
    return figure.update_yaxes(accuracy_axis(*span))


def ordering_figure(
    curves: pd.DataFrame, highlight: str, span: tuple[float, float], keep: int | None
) -> go.Figure:
    """One of the tables of `Orderings`, with a line at the size `keep`."""
    sizes = curves.index.to_numpy()
    mode = "lines" if len(sizes) > 12 else "lines+markers"
    figure = new_figure("Members in the vote", "Accuracy", height=360)
    for index, measure in enumerate(curves.columns.drop("random")):
        look, chosen = series(_LOOKS[index]), measure == highlight
        figure.add_scatter(
            name=MEASURES[measure].title,
            x=sizes,
            y=curves[measure],
            mode=mode,
            line=look.line(width=3.5, dash="solid") if chosen else look.line(width=1.5),
            marker=look.marker(size=7),
            opacity=1 if chosen else 0.85,
        )
    figure.add_scatter(
        name="Random order",
        x=sizes,
        y=curves["random"],
        mode=mode,
        line=RANDOM.line(width=4),
        marker=RANDOM.marker(),
    )
    name_columns(figure, name="order", x="members", y="accuracy")
    if keep:
        figure.add_vline(keep, line=DROPPED.line(dash="solid", width=1))
    if len(sizes) <= 8:
        figure.update_xaxes(tickvals=sizes)
    return figure.update_yaxes(accuracy_axis(*span)).update_layout(hovermode="x unified")


def voices_figure(n_members: int, correlation: float) -> go.Figure:
    """What members with this mean correlation of errors amount to, up to twice the pool."""
    sizes = np.arange(1, 2 * n_members + 1)
    voices = np.array([kish_size(size, correlation) for size in sizes.tolist()])
    here, top = voices[n_members - 1], 1.35 * voices[-1]
    figure = new_figure("Members", "Independent voices", height=290)
    hover = {"hovertemplate": "%{x} members: %{y:.1f} voices<extra></extra>", "mode": "lines"}
    figure.add_scatter(name="Members like these", x=sizes, y=voices, line=KEPT.line(), **hover)
    line = DROPPED.line(width=2)
    figure.add_scatter(name="If they erred apart", x=sizes, y=sizes, line=line, **hover)
    figure.add_scatter(
        name="This pool",
        x=[n_members],
        y=[here],
        mode="markers+text",
        marker=KEPT.marker(size=14),
        text=[f"<b>{n_members:,} members, {here:.1f} voices</b>"],
        textposition="top center",
        textfont={"size": 16},
        showlegend=False,
        hoverinfo="skip",
    )
    name_columns(figure, name="kind", x="members", y="voices")
    return figure.update_yaxes(range=[0, top])


def accuracy_axis(low: float, high: float) -> dict[str, object]:
    """Room for these accuracies, so that two charts can share one scale."""
    margin = max(0.06 * (high - low), 0.004)
    return {"range": [low - margin, high + margin], "tickformat": ".2~%"}
