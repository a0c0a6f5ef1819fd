"""A trial at a glance: its subsets, its three sets of rows, and its members."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from numpy.typing import ArrayLike
from plotly.subplots import make_subplots

from ensprune.figures.theme import (
    DROPPED,
    KEPT,
    RANDOM,
    SELECTION,
    TEST,
    WHOLE_POOL,
    name_columns,
    new_figure,
    plain,
    style,
)
from ensprune.runs.comparison import Comparison
from ensprune.runs.trial import Trial

_MOST_CLASSES = 12


def landscape_figure(landscape: pd.DataFrame, comparison: Comparison) -> go.Figure:
    """The subsets of `subset_landscape` by diversity and score. Better is always up."""
    metric = comparison.metric
    titles = ["<b>Selection rows</b> choose", "<b>Test rows</b> judge"]
    figure = make_subplots(
        1, 2, shared_xaxes="all", shared_yaxes=True, subplot_titles=titles, horizontal_spacing=0.03
    )
    digits, ticks = (".1%", ".2~%") if metric.is_share else (".3f", "")
    markers = {
        "Random subsets": RANDOM.marker(symbol="circle", size=6, opacity=0.45),
        "Whole pool": WHOLE_POOL.marker(size=15, line={"width": 1, "color": "white"}),
        "Pruned": KEPT.marker(size=24, symbol="hexagram", line={"width": 1, "color": "white"}),
    }
    for (rows, kind), points in landscape.groupby(["rows", "subset"], sort=False):
        figure.add_scatter(
            name=f"{kind} of {points['members'].iloc[0]:,}".replace("Pruned of", "Pruned to"),
            x=points["disagreement"].to_numpy(),
            y=points["score"].to_numpy(),
            mode="markers",
            marker=markers[kind],
            legendgroup=kind,
            showlegend=rows == "test",
            hovertemplate=f"%{{y:{digits}}}, with %{{x:.1%}} disagreement",
            row=1,
            col=1 + (rows == "test"),
        )
    # One member has no diversity, so it is a level and not a point.
    for column, score in enumerate(comparison.scores["best_member_"]):
        look = {"line": DROPPED.line(width=2), "showlegend": bool(column)}
        figure.add_hline(score, name="Best single member", row=1, col=1 + column, **look)
    style(figure, height=325).update_annotations(font_size=14)
    figure.update_xaxes(title_text="Diversity", tickformat=".2~%")
    figure.update_yaxes(tickformat=ticks, autorange=metric.greater_is_better or "reversed")
    return figure.update_layout(yaxis_title=metric.heading, legend_y=1.1)


def rows_figure(trial: Trial) -> go.Figure:
    """How the rows of each class are shared out. The rarest of many classes are pooled."""
    labels = trial.dataset.y.astype(str)
    sizes = labels.value_counts()
    if len(sizes) > _MOST_CLASSES:
        common = sizes.index[: _MOST_CLASSES - 1]
        labels = labels.where(labels.isin(common), f"{len(sizes) - len(common)} other classes")
    classes = labels.value_counts().index

    figure = new_figure("Rows", "Class", height=150 + 24 * len(classes))
    for name, look, rows in (
        ("Training", DROPPED, trial.split.train),
        ("Selection", SELECTION, trial.split.selection),
        ("Test", TEST, trial.split.test),
    ):
        if len(rows):
            figure.add_bar(
                name=name,
                x=labels.iloc[rows].value_counts().reindex(classes, fill_value=0).to_numpy(),
                y=[plain(label) for label in classes],
                orientation="h",
                marker=look.bar(),
                hovertemplate="%{x} rows of class %{y}",
            )
    name_columns(figure, name="rows_set", y="class", x="rows")
    figure.update_layout(barmode="stack", legend_traceorder="normal")
    return figure.update_yaxes(type="category", autorange="reversed", dtick=1)


def members_figure(
    trial: Trial, kept: ArrayLike, comparison: Comparison, alone: np.ndarray
) -> go.Figure:
    """Each member alone, the pruned ensemble and its baselines: selection against test score.

    `alone` holds the members' scores, (2, members). Better is always up and to the right.
    """
    metric = comparison.metric
    figure = new_figure(f"Selection {metric.title}", f"Test {metric.title}", height=380)
    is_kept = np.isin(np.arange(trial.selection.n_members), kept)
    digits, ticks = (".1%", ".2~%") if metric.is_share else (".3f", "")
    scores = f": %{{x:{digits}}} on selection rows, %{{y:{digits}}} on test rows<extra></extra>"
    for name, look, chosen in (("Dropped", DROPPED, ~is_kept), ("Kept", KEPT, is_kept)):
        if chosen.any():
            figure.add_scatter(
                name=name,
                x=alone[0][chosen],
                y=alone[1][chosen],
                text=[plain(trial.selection.member_names[i]) for i in np.flatnonzero(chosen)],
                mode="markers",
                marker=look.marker(size=8),
                hovertemplate="%{text}" + scores,
            )
    pruned, whole, _, random = comparison.scores.values()
    for name, marker, (x, y) in (
        ("Whole pool", WHOLE_POOL.marker(size=14), whole),
        ("Random", RANDOM.marker(size=12, line={"width": 3}), random),
        ("Pruned", KEPT.marker(size=22, symbol="hexagram"), pruned),
    ):
        figure.add_scatter(
            name=name, x=[x], y=[y], mode="markers", marker=marker, hovertemplate=name + scores
        )
    name_columns(
        figure, name="kind", text="member", x=f"selection_{metric.name}", y=f"test_{metric.name}"
    )
    axis = {"tickformat": ticks, "autorange": metric.greater_is_better or "reversed"}
    return figure.update_xaxes(axis).update_yaxes(axis)


def baselines_figure(comparison: Comparison) -> go.Figure:
    """The kept members among their baselines, on both sets of rows. Better is always right."""
    metric, size = comparison.metric, f"{comparison.size:,}"
    names = [f"<b>The {size} kept</b>", f"All {comparison.pool_size:,}", "Best single"]
    names.append(f"A random {size}")
    figure = new_figure(f"{metric.heading} (better →)", "", height=320)
    chose = f"{comparison.selection_label.capitalize()}, which chose"
    judge = f"{'Held-out folds' if comparison.folds else 'Test rows'}, which judge"
    on_selection, on_test = zip(*comparison.scores.values(), strict=True)
    for label, look, scores, spread, shift in (
        (chose, SELECTION, on_selection, comparison.random_selection, -0.2),
        (judge, TEST, on_test, comparison.random_test, 0.2),
    ):
        arms = {"array": spread.high - spread.mean, "arrayminus": spread.mean - spread.low}
        figure.add_scatter(
            name=label,
            x=scores,
            y=np.arange(len(names)) + shift,
            text=[metric.format(score) for score in scores],
            mode="markers+text",
            textposition=["middle right"] * 3 + ["top center" if shift < 0 else "bottom center"],
            textfont={"color": look.color},
            marker=look.marker(size=13),
            error_x={side: [None, None, None, arm] for side, arm in arms.items()} | {"width": 0},
            cliponaxis=False,
            hoverinfo="skip",
        )
    figure.add_vline(comparison.full_pool_test_score, line=TEST.line(width=1), layer="below")
    figure.update_xaxes(
        tickformat=".2~%" * metric.is_share, autorange=metric.greater_is_better or "reversed"
    )
    figure.update_yaxes(tickvals=[0, 1, 2, 3], ticktext=names, range=[3.8, -0.5], showgrid=False)
    return figure.update_layout(margin_r=40)
