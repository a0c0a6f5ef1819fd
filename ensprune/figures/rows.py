"""A vote seen row by row."""

import numpy as np
import plotly.graph_objects as go
from numpy.typing import ArrayLike

from ensprune.diversity.rows import rows_by_support
from ensprune.figures.member_axis import member_axis
from ensprune.figures.theme import BAD, GOOD, name_columns, new_figure, plain
from ensprune.pruners.base import by_accuracy
from ensprune.scoring.votes import Votes, check_votes

MAX_ROWS_DRAWN = 400

_MOST_LABELLED_BARS = 11
_MOST_COUNTABLE = 80  # cells along a side. With more, lines between them would hide them.


def error_grid_figure(votes: Votes) -> go.Figure:
    """Who is wrong where, with the hardest rows first, under a strip for the whole pool's vote.

    Of more than 400 rows, 400 are drawn, evenly spaced from the hardest to the easiest.

    Args:
        votes: The pool's votes.

    Returns:
        A Plotly figure.
    """
    check_votes(votes)
    by_difficulty = np.argsort(votes.correct.sum(axis=1), kind="stable")
    places = np.linspace(0, votes.n_rows - 1, min(votes.n_rows, MAX_ROWS_DRAWN)).round()
    rows, members = by_difficulty[places.astype(int)], by_accuracy(votes)
    wrong = ~votes.correct[np.ix_(rows, members)].T
    names = [votes.member_names[member] for member in members]

    gap = 1 if max(wrong.shape) <= _MOST_COUNTABLE else 0
    figure = new_figure("Rows, hardest first", "Members, best on top", height=430)
    figure.add_heatmap(
        name="Wrong",
        x=np.arange(len(rows)),
        y=[plain(name) for name in names],
        z=wrong.astype(np.int8),
        zmin=0,
        zmax=1,
        colorscale=[[0, BAD.fill(0)], [1, BAD.fill(1)]],
        xgap=gap,
        ygap=gap,
        showscale=False,
        hovertemplate="%{y}<extra></extra>",
    )
    vote_is_right = (votes.vote() == votes.truth)[rows]
    for name, where, look in (
        ("Vote wrong", ~vote_is_right, BAD),
        ("Vote right", vote_is_right, GOOD),
    ):
        figure.add_scatter(
            name=name,
            x=np.flatnonzero(where),
            y=wrong.mean(axis=0)[where],
            yaxis="y2",
            mode="markers",
            marker=look.marker(size=8),
            hovertemplate="%{y:.0%} of the members are wrong",
        )
    strip = {"domain": [0.75, 1], "range": [-0.1, 1.1], "tickvals": [0, 0.5, 1]}
    return figure.update_layout(
        xaxis={"showticklabels": False, "ticks": "", "range": [-1, len(rows)]},
        yaxis={**member_axis(names), "domain": [0, 0.72], "autorange": "reversed"},
        yaxis2={**strip, "tickformat": ".2~%", "title": {"text": "Wrong"}, "zeroline": False},
    )


def support_figure(
    votes: Votes, members: ArrayLike | None = None, weights: ArrayLike | None = None
) -> go.Figure:
    """The arithmetic of a subset's score: its rows, by the votes that the true class got.

    Args:
        votes: The pool's votes.
        members: The subset's indices; by default the whole pool.
        weights: Their vote weights; by default one each.

    Returns:
        A Plotly figure.
    """
    check_votes(votes)
    rows = rows_by_support(votes, members, weights)
    figure = new_figure("Votes for the true class", "Rows", height=250)
    for outcome, look in (("right", GOOD), ("wrong", BAD)):
        figure.add_bar(
            name=f"Vote {outcome}",
            x=rows.index,
            y=rows[outcome],
            marker=look.bar(),
            hovertemplate="%{y} rows with %{x}",
        )
    if np.ptp(rows.index) <= _MOST_LABELLED_BARS:
        labels = [
            {"x": support, "y": total, "text": str(total), "showarrow": False, "yshift": 9}
            for support, total in rows.sum(axis=1).items()
        ]
        figure.update_layout(annotations=labels, xaxis_dtick=1)
    name_columns(figure, x="votes_for_true_class", name="outcome", y="rows")
    return figure.update_layout(barmode="stack", legend_traceorder="normal")
