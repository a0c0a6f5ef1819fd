"""What Overview shows under its first screen: the members kept, and the data."""

from collections.abc import Generator

import numpy as np
import pandas as pd
import streamlit as st

from ensprune.dashboard.runtime.methods import Choice, Method
from ensprune.dashboard.runtime.work import long_work, per_trial
from ensprune.dashboard.sidebar import current_settings, current_upload
from ensprune.dashboard.widgets.charts import chart
from ensprune.dashboard.widgets.comparison_panel import show_comparison, show_judged
from ensprune.dashboard.widgets.downloads import show_downloads, show_report_downloads
from ensprune.dashboard.widgets.remarks import show_nothing_to_find
from ensprune.dashboard.widgets.subset_panel import name_members
from ensprune.dashboard.widgets.text import bullets, escape, say, show_scores
from ensprune.datasets import dataset_info
from ensprune.figures.overview import members_figure, rows_figure
from ensprune.runs.comparison import Comparison
from ensprune.runs.kept import stop_remark
from ensprune.runs.pruning_report import PruningReport
from ensprune.runs.task import PruningRun, PruningTask
from ensprune.runs.trial import Trial
from ensprune.scoring.metrics import Metric
from ensprune.scoring.objective import Objective


def how_it_chose(choice: Choice) -> str:
    result = choice.result
    cost = f" That took {result.n_evaluations:,} **evaluations**." * (result.n_evaluations > 1)
    stop = stop_remark(result)
    return f"{escape(choice.pruner.label)} chose {result.size:,} from {choice.scope}.{cost}{stop}"


@per_trial
def scores_alone(trial: Trial) -> np.ndarray:
    """Each member's score on the selection rows, and on the test rows."""
    parts = trial.selection, trial.test
    return np.array([Objective.of(part, trial.metric).member_scores() for part in parts])


def show_members(trial: Trial, kept: np.ndarray, metric: Metric) -> None:
    alone = scores_alone(trial)
    scale, unit, style = (100, "%", "%.1f") if metric.is_share else (1, metric.title, "%.3f")
    scores = {f"Selection {unit}": scale * alone[0], f"Test {unit}": scale * alone[1]}
    names, is_kept = trial.selection.member_names, np.isin(range(len(alone[0])), kept)
    table = pd.DataFrame({"Member": names, **scores, "Kept": is_kept})
    order = np.argsort(-alone[0] if metric.greater_is_better else alone[0], kind="stable")
    formats = dict.fromkeys(scores, st.column_config.NumberColumn(format=style))
    st.dataframe(table.iloc[order], hide_index=True, column_config=formats)


@long_work("Blending in folds")
def _folded(trial: Trial, method: Method, seed: int) -> Generator[None, None, PruningRun]:
    pruner = method.pruner(trial, seed, budgeted=False)
    return PruningTask(trial.rows, None, pruner, trial.metric or "accuracy", seed).steps()


def show_blend(trial: Trial, method: Method) -> PruningReport:
    """Predictions are blended on all their rows and judged by folds, as by the command."""
    report = _folded(trial, method, current_settings().seed).report
    st.header("The members kept", anchor="members")
    words, weights = st.columns(2, gap="medium")
    with words:
        show_judged(report.comparison, report.pruner.label)
    with weights:
        show_scores([*map(escape, row)] for row in report.steadiness())
        st.caption("The weights are fitted on every row. Each fold is scored without its own rows.")
    show_report_downloads(report)
    return report


def show_details(trial: Trial, choice: Choice) -> Comparison:
    pruner, result, alone = choice.pruner, choice.result, scores_alone(trial)
    st.header("The members kept", anchor="members")
    words, picture = st.columns(2, gap="medium")
    with words:
        comparison = show_comparison(trial, result.members, result.weights, name=pruner.label)
        say(how_it_chose(choice))
        st.caption(f"Kept: {name_members(trial.selection, result.members, result.weights)}.")
    low, high = map(comparison.metric.format, (alone[1].min(), alone[1].max()))
    with picture:
        chart(
            members_figure(trial, result.members, comparison, alone),
            key="accuracies",
            caption=f"Small marks are single members, which score {low} to {high} on the test "
            "rows. A pruner can push its ensemble to the right; only a move upward is a gain.",
        )
    if trial.metric is None:
        show_nothing_to_find(trial.selection)
    with st.expander("Every member by name, the best first"):
        show_members(trial, result.members, comparison.metric)
    show_downloads(trial, pruner, result)
    return comparison


def show_data(trial: Trial) -> None:
    data, split = trial.dataset, trial.split
    info = None if current_upload() else dataset_info(data.name)
    st.header(f"The data: {escape(info.title if info else data.name)}", anchor="data")
    words, picture = st.columns(2, gap="medium")
    with words:
        columns = "members' predictions" if trial.pool is None else "attributes"
        st.markdown(
            f"{escape(data.description)} There are {len(data.y):,} rows, "
            f"{len(data.member_names):,} {columns} and {data.y.nunique():,} classes."
        )
        st.markdown(bullets(note for note in data.notes if note not in data.warnings))
        if info:
            st.caption(escape(f"Credit: {info.credit}"))
            st.expander("Details of this dataset").markdown(escape(f"Licence: {info.licence}"))
    if trial.pool is not None:
        with picture:
            chart(
                rows_figure(trial),
                key="split",
                caption=f"{len(split.train):,} rows train the members, {len(split.selection):,} "
                f"choose among them and {len(split.test):,} judge the choice.",
            )
