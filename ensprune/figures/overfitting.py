"""Selection against test accuracy: for many subsets at once, and as the rows grow."""

import numpy as np
import plotly.graph_objects as go

from ensprune.evaluation.overfitting import Sweep
from ensprune.figures.theme import (
    DROPPED,
    KEPT,
    OPTIMUM,
    RANDOM,
    SELECTION,
    TEST,
    WHOLE_POOL,
    name_columns,
    new_figure,
)

CHOICES = {
    "best": ("Best on selection", OPTIMUM),
    "distill": ("Distill", KEPT),
    "random": ("Random, mean", RANDOM),
    "whole": ("Whole pool", WHOLE_POOL),
}

_HEIGHT = 400
_OUTLINE = {"line": {"width": 1.5, "color": "white"}}  # for grey among the grey dots
_BOTH = "selection %{x:.1%}, test %{y:.1%}"


def cloud_figure(sweep: Sweep, n_rows: int) -> go.Figure:
    """Subsets that score alike share a dot, whose area counts them."""
    scores = np.column_stack([sweep.first_draws[n_rows].accuracies, sweep.test_accuracies])
    points, counts = np.unique(scores, axis=0, return_counts=True)
    figure = new_figure(f"Accuracy on {n_rows:,} selection rows", "Test accuracy", height=_HEIGHT)
    figure.add_scatter(
        x=points[:, 0],
        y=points[:, 1],
        customdata=counts,
        name="Random subsets",
        mode="markers",
        marker=DROPPED.marker(
            symbol="circle",
            size=counts,
            sizemode="area",
            sizeref=max(counts.max(), 10) / 150,
            sizemin=1.5,
            opacity=0.5,
            line={"width": 0},
        ),
        hovertemplate=f"%{{customdata}} with {_BOTH}<extra></extra>",
    )
    landings = sweep.landings(n_rows)
    for choice, (name, look) in CHOICES.items():
        figure.add_scatter(
            x=[landings.loc[choice, "selection"]],
            y=[landings.loc[choice, "test"]],
            name=name,
            mode="markers",
            marker=look.marker(size=17, **(_OUTLINE if look is WHOLE_POOL else {})),
            hovertemplate=_BOTH,
        )
    name_columns(
        figure, name="kind", x="selection_accuracy", y="test_accuracy", customdata="subsets"
    )
    return figure.update_xaxes(tickformat=".2~%").update_yaxes(tickformat=".2~%")


def rows_figure(sweep: Sweep, shown: int) -> go.Figure:
    """What each choice promises and what it delivers. `shown` rows are marked."""
    means = sweep.means()
    figure = new_figure("Selection rows", "Accuracy", height=_HEIGHT)
    for choice, (_, look) in CHOICES.items():
        chosen = choice in ("best", "distill")
        dashes = {"selection": SELECTION.dash, "test": TEST.dash} if chosen else {"test": look.dash}
        for rows, dash in dashes.items():
            line = means.loc[choice][rows]
            figure.add_scatter(
                x=line.index.tolist(),
                y=line.tolist(),
                name=f"{choice.title()}: {rows}",
                mode="lines+markers" if chosen or len(line) == 1 else "lines",
                line=look.line(dash=dash),
                marker=look.marker(symbol=look.symbol + "-open" * (chosen and rows == "selection")),
                hovertemplate="%{y:.1%} with %{x} rows",
            )
    figure.add_vline(shown, line={"color": DROPPED.fill(0.25), "width": 14}, layer="below")
    figure.update_xaxes(type="log", tickvals=list(sweep.first_draws))
    return figure.update_yaxes(tickformat=".2~%")
