"""SBAFDEP's first stage, and the arithmetic of one subset's score."""

import numpy as np
import plotly.graph_objects as go
from numpy.typing import ArrayLike, NDArray

from ensprune.diversity import mean_with_others, rank_members
from ensprune.figures.theme import BAD, DROPPED, GOOD, KEPT, new_figure, plain
from ensprune.votes import Votes


def ranking_figure(votes: Votes, keep: int) -> go.Figure:
    """Every member's mean double fault with the others, least first, and the cut after `keep`."""
    order = rank_members(votes, "double_fault")
    values = mean_with_others(votes, "double_fault")
    ranks = np.arange(1, len(order) + 1)
    figure = new_figure("Members, by rank", "Double fault", height=190)
    for name, look, part in (("Kept", KEPT, np.s_[:keep]), ("Dropped", DROPPED, np.s_[keep:])):
        if len(members := order[part]):
            figure.add_scatter(
                name=name,
                x=ranks[part],
                y=values[members],
                mode="markers",
                marker=look.marker(size=7),
                text=[plain(votes.member_names[member]) for member in members],
                customdata=votes.member_accuracies[members],
                hovertemplate="%{text}: double fault %{y:.1%}, accuracy %{customdata:.1%}",
            )
    if keep < len(order):
        figure.add_vline(keep + 0.5, line=KEPT.line(dash="dot", width=1.5))
    figure.update_xaxes(range=[0, len(order) + 1], dtick=1 if len(order) < 12 else None)
    return figure.update_yaxes(tickformat=".1~%", nticks=4)


def rows_by_support(votes: Votes, members: ArrayLike) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """For 0, 1, 2... right members: on how many such rows the vote is right, and wrong."""
    members = np.asarray(members)
    support = votes.correct[:, members].sum(axis=1)
    right = votes.vote(members) == votes.truth
    length = len(members) + 1
    return np.bincount(support[right], minlength=length), np.bincount(support[~right], None, length)


def support_figure(votes: Votes, members: ArrayLike) -> go.Figure:
    """The rows by how many of these members are right, split by whether their vote is."""
    right, wrong = rows_by_support(votes, members)
    figure = new_figure(f"Members that are right, of {len(right) - 1}", "Rows", height=240)
    for name, look, counts in (("Vote right", GOOD, right), ("Vote wrong", BAD, wrong)):
        figure.add_bar(
            name=name,
            x=np.arange(len(counts)),
            y=counts,
            marker=look.bar(),
            hovertemplate="%{y} rows with %{x} right",
        )
    totals = right + wrong
    for support in np.flatnonzero(totals):
        figure.add_annotation(
            x=support, y=totals[support], text=str(totals[support]), showarrow=False, yshift=9
        )
    figure.update_layout(barmode="stack", legend_traceorder="normal")
    return figure.update_xaxes(dtick=1 if len(right) < 20 else 2)
