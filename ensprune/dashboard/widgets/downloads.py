"""What a visitor leaves with: the report of a result, the model, its members and a script."""

from collections.abc import Generator, Sequence
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from ensprune._io import spreadsheet_csv
from ensprune.dashboard.runtime import url
from ensprune.dashboard.runtime.work import long_work
from ensprune.dashboard.sidebar import current_settings, current_upload
from ensprune.dashboard.widgets.text import bullets, escape, show_scores
from ensprune.datasets import Dataset
from ensprune.ensembles.model_files import import_onnx, model_bytes, reload_model
from ensprune.pruners import get_pruner
from ensprune.pruners.base import Pruner, PruneResult
from ensprune.runs.choosing import Choice
from ensprune.runs.kept import as_shares, members_table
from ensprune.runs.measures import Measures, measure_steps
from ensprune.runs.preparation import predicting_lines
from ensprune.runs.pruning_report import PruningReport
from ensprune.runs.report import Report
from ensprune.runs.rows import SplitKind
from ensprune.runs.script import run_script, trial_script
from ensprune.runs.trial import Trial

LABEL = "Take it with you: the report, the model, the code"
_ABOUT_MODEL = "It needs only scikit-learn. The table was measured on this file, on this server."


def show_downloads(
    trial: Trial, pruner: Pruner, result: PruneResult, *, among: Sequence[int] | None = None
) -> None:
    """Draw two closed expanders: the downloads, made only once it is opened, and the source.

    If the pruner saw only the members `among`, the result's indices count within them.
    """
    _show_result(trial, pruner, result, among)
    _show_source(pruner)


def show_subset_downloads(trial: Trial, members: Sequence[int]) -> None:
    """The downloads of a subset that is no method's answer. Its script lists the members."""
    keep_all = get_pruner("bagging")
    result = keep_all.prune(trial.selection.take(members=members))
    _show_result(trial, keep_all, result, members, has_method=False)


def show_report_downloads(report: PruningReport) -> None:
    """Like `show_downloads`, for what `prune` itself reported."""
    if (expander := _expander()).open:
        with expander:
            _show_files(report, run_script(report.trial, report.pruner, *_seed_and_split()))
    _show_source(report.pruner)


def _show_result(
    trial: Trial,
    pruner: Pruner,
    result: PruneResult,
    among: Sequence[int] | None,
    *,
    has_method: bool = True,
) -> None:
    if not (expander := _expander()).open:
        return
    if among is not None:
        result = PruneResult.of(trial.selection, np.asarray(among)[result.members], result.weights)
    seed, split = _seed_and_split()
    with expander:
        measures = _measures(trial, tuple(result.members), tuple(result.weights))
        notes = tuple(filter(None, [trial.rows.note]))
        report = PruningReport(
            trial, pruner, Choice(trial.scored(result)), seed, None, measures, notes
        )
        _show_files(report, trial_script(trial, pruner, seed, split, among), has_method=has_method)


def _expander() -> Any:
    return url.expander(LABEL, key="downloads", icon=":material/download:")


def _seed_and_split() -> tuple[int, SplitKind]:
    upload = current_upload()
    return current_settings().seed, "auto" if upload is None else upload.split


@long_work("Saving and timing both models")
def _measures(
    trial: Trial, members: tuple[int, ...], weights: tuple[float, ...]
) -> Generator[None, None, Measures]:
    return measure_steps(trial, PruneResult.of(trial.selection, members, weights))


def _show_files(report: PruningReport, script: str, *, has_method: bool = True) -> None:
    trial, measures, model_file = report.trial, report.measures, report.measures.model_file
    figures, downloads = st.columns(2, gap="medium")
    with figures:
        show_scores([escape(cell) for cell in row] for row in measures.table())
        for remark in measures.remarks:
            st.warning(escape(remark))
    with downloads:
        members = members_table(trial.selection, report.choice.result, trial.metric)
        members["weight"] = as_shares(members["weight"])
        with st.container(horizontal=True):
            if has_method:
                offer_report(report)
            if model_file is not None:
                offer("Model", model_file, "pruned.joblib", help=_ABOUT_MODEL)
                _offer_onnx(reload_model(model_file), "pruned.onnx", trial.test.source.X)
            offer("Member list", spreadsheet_csv(members), "members.csv")
            offer("Script", script, "reproduce.py")
        where = " Run it in the folder of your file." if trial.dataset.columns else ""
        st.caption(f"The script repeats this result.{where}")
        st.code(script, language="python", wrap_lines=True)
        if model_file is not None:
            show_how_to_predict(trial.dataset, "pruned.joblib")


def _show_source(pruner: Pruner) -> None:
    with st.expander(f"{escape(pruner.label)}: its source, and where this version departs from it"):
        st.markdown(f"{escape(pruner.citation)} Fidelity: **{escape(pruner.fidelity)}**.")
        st.markdown(bullets(pruner.departures) or "It declares no departures.")


def show_how_to_predict(data: Dataset, file_name: str) -> None:
    """The lines that apply a downloaded model to the rows that it came from."""
    st.caption("These lines apply the downloaded model to this table, or to new rows like it.")
    st.code(predicting_lines(data, file_name), language="python", wrap_lines=True)


def offer_report(report: Report) -> None:
    offer("Report", report.to_html, "report.html", help="One page that works offline.")


def _offer_onnx(model: Any, file_name: str, X: Any) -> None:
    """The model is converted, and checked on the rows X, only when the file is asked for."""
    try:
        import_onnx()
    except ValueError as error:
        offer("ONNX", b"", file_name, help=escape(error), disabled=True)
    else:
        about = "The same model, for onnxruntime."
        offer("ONNX", partial(model_bytes, model, ".onnx", X), file_name, help=about)


def offer(label: str, content: Any, file_name: str, **options: Any) -> None:
    st.download_button(
        label,
        content,
        file_name=file_name,
        key=f"download_{file_name}",
        on_click="ignore",
        icon=":material/download:",
        **options,
    )
