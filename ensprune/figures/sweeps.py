"""What `sweep_dial` found: the losses along the dial, their terms, and the path of accuracy."""

import pandas as pd
import plotly.graph_objects as go

from ensprune._checks import check_choice
from ensprune.diversity import MEASURES
from ensprune.evaluation.dial_sweep import TITLES
from ensprune.figures.theme import DROPPED, GOOD, KEPT, OPTIMUM, SELECTION, Look, new_figure, plain

# By column of the sweep. The lab's page draws with these too.
LOOKS = {
    "loss": SELECTION,
    "member_loss": DROPPED,
    "diversity": GOOD,
    "bias": KEPT,
    "variance": OPTIMUM,
}
_NAMES = {"loss": "Ensemble", "member_loss": "Mean member"}
_LOSS_TITLES = {"zero_one": "Error", "squared": "Squared error", "cross_entropy": "Cross-entropy"}


def sweep_figure(sweep: pd.DataFrame) -> go.Figure:
    """The members' mean loss and the ensemble's along a dial, with the diversity between them.

    Args:
        sweep: What `sweep_dial` returned.

    Returns:
        The figure. Its bands are one standard deviation over the trials.
    """
    figure, x = _along_the_dial(sweep), _places(sweep)
    gap = _band(x, sweep["loss"], sweep["member_loss"], GOOD)
    figure.add_trace(gap.update(name="Diversity", showlegend=True))
    for column in _NAMES:
        mean, spread = sweep[column], sweep[f"{column}_sd"]
        figure.add_trace(_band(x, mean - spread, mean + spread, LOOKS[column]))
        figure.add_trace(_curve(sweep, column))
    return figure


def bias_variance_figure(sweep: pd.DataFrame) -> go.Figure:
    """The ensemble's loss along a dial, and the bias, variance and diversity that make it up.

    Args:
        sweep: What `sweep_dial` returned.

    Returns:
        The figure.
    """
    terms = ("bias", "variance", "diversity", "loss")
    return _along_the_dial(sweep).add_traces([_curve(sweep, term) for term in terms])


def diversity_path_figure(sweep: pd.DataFrame, measure: str = "disagreement") -> go.Figure:
    """The path of the vote's accuracy against a measure of diversity, as a dial turns.

    Args:
        sweep: What `sweep_dial` returned for a pool of classifiers.
        measure: One of `ensprune.diversity.MEASURES`.

    Returns:
        The figure, with each point labelled by its value. More diverse is to the right.
    """
    _check_sweep(sweep)
    check_choice("diversity measure", measure, MEASURES)
    if measure not in sweep:
        raise ValueError("The measures of diversity need a sweep of classifiers.")
    about = MEASURES[measure]
    figure = new_figure(f"{about.title} (more diverse →)", "Accuracy of the vote")
    figure.add_scatter(
        x=sweep[measure],
        y=sweep["accuracy"],
        text=_ticks(sweep),
        name=_title(sweep),
        mode="lines+markers+text",
        textposition="top center",
        line=SELECTION.line(),
    )
    direction = True if about.higher_is_diverse else "reversed"
    return figure.update_layout(xaxis_autorange=direction, yaxis_tickformat=".2~%")


def _check_sweep(sweep: pd.DataFrame) -> None:
    if not (isinstance(sweep, pd.DataFrame) and "member_loss" in sweep):
        raise ValueError("This draws the table that sweep_dial returns. Pass that table.")


def _along_the_dial(sweep: pd.DataFrame) -> go.Figure:
    """Values are evenly spaced, since a dial may run in powers, or end in None."""
    _check_sweep(sweep)
    loss = sweep.attrs.get("loss")
    figure = new_figure(_title(sweep), _LOSS_TITLES.get(loss, "Loss"))
    return figure.update_layout(
        xaxis={"tickvals": _places(sweep), "ticktext": _ticks(sweep)},
        yaxis={"tickformat": ".2~%" if loss == "zero_one" else ".3~g", "rangemode": "tozero"},
        hovermode="x unified",
    )


def _curve(sweep: pd.DataFrame, column: str) -> go.Scatter:
    look, name = LOOKS[column], _NAMES.get(column, column.capitalize())
    return go.Scatter(
        x=_places(sweep), y=sweep[column], name=name, line=look.line(), marker=look.marker()
    )


def _band(x: list[int], low: pd.Series, high: pd.Series, look: Look) -> go.Scatter:
    outline = {"x": x + x[::-1], "y": [*low, *high[::-1]], "mode": "none", "fill": "toself"}
    return go.Scatter(outline, fillcolor=look.fill(), hoverinfo="skip", showlegend=False)


def _title(sweep: pd.DataFrame) -> str:
    return plain(TITLES.get(sweep.columns[0], sweep.columns[0]))


def _places(sweep: pd.DataFrame) -> list[int]:
    return list(range(len(sweep)))


def _ticks(sweep: pd.DataFrame) -> list[str]:
    return [plain(value) for value in sweep.iloc[:, 0]]
