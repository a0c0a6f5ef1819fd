"""Upload a table or a table of predictions, check how it was understood, and correct that."""

from collections.abc import Callable
from typing import Any

import pandas as pd
import streamlit as st

from ensprune.dashboard import shell, upload
from ensprune.dashboard.text import escape
from ensprune.dashboard.upload import OwnFile
from ensprune.datasets import Column, Dataset, limits, load_dataset
from ensprune.datasets.predictions import PREDICTION_KINDS
from ensprune.datasets.sheet import Sheet
from ensprune.datasets.tables import TABLE_KINDS
from ensprune.figures.table import spreadsheet_csv
from ensprune.pools.trial import make_trial

shell.require_shell()

SLOW_ROWS = 20_000
SHOWN_ROWS, SHOWN_COLUMNS = 20, 60


def example_table() -> str:
    data = load_dataset("credit-approval")
    return spreadsheet_csv(data.X.assign(label=data.y.map({"+": "granted", "-": "refused"})))


def example_predictions() -> str:
    trial = make_trial(load_dataset("vehicle"), "mixed", 25, random_state=0)
    parts = [
        pd.DataFrame(votes.classes[votes.codes], columns=votes.member_names).assign(
            truth=votes.classes[votes.truth]
        )
        for votes in (trial.selection, trial.test)
    ]
    return spreadsheet_csv(pd.concat(parts))


def offer_upload(name: str, title: str, about: str, example: Callable[[], str]) -> None:
    st.file_uploader(
        f"**{title}**: {about}",
        key=upload.uploader_key(name),
        max_upload_size=limits.MAX_UPLOAD_MB,
        on_change=upload.receive,
        args=(name,),
    )
    st.download_button(
        "An example file",
        example,
        file_name=f"example_{name}.csv",
        mime="text/csv",
        key=f"example_{name}",
        on_click="ignore",
        type="tertiary",
        icon=":material/download:",
    )


def bound(own: OwnFile, name: str) -> dict[str, Any]:
    """A widget's arguments, so that changing it corrects the choice of that name."""
    key = f"own_{name}_{own.serial}"

    def carry() -> None:
        value = st.session_state[key]
        own.correct(name, None if value == "" else value)

    return {"key": key, "on_change": carry}


def pick(own: OwnFile, label: str, name: str, options: dict[Any, str]) -> None:
    # An empty text stands for no choice: None would show the box as empty.
    labels = {"": "Detect"} | options
    chosen = own.choices.get(name)
    index = list(labels).index("" if chosen is None else chosen)
    st.selectbox(label, list(labels), index, format_func=labels.__getitem__, **bound(own, name))


def show_status(own: OwnFile) -> None:
    data = own.dataset
    if own.problem or data is None:
        st.error(escape(own.problem), icon=":material/error:")
        return
    unit = "members" if own.is_predictions else "attributes"
    shape = f"{len(data.y):,} rows, {data.X.shape[1]:,} {unit} and {data.y.nunique():,} classes"
    if own.is_in_use:
        st.success(f"Every page now uses **{escape(own.name)}**: {shape}.", icon=":material/check:")
    else:
        st.info(f"**{escape(own.name)}** has {shape}. The pages are showing a named dataset.")
        st.button("Use it on every page", type="primary", on_click=own.use)
    if len(data.y) > SLOW_ROWS and not own.is_predictions:
        st.warning(
            "A pool takes a while to train on so many rows. Start with a small one, "
            "or run `ensprune prune` on the file."
        )


def show_choices(own: OwnFile) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if own.sheet is not None:
            label = "Column of true labels" if own.is_predictions else "Target column"
            names = own.sheet.names
            st.selectbox(label, names, names.index(str(own.target)), **bound(own, "target"))
        pick(own, "Header row", "header", {True: "Yes", False: "No"})
        if not own.is_predictions:
            pick(own, "Decimal mark", "decimal", {".": "Point: 1.5", ",": "Comma: 1,5"})
        with st.popover("More"):
            keep_case = bool(own.choices.get("keep_case"))
            st.checkbox(
                "Labels a and A are different classes", keep_case, **bound(own, "keep_case")
            )
            for name, label in [("sheet", "Workbook sheet"), ("encoding", "Text encoding")]:
                value = own.choices.get(name) or ""
                st.text_input(label, value, placeholder="Detect", **bound(own, name))
        st.button("Forget this file", on_click=upload.forget, icon=":material/delete:")


def show_columns(own: OwnFile, sheet: Sheet) -> None:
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
            "First values": [", ".join(sheet.examples(name)) for name in names],
            "Remark": [record.note if record else "" for record in records],
        }
    ).astype({"Read as": "str"})
    key = f"own_kinds_{own.serial}"

    def carry() -> None:
        edits = st.session_state[key]["edited_rows"].items()
        own.correct("kinds", chosen | {names[int(row)]: edit["Read as"] for row, edit in edits})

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


def show_rows(data: Dataset) -> None:
    left, right = st.columns([3, 1])
    left.subheader("The first rows, as read", anchor=False)
    rows = data.X.iloc[:SHOWN_ROWS, :SHOWN_COLUMNS]
    left.dataframe(pd.concat([data.y.head(SHOWN_ROWS), rows], axis=1), hide_index=True, height=250)
    right.subheader("Classes", anchor=False)
    sizes = data.y.value_counts()
    classes = pd.DataFrame({"Class": sizes.index.astype(str), "Rows": sizes.to_numpy()})
    right.dataframe(classes, hide_index=True, height=250 if len(sizes) > 6 else "auto")


left, right = st.columns(2)
with left:
    offer_upload("table", "A table", "a column of classes, and others to learn from", example_table)
with right:
    about = "a column of labels for each member, and the truth"
    offer_upload("predictions", "Predictions", about, example_predictions)

own = upload.own_file()
if own is None:
    st.markdown(
        "Your file then takes the dataset's place on every page. Only you see it, and it is gone "
        "when you close or reload this tab.\n\n"
        "- **Formats:** CSV with any common separator, Excel (.xlsx), ARFF or Parquet. "
        "Text may be zipped.\n"
        f"- **Limits:** {limits.MAX_UPLOAD_MB} MB, {limits.MAX_ROWS:,} rows, "
        f"{limits.MAX_COLUMNS:,} columns, {limits.MAX_CLASSES:,} classes and "
        f"{limits.MAX_MEMBERS:,} members.\n"
        "- **A saved model** is never opened here, because loading a pickle runs code. Write its "
        "predictions to a table, and upload that:"
    )
    st.code("ensprune prune rows.csv --model forest.joblib --save-predictions votes.csv", "bash")
else:
    if own.is_stale:
        with st.spinner("Reading the file"):
            own.understand()
        st.rerun()  # the sidebar, already drawn, must name the upload
    show_status(own)
    show_choices(own)
    if own.dataset is not None and own.dataset.notes:
        st.markdown("\n".join(f"- {escape(note)}" for note in own.dataset.notes))
    if own.sheet is not None:
        show_columns(own, own.sheet)
    if own.dataset is not None:
        show_rows(own.dataset)
