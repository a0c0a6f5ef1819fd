"""A run's report as one HTML page: the verdict, its pictures, and then the evidence."""

from functools import singledispatch
from typing import NamedTuple

import plotly.graph_objects as go
from plotly.offline import get_plotlyjs

from ensprune._version import __version__
from ensprune.figures.overview import baselines_figure
from ensprune.figures.shrinking import frontier_figure
from ensprune.report.templating import figure_html, render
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
    return [Picture(baselines_figure(report.comparison), caption)]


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
