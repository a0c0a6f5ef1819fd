"""A run's report as one HTML page: the verdict, its pictures, and then the evidence."""

from functools import singledispatch
from typing import NamedTuple

import plotly.graph_objects as go
from plotly.offline import get_plotlyjs

from ensprune._version import __version__
from ensprune.figures.good_bad import good_bad_figure
from ensprune.figures.overview import baselines_figure
from ensprune.figures.pairs import likeness_figure
from ensprune.figures.panels import MOST_MEMBERS_DRAWN, prices_figure, standings_figure, with_names
from ensprune.figures.rows import error_grid_figure
from ensprune.figures.shrinking import frontier_figure
from ensprune.report.templating import figure_html, render
from ensprune.runs.panels.diagnosis_report import Diagnosis
from ensprune.runs.pruning_report import PruningReport
from ensprune.runs.report import Report
from ensprune.shrinking.report import ShrinkReport


class Picture(NamedTuple):
    figure: go.Figure
    caption: str


@singledispatch
def pictures(report: Report) -> list[Picture]:
    """Each kind of report registers its own. The first stands under the verdict."""
    raise NotImplementedError(type(report).__name__)


@pictures.register
def _of_pruning(report: PruningReport) -> list[Picture]:
    caption = (
        "Scores on the rows that chose the members flatter them. The dashed line is the whole "
        "pool's test score, and the bars span the random subsets."
    )
    drawn = [Picture(baselines_figure(report.comparison), caption)]
    if report.prices:
        caption = "What each price buys, on rows that did not choose the members."
        drawn.append(Picture(prices_figure(report.prices), caption))
    return drawn


@pictures.register
def _of_diagnosis(report: Diagnosis) -> list[Picture]:
    table, is_cut = report.table, len(report.members) > MOST_MEMBERS_DRAWN
    who = f"The best {MOST_MEMBERS_DRAWN} members" if is_cut else "The members"
    alike = likeness_figure(report.correlations, table.member_names, "correlation")
    drawn = [
        Picture(standings_figure(report), f"{who}, each alone. Lines are scores on held-out rows."),
        Picture(with_names(alike), "Members whose errors go together add little to each other."),
    ]
    if report.diversity:
        grid = "Red marks a member that is wrong or abstains. Above is the equal vote of them all."
        terms = "The members' mean error ē, less good diversity G, plus bad B, is the vote's, E."
        drawn.append(Picture(with_names(error_grid_figure(table.votes)), grid))
        drawn.append(Picture(good_bad_figure(table.votes), terms))
    return drawn


@pictures.register
def _of_shrinking(report: ShrinkReport) -> list[Picture]:
    frontier, chosen, budget, _ = report.shrunk
    alone = report.comparison.scores["best_member_"]
    figure = frontier_figure(frontier, report.frontier, budget, chosen, report.test_rows, alone)
    return [Picture(figure, "Each strategy's models by size. The test rows chose nothing.")]


def report_page(report: Report) -> str:
    drawn = [
        (figure_html(figure, f"picture-{number}"), caption)
        for number, (figure, caption) in enumerate(pictures(report))
    ]
    page = {"report": report, "pictures": drawn, "version": __version__}
    return render("page.html", plotly=get_plotlyjs(), **page)
