"""SBAFDEP's first stage: the ranking by double fault."""

import numpy as np
import plotly.graph_objects as go

from ensprune.diversity import mean_with_others, rank_members
from ensprune.figures.theme import DROPPED, KEPT, name_columns, new_figure, plain
from ensprune.scoring.votes import Votes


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
    name_columns(
        figure, x="rank", text="member", y="double_fault", customdata="accuracy", name="fate"
    )
    if keep < len(order):
        figure.add_vline(keep + 0.5, line=KEPT.line(dash="dot", width=1.5))
    figure.update_xaxes(range=[0, len(order) + 1], dtick=1 if len(order) < 12 else None)
    return figure.update_yaxes(tickformat=".2~%", nticks=4, rangemode="nonnegative")
