"""How an uploaded file was understood, with the controls that correct it."""

import re
from typing import Any

import pandas as pd
import streamlit as st

from ensprune._words import counted
from ensprune.dashboard.runtime import upload, url
from ensprune.dashboard.runtime.methods import recommended_method
from ensprune.dashboard.runtime.own_file import OwnFile
from ensprune.dashboard.sidebar import Upload, current_upload, use_upload
from ensprune.dashboard.widgets.remarks import warn_of_leaks
from ensprune.dashboard.widgets.text import bullets, escape
from ensprune.datasets import Column, Dataset
from ensprune.datasets.readers.cells import Cells
from ensprune.datasets.readers.members.joining import PREDICTION_KINDS
from ensprune.datasets.readers.sheet import Sheet
from ensprune.datasets.readers.tables import TABLE_KINDS
from ensprune.runs.defaults import DEFAULT_POOL

SLOW_ROWS = 20_000
SHOWN_ROWS, SHOWN_COLUMNS = 20, 60

# By the name of the choice, which is also the package's argument.
_CONTROLS = {
    "is_predictions": "The file holds",
    "target": "Column of true labels",
    "pos_label": "Probability of class",
    "header": "Header row",
    "decimal": "Decimal mark",
    "split": "Split the rows",
    "groups": "Keep rows together by",
    "id_column": "Column of row ids",
    "truth_file": "File with only the truth",
    "header_row": "The header's line in the file",
    "keep_case": "Labels a and A are different classes",
    "sheet": "Workbook sheet",
    "encoding": "Text encoding",
    "kinds": "Read as",
}
_NO_REGRESSION = "use the command “ensprune prune”, since the dashboard does no regression"
_SPLITS = {"random": "At random", "groups": "By whole groups", "time": "Forward in time"}


def show_preview(own: OwnFile) -> None:
    _show_status(own)
    _show_choices(own)
    if (data := own.dataset) is not None:
        warn_of_leaks(data.warnings)
        st.markdown(bullets(note for note in data.notes if note not in data.warnings))
    if own.sheet is not None:
        _show_columns(own, own.sheet)
    if own.dataset is not None and own.dataset.X.shape[1]:
        _show_rows(own.dataset)


def show_other_file(own: OwnFile) -> None:
    """A file that is not on show: one that was refused, or the one that was replaced."""
    name = escape(own.name)
    if own.upload is None:
        st.error(f"**{name}** is not in use. {_problem(own)}", icon=":material/error:")
    with st.container(horizontal=True):
        label = f"Go back to {name}" if own.upload else f"Correct {name}"
        st.button(label, f"show_{own.serial}", on_click=upload.bring_forward, args=(own,))
        forgetting: dict[str, Any] = {"on_click": upload.forget, "args": (own,)}
        st.button(f"Forget {name}", f"forget_{own.serial}", type="tertiary", **forgetting)


def _problem(own: OwnFile) -> str:
    """The message as Markdown, with the page's controls in place of the package's arguments."""
    problem = re.sub(r"(also )?give `regression=True`", _NO_REGRESSION, str(own.problem))
    sentences = re.split(r"(?<=\.) (?=[A-Z])", problem)
    if own.answers:  # the buttons say the rest
        sentences = sentences[:1] + [each for each in sentences[1:] if "`" not in each]

    def control(argument: re.Match[str]) -> str:
        return f"“{_CONTROLS[argument[1]]}”" if argument[1] in _CONTROLS else argument[0]

    return escape(re.sub(r"`(\w+)(=[^`]*)?`", control, " ".join(sentences)))


def _bound(own: OwnFile, name: str) -> dict[str, Any]:
    """A widget's arguments, so that changing it corrects the choice of that name."""
    key = f"own_{name}_{own.serial}"

    def carry() -> None:
        value = st.session_state[key]
        own.correct(**{name: None if value == "" else value})

    return {"key": key, "on_change": carry}


def _pick(own: OwnFile, name: str, options: dict[Any, str], current: Any = None) -> None:
    """A choice among `options`. It shows what was detected if that is given as `current`."""
    # An empty text stands for no choice: None would show the box as empty.
    labels = {"": "Detect"} | options if current is None else options
    chosen = own.choices.get(name) if current is None else current
    index = list(labels).index(chosen) if chosen in options else 0
    st.selectbox(
        _CONTROLS[name], list(labels), index, format_func=labels.__getitem__, **_bound(own, name)
    )


def _show_status(own: OwnFile) -> None:
    if own.problem or own.upload is None:
        _show_problem(own)
        return
    data = own.upload.dataset
    count = len(data.member_names)
    what = f"is **a table**: {counted(count, 'attribute')}"
    if own.is_predictions:
        what = f"holds **predictions**: the {data.holds} of {counted(count, 'member')}"
    shape = f"{counted(len(data.y), 'row')} and {data.y.nunique():,} classes"
    found = f"**{escape(own.name)}** {what}, {shape}."
    if not upload.is_in_use(own):
        st.info(f"{found} The pages are showing a named dataset.")
        st.button("Use it on every page", type="primary", on_click=use_upload, args=(own.upload,))
        return
    note = escape(own.upload.rows.note)
    st.success(f"{found} Every page now uses it. {note}", icon=":material/check:")
    if own.is_predictions and count == 1:
        st.markdown("Add the other members' files above, to blend them.")
    else:
        _offer_best_result(own.upload)
    if len(data.y) > SLOW_ROWS and not own.is_predictions:
        st.caption("A pool takes a while to train on so many rows. A smaller one is quicker.")


def _show_problem(own: OwnFile) -> None:
    if own.answers:
        st.warning(_problem(own), icon=":material/help:")
    else:
        st.error(_problem(own), icon=":material/error:")
    with st.container(horizontal=True):
        for words, changes in own.answers.items():
            st.button(escape(words), on_click=own.correct, kwargs=dict(changes), type="primary")
    if in_use := current_upload():
        st.caption(f"The pages still use {escape(in_use.name)}, as it was last understood.")


def _offer_best_result(own: Upload) -> None:
    best = {"method": recommended_method(own.rows, url.shown("metric"))}
    best |= {"pool": DEFAULT_POOL} if own.has_pool else {}
    label = "Train a forest on it, and prune that" if own.has_pool else "See the best blend"
    st.container(key="onward").page_link("pages/overview.py", label=f"{label} →", query_params=best)


def _show_choices(own: OwnFile) -> None:
    if len(own.contents) > 1:
        key, names = f"own_files_{own.serial}", list(own.contents)
        st.multiselect(
            "Files",
            names,
            names,
            key=key,
            on_change=lambda: upload.keep_only(st.session_state[key]),
        )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if own.sheet is not None:
            if len(own.contents) == 1:
                kinds = {False: "A table", True: "Predictions"}
                _pick(own, "is_predictions", kinds, current=own.is_predictions)
            _pick(own, "target", {name: name for name in own.column_names}, current=own.target)
        if own.is_predictions and (classes := own.two_classes):
            _pick(own, "pos_label", {label: label for label in classes})
        _pick(own, "header", {True: "Yes", False: "No"})
        _pick(own, "decimal", {".": "Point: 1.5", ",": "Comma: 1,5"})
        with st.popover("More"):
            _show_more_choices(own)
        st.button("Forget this file", on_click=upload.forget, args=(own,), icon=":material/delete:")


def _show_more_choices(own: OwnFile) -> None:
    if own.sheet is not None:
        columns = {name: name for name in own.column_names}
        _pick(own, "split", _SPLITS)
        _pick(own, "groups", columns)
        if own.is_predictions:
            _pick(own, "id_column", columns)
        if len(own.contents) > 1:
            _pick(own, "truth_file", {name: name for name in own.contents})
    label, line = _CONTROLS["header_row"], own.choices.get("header_row")
    st.number_input(label, 1, None, line, placeholder="Detect", **_bound(own, "header_row"))
    st.checkbox(
        _CONTROLS["keep_case"], bool(own.choices.get("keep_case")), **_bound(own, "keep_case")
    )
    for name in ("sheet", "encoding"):
        value = own.choices.get(name) or ""
        st.text_input(_CONTROLS[name], value, placeholder="Detect", **_bound(own, name))


def _show_columns(own: OwnFile, sheet: Sheet) -> None:
    """The editable record. It shows after a refusal too, since leaving a column out may mend it."""
    kinds = PREDICTION_KINDS if own.is_predictions else TABLE_KINDS
    chosen = own.choices.get("kinds", {})
    understood = {column.name: column for column in own.dataset.columns} if own.dataset else {}
    names = [name for name in sheet.names if name != own.target]
    records: list[Column | None] = [understood.get(name) for name in names]
    table = pd.DataFrame(
        {
            "Column": names,
            "Read as": [
                record.kind if record else chosen.get(name)
                for name, record in zip(names, records, strict=True)
            ],
            "First values": [_first_values(Cells(sheet, name)) for name in names],
            "Remark": [record.note if record else "" for record in records],
        }
    ).astype({"Read as": "str"})
    key = f"own_kinds_{own.serial}"

    def carry() -> None:
        edits = st.session_state[key]["edited_rows"].items()
        own.correct(kinds={names[int(row)]: edit["Read as"] for row, edit in edits})

    st.subheader("How each column was understood", anchor=False)
    st.caption("Double-click a cell under *Read as* to change it.")
    st.data_editor(
        table,
        key=key,
        on_change=carry,
        hide_index=True,
        disabled=["Column", "First values", "Remark"],
        column_config={"Read as": st.column_config.SelectboxColumn(options=kinds, required=True)},
    )


def _first_values(cells: Cells) -> str:
    return ", ".join(text or "(empty)" for text in cells.examples)


def _show_rows(data: Dataset) -> None:
    left, right = st.columns([3, 1])
    left.subheader("The first rows, as read", anchor=False)
    rows = data.X.iloc[:SHOWN_ROWS, :SHOWN_COLUMNS]
    if data.holds == "probabilities":
        rows.columns = [f"{member}: {label}" for member, label in rows.columns]
    left.dataframe(pd.concat([data.y.head(SHOWN_ROWS), rows], axis=1), hide_index=True, height=250)
    right.subheader("Classes", anchor=False)
    sizes = data.y.value_counts()
    classes = pd.DataFrame({"Class": sizes.index.astype(str), "Rows": sizes.to_numpy()})
    right.dataframe(classes, hide_index=True, height=250 if len(sizes) > 6 else "auto")
