"""Good and bad diversity as an ensemble changes."""

from collections.abc import Sequence

import plotly.graph_objects as go
from numpy.typing import ArrayLike

from ensprune.diversity import GoodBad, good_bad
from ensprune.evaluation.stages import in_points
from ensprune.figures.theme import BAD, DROPPED, GOOD, KEPT, WHOLE_POOL, Look, new_figure
from ensprune.scoring.votes import Votes


def good_bad_figure(
    votes: Votes, members: ArrayLike | None = None, weights: ArrayLike | None = None
) -> go.Figure:
    """A vote's error E: its members' mean error ē, less good diversity G, plus bad diversity B.

    Args:
        votes: The pool's votes.
        members: The subset's indices; by default the whole pool.
        weights: Their vote weights; by default one each.

    Returns:
        A Plotly figure.
    """
    return identity_figure(good_bad(votes, members, weights), KEPT)


def terms_figure(
    stages: Sequence[int], terms: Sequence[GoodBad], x_title: str, look: Look, shown: int
) -> go.Figure:
    """The identity's four terms at each stage, evenly spaced, with stage `shown` shaded.

    The vote's error is drawn in `look`. Each point's `customdata` is its stage, as text.
    """
    labels = [str(stage) for stage in stages]
    figure = new_figure(x_title, "Share", height=340)
    for name, term, style in (
        ("Members' error ē", "mean_error", WHOLE_POOL),
        ("Vote's error E", "error", look),
        ("Good G", "good", GOOD),
        ("Bad B", "bad", BAD),
    ):
        figure.add_scatter(
            name=name,
            x=labels,
            y=[getattr(stage, term) for stage in terms],
            customdata=labels,
            mode="lines+markers",
            line=style.line(),
            marker=style.marker(size=11),
            hovertext=[f"{getattr(in_points(stage), term):.1f}%" for stage in terms],
            hovertemplate="%{hovertext}",
        )
    place = list(stages).index(shown)
    figure.add_vrect(
        place - 0.3, place + 0.3, fillcolor=DROPPED.fill(0.2), line_width=0, layer="below"
    )
    figure.update_xaxes(type="category", range=[-0.5, len(labels) - 0.5])
    return figure.update_yaxes(tickformat=".2~%", rangemode="tozero")


def identity_figure(terms: GoodBad, look: Look) -> go.Figure:
    """From the members' mean error, down by G and up by B, to the vote's error."""
    trough, points = terms.mean_error - terms.good, in_points(terms)
    figure = new_figure("", "Error", height=220)
    for name, term, base, style in (
        ("ē", "mean_error", 0, WHOLE_POOL),
        ("− G", "good", trough, GOOD),
        ("+ B", "bad", trough, BAD),
        ("= E", "error", 0, look),
    ):
        figure.add_bar(
            name=name,
            x=[name],
            y=[getattr(terms, term)],
            base=[base],
            marker=style.bar(),
            text=[f"{getattr(points, term):.1f}%"],
            textposition="outside",
            textfont={"size": 14},
            hoverinfo="skip",
        )
    top = max(terms.mean_error, terms.error, 0.01)
    figure.update_yaxes(tickformat=".2~%", range=[0, 1.2 * top])
    return figure.update_xaxes(tickfont={"size": 17}).update_layout(
        showlegend=False, barmode="overlay"
    )
