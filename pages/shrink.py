"""How small a forest can be made, and by which means."""

from typing import Any

import streamlit as st

from ensprune._words import in_bytes
from ensprune.dashboard import shell, sidebar
from ensprune.dashboard.runtime import url
from ensprune.dashboard.runtime.work import long_work, per_trial
from ensprune.dashboard.views.shrink_view import pick_format, show_downloads, show_report, show_tree
from ensprune.dashboard.widgets.charts import chart
from ensprune.dashboard.widgets.metric import judged
from ensprune.dashboard.widgets.text import escape, say
from ensprune.figures.shrinking import frontier_figure
from ensprune.runs.trial import Trial
from ensprune.shrinking.choice import Shrunk
from ensprune.shrinking.judging import report_on
from ensprune.shrinking.report import ShrinkReport
from ensprune.shrinking.strategies import STRATEGIES
from ensprune.shrinking.task import explore

USUAL_RATIO = 100

explored = long_work("Shrinking the forest")(explore)


@per_trial
def report_for(trial: Trial, seed: int, suffix: str, budget: int, strategy: str) -> ShrinkReport:
    frontier, _ = explored(trial, seed, suffix)
    chosen = frontier.choose(budget, strategy)
    return report_on(Shrunk(frontier, chosen, budget), trial.rows.take(trial.split.test))


def pick(point: list[Any]) -> None:
    """Move the budget to the first that admits the point that was clicked."""
    strategy, n_bytes = point
    go_to = next(ratio for ratio, budget in budgets.items() if budget >= n_bytes)
    url.go(times=go_to, strategy=strategy)


shell.require_shell()
say(
    "Most of a forest's bytes lie deep in its trees. Drag the budget to compare **whole members**, "
    "**trim and refit**, a **student** and a small model **trained afresh**.",
    {
        "whole members": "A few of the forest's trees, unchanged.",
        "trim and refit": "Only the tops of some trees, with all their leaves fitted together.",
        "student": "A small boosted model that learns the forest's answers on synthetic rows.",
        "trained afresh": "A small boosted model that learns from the training rows alone.",
    },
)
with st.sidebar:
    n_trees = url.number("Trees in the forest", 10, sidebar.MAX_POOL_SIZE, 200, key="trees")
    suffix = pick_format()
settings = sidebar.current_settings()._replace(pool="forest", pool_size=n_trees, dials=())
trial, seed = sidebar.trial_for(settings), settings.seed
if trial.pool is None:
    st.info("A table of predictions holds no forest. Upload rows to train on, or pick a dataset.")
    st.stop()
trial = judged(trial)
frontier, table = explored(trial, seed, suffix)
# The address names a budget by how many times smaller it is, which suits any forest.
budgets = {str(round(frontier.whole.n_bytes / budget)): budget for budget in frontier.budgets}

with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
    sizes = {ratio: in_bytes(budget) for ratio, budget in budgets.items()}
    usual = min(budgets, key=lambda ratio: abs(int(ratio) - USUAL_RATIO))
    slider: Any = st.select_slider if len(budgets) > 1 else st.selectbox
    budget = budgets[url.choice("Budget", sizes, key="times", default=usual, widget=slider)]
    rivals = frontier.contenders(budget)
    names = {"auto": "Automatic"} | {
        name: STRATEGIES[name] for name in STRATEGIES if name in rivals
    }
    strategy = url.choice("Strategy", names, key="strategy", width=220)
    chosen = frontier.choose(budget, strategy)
    report = report_for(trial, seed, suffix, budget, strategy)
    show_downloads(report, suffix)

chart(
    frontier_figure(frontier, table, budget, chosen, len(trial.split.test)),
    key="frontier",
    caption=escape(f"{STRATEGIES[chosen.strategy]}. {report.sentence}"),
    on_click=pick,
    table=lambda: table,
)
show_report(report, trial.dataset, suffix)
if trimmed := rivals.get("trim"):
    show_tree(frontier, trimmed)
