"""Bytes against the metric for every strategy, and a tree before and after trimming."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from numpy.typing import NDArray
from plotly.subplots import make_subplots

from ensprune._words import in_bytes
from ensprune.figures.theme import BAD, DROPPED, GOOD, KEPT, OPTIMUM, WHOLE_POOL, series, style
from ensprune.shrinking.boosters import Top
from ensprune.shrinking.frontier import Frontier, Point
from ensprune.shrinking.strategies import STRATEGIES

MOST_NODES = 3_000  # of a whole tree; the levels below are not drawn

_LOOKS = {"members": series(7), "trim": KEPT, "student": series(2), "retrain": series(5)}
_OVER_BUDGET = {"text": "Over budget", "textposition": "bottom right"}
_ROWS = ("selection", "test")


def frontier_figure(
    frontier: Frontier,
    table: pd.DataFrame,
    budget: int,
    chosen: Point,
    n_test: int,
    best_tree: tuple[float, float] | None = None,
) -> go.Figure:
    """`table` is the frontier's, with a `test_score`. A point's data is its strategy and bytes.

    `best_tree` has the selection and test scores of the best single tree.
    """
    metric, small, whole = frontier.metric, table.iloc[:-1], table.iloc[-1]
    titles = f"{len(frontier.target.y):,} selection rows", f"{n_test:,} test rows"
    figure = make_subplots(1, 2, shared_yaxes=True, horizontal_spacing=0.03)
    picked = table[(table.strategy == chosen.strategy) & (table.n_bytes == chosen.n_bytes)]
    ends = [table.n_bytes.min(), whole.n_bytes]
    for column, (rows, title) in enumerate(zip(_ROWS, titles, strict=True), start=1):
        score = f"{rows}_score"
        place: dict[str, Any] = {"row": 1, "col": column, "showlegend": column == 1}
        for name, own in small.groupby("strategy", sort=False):
            figure.add_scatter(
                x=own.n_bytes.tolist(),
                y=own[score].tolist(),
                customdata=[[name, size] for size in own.n_bytes.tolist()],
                text=own.n_bytes.map(in_bytes) + ": " + own[score].map(metric.format),
                name=STRATEGIES[name],
                legendgroup=name,
                mode="lines+markers",
                line=_LOOKS[name].line(width=3 if name == "trim" else 1.5),
                marker=_LOOKS[name].marker(size=7),
                unselected={"marker": {"opacity": 1}},
                hovertemplate="%{text}",
                **place,
            )
        figure.add_scatter(
            x=ends,
            y=[whole[score]] * 2,
            name="The forest",
            legendgroup="forest",
            mode="lines+markers",
            line=WHOLE_POOL.line(width=1.5),
            marker=WHOLE_POOL.marker(size=[0, 10], opacity=1),
            hovertemplate=f"{in_bytes(whole.n_bytes)}: {metric.format(whole[score])}",
            **place,
        )
        if best_tree:
            figure.add_scatter(
                x=ends,
                y=[best_tree[column - 1]] * 2,
                name="Best single tree",
                legendgroup="tree",
                mode="lines",
                line=DROPPED.line(width=1.5),
                hovertemplate=metric.format(best_tree[column - 1]),
                **place,
            )
        figure.add_scatter(
            x=picked.n_bytes.tolist(),
            y=picked[score].tolist(),
            name="Chosen",
            legendgroup="chosen",
            mode="markers",
            marker=OPTIMUM.marker(size=19, symbol="circle-open", line={"width": 3}),
            hoverinfo="skip",
            **place,
        )
        shade = {"fillcolor": DROPPED.fill(), "line_width": 0, "label": _OVER_BUDGET}
        figure.add_vrect(budget, 1.3 * ends[1], 1, column, **shade)
        figure.update_xaxes(title_text=f"Size, scored on<br>{title}", row=1, col=column)
    ticks = [10**power for power in range(3, 11)]
    figure.update_xaxes(
        type="log",
        range=np.log10([ends[0] / 1.3, 1.3 * ends[1]]).tolist(),
        tickvals=ticks,
        ticktext=list(map(in_bytes, ticks)),
    )
    figure.update_yaxes(tickformat=".2~%" if metric.is_share else None)
    figure.update_yaxes(title_text=metric.heading, col=1)
    return style(figure, height=350)


def whole_tree_figure(tree: Any, top: Top) -> go.Figure:
    """A forest's `tree_`, with the splits that trimming keeps."""
    left, right = tree.children_left, tree.children_right
    x, depth = _places(left, right), tree.compute_node_depths() - 1
    deepest = np.sort(depth)[: MOST_NODES + 1][-1]
    dropped = np.setdiff1d(np.flatnonzero((left > 0) & (depth < deepest)), top.splits)
    figure = _tree_frame(deepest)
    for name, splits, line in (
        ("Cut away", dropped, DROPPED.line(width=1, dash="solid")),
        ("Kept", top.splits, KEPT.line(width=3)),
    ):
        _add_branches(figure, x, depth, left, right, splits, name=name, line=line)
    return figure


def trimmed_tree_figure(top: Top) -> go.Figure:
    """The kept splits alone. A leaf's size shows how far it moves the score."""
    nodes = top.nodes
    leaves, values, depth = nodes["is_leaf"] == 1, nodes["value"], nodes["depth"]
    left, right = (np.where(leaves, -1, nodes[side].astype(int)) for side in ("left", "right"))
    x, figure = _places(left, right), _tree_frame(depth.max())
    splits = np.flatnonzero(~leaves)
    _add_branches(figure, x, depth, left, right, splits, name="Kept", line=KEPT.line(width=2))
    sizes = 7 + 15 * np.abs(values) / (np.abs(values).max() or 1)
    for name, look, side in (("Raises", GOOD, values >= 0), ("Lowers", BAD, values < 0)):
        own = leaves & side
        figure.add_scatter(
            x=x[own],
            y=depth[own],
            customdata=values[own],
            name=f"{name} the score",
            mode="markers",
            marker=look.marker(size=sizes[own], opacity=1),
            hovertemplate="%{customdata:+.3g}<extra></extra>",
        )
    return figure


def _places(left: NDArray[Any], right: NDArray[Any]) -> NDArray[np.float64]:
    """Leaves evenly from left to right, and each split midway between its children."""
    x, waiting, n_leaves = np.zeros(len(left)), [0], 0
    while waiting:
        if left[node := waiting.pop()] > 0:
            waiting += [right[node], left[node]]
        else:
            x[node], n_leaves = n_leaves, n_leaves + 1
    for node in np.flatnonzero(left > 0)[::-1]:
        x[node] = (x[left[node]] + x[right[node]]) / 2
    return x


def _add_branches(
    figure: go.Figure, x: Any, depth: Any, left: Any, right: Any, splits: Any, **look: Any
) -> None:
    paths, gaps = (
        np.column_stack([left[splits], splits, right[splits]]),
        np.full(len(splits), np.nan),
    )
    x, y = (np.column_stack([places[paths], gaps]).ravel() for places in (x, depth))
    figure.add_scatter(x=x, y=y, mode="lines", hoverinfo="skip", showlegend=True, **look)


def _tree_frame(deepest: int) -> go.Figure:
    figure = style(go.Figure(), height=300).update_xaxes(visible=False)
    return figure.update_yaxes(
        title_text="Depth", range=[deepest + 0.5, -0.5], showgrid=False, dtick=1 + int(deepest) // 8
    )
