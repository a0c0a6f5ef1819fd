"""What a visitor leaves with: the report of a result, the model, its members and a script."""

from collections.abc import Generator, Sequence
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from ensprune._io import spreadsheet_csv
from ensprune.dashboard.runtime import url
from ensprune.dashboard.runtime.work import long_work
from ensprune.dashboard.sidebar import current_settings
from ensprune.dashboard.widgets.text import bullets, escape, show_scores
from ensprune.ensembles.model_files import import_onnx, model_bytes, reload_model
from ensprune.pruners import get_pruner
from ensprune.pruners.base import Pruner, PruneResult
from ensprune.runs.kept import members_table
from ensprune.runs.measures import Measures, measure_steps
from ensprune.runs.preparation import PREPARATION_NOTE, preparation_lines
from ensprune.runs.script import make_snippet
from ensprune.runs.trial import Trial

LABEL = "Take it with you: before and after, the model, the code"


def show_downloads(
    trial: Trial, pruner: Pruner, result: PruneResult, *, among: Sequence[int] | None = None
) -> None:
    """Draw two closed expanders: the downloads, made only once it is opened, and the source.

    If the pruner saw only the members `among`, the result's indices count within them.
    """
    _show_files(trial, pruner, result, among)
    with st.expander(f"{escape(pruner.label)}: its source, and where this version departs from it"):
        st.markdown(f"{escape(pruner.citation)} Fidelity: **{escape(pruner.fidelity)}**.")
        st.markdown(bullets(pruner.departures) or "It declares no departures.")


def show_subset_downloads(trial: Trial, members: Sequence[int]) -> None:
    """The downloads of a subset that is no method's answer. Its script lists the members."""
    keep_all = get_pruner("bagging")
    _show_files(trial, keep_all, keep_all.prune(trial.selection.take(members=members)), members)


def _show_files(
    trial: Trial, pruner: Pruner, result: PruneResult, among: Sequence[int] | None
) -> None:
    expander = url.expander(LABEL, key="downloads", icon=":material/download:")
    if not expander.open:
        return
    if among is not None:
        result = PruneResult.of(trial.selection, np.asarray(among)[result.members], result.weights)
    seed = current_settings().seed
    with expander:
        report = _report(trial, tuple(result.members), tuple(result.weights))
        snippet = make_snippet(trial, pruner, seed, among)
        measures, downloads = st.columns(2, gap="medium")
        with measures:
            _show_report(report)
        with downloads:
            members = spreadsheet_csv(members_table(trial.selection, result, trial.metric))
            with st.container(horizontal=True):
                if report.model_file is not None:
                    offer("Model", report.model_file, "pruned.joblib")
                    offer_onnx(reload_model(report.model_file), "pruned.onnx", trial.test.source.X)
                offer("Member list", members, "members.csv")
                offer("Script", snippet, "reproduce.py")
            st.caption(_instructions(trial, report))
            st.code(snippet, language="python")
            if report.model_file is not None and (lines := preparation_lines(trial.dataset)):
                st.caption(PREPARATION_NOTE)
                st.code(lines, language="python")


@long_work("Saving and timing both models")
def _report(
    trial: Trial, members: tuple[int, ...], weights: tuple[float, ...]
) -> Generator[None, None, Measures]:
    return measure_steps(trial, PruneResult.of(trial.selection, members, weights))


def _show_report(report: Measures) -> None:
    show_scores([escape(cell) for cell in row] for row in report.table())
    for remark in report.remarks:
        st.warning(escape(remark))


def offer_onnx(model: Any, file_name: str, X: Any) -> None:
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


def _instructions(trial: Trial, report: Measures) -> str:
    where = ", run in the folder of your file," if trial.dataset.columns else ""
    script = f"The script{where} repeats this result exactly."
    if report.model_file is None:
        return script
    return (
        'The model loads with `joblib.load("pruned.joblib")` and needs only scikit-learn. '
        f"The table was measured on that file, and timed on this server. {script}"
    )
