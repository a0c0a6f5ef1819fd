"""A panel's members by name, and what each price buys."""

import plotly.graph_objects as go

from ensprune._words import counted
from ensprune.figures.theme import DROPPED, KEPT, WHOLE_POOL, name_columns, new_figure, plain
from ensprune.runs.panels.diagnosis_report import Diagnosis
from ensprune.runs.panels.prices import Prices

MOST_MEMBERS_DRAWN = 30


def standings_figure(found: Diagnosis) -> go.Figure:
    """The best members alone, against the pool and its pruned part. Better is always right."""
    metric, payoff, members = found.metric, found.payoff, found.members[:MOST_MEMBERS_DRAWN]
    figure = new_figure(f"{metric.heading} (better →)", "", height=130 + 19 * len(members))
    prunes = payoff and payoff.prunes and not found.one_is_enough
    kept = payoff.result.member_names if payoff and prunes else ()
    is_kept = members["name"].isin([found.best_member] if found.one_is_enough else kept)
    for name, look, part in (
        ("A member to keep", KEPT, members[is_kept]),
        ("Another member" if is_kept.any() else "A member", DROPPED, members[~is_kept]),
    ):
        figure.add_scatter(
            name=name,
            x=part["score"],
            y=part["name"].map(plain),
            text=part["score"].map(metric.format),
            mode="markers",
            marker=look.marker(size=11),
            hovertemplate="%{y}: %{text}<extra></extra>",
        )
    names = members["name"].map(plain).tolist()
    levels = [(f"All {len(found.members):,}", WHOLE_POOL, payoff.pruned.baseline)] if payoff else []
    levels += [(f"The {len(kept):,} kept", KEPT, payoff.pruned.score)] if payoff and prunes else []
    for name, look, score in levels:
        label = f"{name} together: {metric.format(score)}"
        ends = {"x": [score] * 2, "y": [names[0], names[-1]]}
        figure.add_scatter(name=label, **ends, mode="lines", line=look.line(), hoverinfo="skip")
    name_columns(figure, name="kind", y="member", x=metric.name)
    figure.update_xaxes(
        tickformat=".2~%" * metric.is_share, autorange=metric.greater_is_better or "reversed"
    )
    return figure.update_yaxes(
        type="category", categoryarray=names, dtick=1, range=[len(names) - 0.5, -0.5]
    )


def with_names(figure: go.Figure) -> go.Figure:
    """A picture that has a line for each member, grown until their whole names fit."""
    names = figure.layout.yaxis.categoryarray
    if len(names) > MOST_MEMBERS_DRAWN:
        return figure
    axis = {"showticklabels": True, "tickvals": names, "ticktext": names}
    low, high = figure.layout.yaxis.domain or (0, 1)
    height = max(figure.layout.height, 130 + 17 * len(names) / (high - low))
    return figure.update_layout(yaxis=axis, height=height)


def prices_figure(prices: Prices) -> go.Figure:
    """The held-out score of the kept members and of the best single one. Better is always up."""
    metric, offers = prices.metric, prices.offers
    figure = new_figure("Cost, at most", f"Held-out {metric.title}")
    together = [(offer.test_score, counted(len(offer.member_names), "member")) for offer in offers]
    alone = [(offer.best_member_test_score, offer.best_member) for offer in offers]
    for name, look, points in (("Kept members", KEPT, together), ("Best single", DROPPED, alone)):
        figure.add_scatter(
            name=name,
            x=[offer.price for offer in offers],
            y=[score for score, _ in points],
            text=[plain(f"{metric.format(score)}: {who}") for score, who in points],
            mode="lines+markers",
            line=look.line(shape="hv"),
            marker=look.marker(size=11),
            hovertemplate="%{text}<extra></extra>",
        )
    name_columns(figure, name="kind", x="cost", y=metric.name)
    ticks = [offer.price for offer in offers]
    figure.update_xaxes(type="log" if ticks[0] else "linear", tickvals=ticks)
    return figure.update_yaxes(
        tickformat=".2~%" * metric.is_share, autorange=metric.greater_is_better or "reversed"
    )
