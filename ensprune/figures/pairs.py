"""A pool seen two members at a time."""

from collections.abc import Mapping, Sequence

import numpy as np
import plotly.graph_objects as go
from numpy.typing import ArrayLike

from ensprune.diversity import PAIRWISE, pairwise
from ensprune.diversity.maps import cluster_order, kappa_error, least_kappa
from ensprune.diversity.pair_sets import SET_NAMES, PairSets
from ensprune.figures.member_axis import member_axis
from ensprune.figures.theme import (
    DROPPED,
    KEPT,
    OPTIMUM,
    SELECTION,
    WHOLE_POOL,
    name_columns,
    new_figure,
    plain,
    series,
)
from ensprune.scoring.votes import Votes, check_votes

MAX_PAIRS_DRAWN = 5_000  # a pool of 100 has fewer; many more would stall the browser


def pairwise_figure(votes: Votes, measure: str = "q") -> go.Figure:
    """A measure for every two members, clustered. Stronger colour means more alike.

    Args:
        votes: The votes of two members or more.
        measure: One of `ensprune.diversity.PAIRWISE`.

    Returns:
        A Plotly figure.
    """
    _check_has_pairs(votes)
    return likeness_figure(pairwise(votes, measure), votes.member_names, measure)


def likeness_figure(matrix: np.ndarray, names: Sequence[str], measure: str) -> go.Figure:
    """The same picture of a matrix that is at hand."""
    order = cluster_order(matrix, measure)
    shown = matrix[np.ix_(order, order)].astype(np.float32)
    pairs = shown[np.triu_indices(len(shown), 1)]  # a member with itself would use up the scale
    labels = [plain(names[member]) for member in order]
    title = PAIRWISE[measure].title
    figure = new_figure("Members, the alike side by side", "", height=430)
    figure.add_heatmap(
        name=title,
        x=labels,
        y=labels,
        z=shown,
        zmin=pairs.min(),
        zmax=pairs.max(),
        colorscale=[[0, SELECTION.fill(0.04)], [1, SELECTION.fill(1)]],
        reversescale=PAIRWISE[measure].higher_is_diverse,
        colorbar={"thickness": 12, "title": {"text": title, "side": "right"}},
        hovertemplate=f"%{{y}} and %{{x}}<br>{title} %{{z:.3f}}<extra></extra>",
    )
    name_columns(figure, y="member", x="other_member", z=measure)
    axis = member_axis([names[member] for member in order])
    return figure.update_xaxes(axis).update_yaxes(axis, autorange="reversed")


def kappa_error_figure(votes: Votes, members: ArrayLike | None = None) -> go.Figure:
    """Every pair of the pool, those of `members` on top, and the bound that none can cross.

    Of more than 5,000 pairs, a fixed random 5,000 are drawn.

    Args:
        votes: The votes of two members or more.
        members: The indices of a subset to pick out.

    Returns:
        A Plotly figure.
    """
    _check_has_pairs(votes)
    everyone, names = kappa_error(votes), votes.member_names
    figure = new_figure("Kappa (left is more diverse)", "Mean error of the pair", height=400)
    faint = DROPPED.marker(size=5, opacity=0.45)
    few = len(everyone.kappa) < 200
    groups = [("Pairs of the pool", everyone, DROPPED.marker(size=9) if few else faint)]
    if members is not None:
        diamond = KEPT.marker(symbol="diamond", size=10 if few else 8)
        groups.append(("Pairs kept", kappa_error(votes, members), diamond))
    for name, pairs, marker in groups:
        count = len(pairs.kappa)
        drawn = np.sort(np.random.default_rng(0).permutation(count)[:MAX_PAIRS_DRAWN])
        first, second, kappa, error = (values[drawn] for values in pairs)
        figure.add_scatter(
            name=name,
            x=kappa,
            y=error,
            mode="markers",
            marker=marker,
            text=[plain(f"{names[i]} and {names[j]}") for i, j in zip(first, second, strict=True)],
            hovertemplate="%{text}<br>kappa %{x:.3f}, error %{y:.1%}<extra></extra>",
        )
    errors = np.linspace(
        max(everyone.error.min() - 0.02, 0), min(everyone.error.max() + 0.02, 1), 50
    )
    figure.add_scatter(
        name="Bound", x=least_kappa(errors), y=errors, mode="lines", line=OPTIMUM.line()
    )
    name_columns(figure, name="kind", text="pair", x="kappa", y="mean_error")
    return figure.update_yaxes(tickformat=".2~%")


def diverse_pairs_figure(diverse: np.ndarray, others: np.ndarray) -> go.Figure:
    """The Q statistics of the pairs that ADP grows by, and of those that it leaves."""
    edges = np.histogram_bin_edges(np.concatenate([diverse, others]), bins=20)
    figure = new_figure("Q statistic (left is more diverse)", "Pairs", height=240)
    for name, values, look in (("Diverse", diverse, KEPT), ("Dropped", others, DROPPED)):
        counts = np.histogram(values, edges)[0]
        figure.add_bar(name=name, x=(edges[1:] + edges[:-1]) / 2, y=counts, marker=look.bar())
    name_columns(figure, name="kind", x="q_bin_centre", y="pairs")
    return figure.update_layout(barmode="stack", bargap=0.08, legend_traceorder="normal")


def pair_sets_figure(draws: Mapping[int, Sequence[PairSets]]) -> go.Figure:
    """Each set's share of the diverse pairs in pools of several sizes, and its share of all."""
    figure = new_figure("", "Share of the diverse pairs", height=400)
    chance_x: list[float | None] = []
    chance_y: list[float | None] = []
    width = 0.75 / len(draws)
    for index, (size, pools) in enumerate(draws.items()):
        centres = np.arange(3) + (index - (len(draws) - 1) / 2) * width
        spread = (np.arange(len(pools)) - (len(pools) - 1) / 2) / len(pools) * 0.7 * width
        figure.add_scatter(
            name=f"{size} members",
            x=np.add.outer(spread, centres).ravel(),
            y=np.concatenate([pool.shares for pool in pools]),
            mode="markers",
            marker=series(index * 3).marker(size=7 if len(pools) > 1 else 12, opacity=0.8),
            hovertemplate="%{y:.1%}",
        )
        for centre, share in zip(centres, pools[0].chance_shares, strict=True):
            chance_x += [centre - width / 2, centre + width / 2, None]
            chance_y += [share, share, None]
    line = WHOLE_POOL.line(dash="solid", width=3)
    figure.add_scatter(name="Share of all pairs", x=chance_x, y=chance_y, mode="lines", line=line)
    meanings = ("both from the<br>better half", "both from the<br>worse half", "one from<br>each")
    ticks = [f"<b>{name}</b><br>{text}" for name, text in zip(SET_NAMES, meanings, strict=True)]
    figure.update_xaxes(tickvals=[0, 1, 2], ticktext=ticks, tickangle=0, range=[-0.5, 2.5])
    return figure.update_yaxes(tickformat=".2~%", rangemode="tozero")


def _check_has_pairs(votes: Votes) -> None:
    check_votes(votes)
    if votes.n_members < 2:
        raise ValueError("A pool of one has no pairs to draw. Give votes of two members or more.")
