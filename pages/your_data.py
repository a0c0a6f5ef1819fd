"""Upload a table or a table of predictions, check how it was understood, and correct that."""

from collections.abc import Callable

import pandas as pd
import streamlit as st

from ensprune.dashboard import shell
from ensprune.dashboard.runtime import upload
from ensprune.dashboard.views.upload_preview import show_other_file, show_preview
from ensprune.dashboard.widgets.charts import csv_button
from ensprune.datasets import load_dataset
from ensprune.datasets.readers import limits
from ensprune.runs.trial import make_trial


def example_table() -> pd.DataFrame:
    data = load_dataset("credit-approval")
    return data.X.assign(label=data.y.map({"+": "granted", "-": "refused"}))


def example_predictions() -> pd.DataFrame:
    trial = make_trial(load_dataset("vehicle"), "mixed", 25, random_state=0)
    parts = [
        pd.DataFrame(votes.classes[votes.codes], columns=votes.member_names).assign(
            truth=votes.classes[votes.truth]
        )
        for votes in (trial.selection, trial.test)
    ]
    return pd.concat(parts)


def offer_upload(name: str, title: str, about: str, example: Callable[[], pd.DataFrame]) -> None:
    st.file_uploader(
        f"**{title}**: {about}",
        key=upload.uploader_key(name),
        max_upload_size=limits.MAX_UPLOAD_MB,
        accept_multiple_files=name == "predictions",
        on_change=upload.receive,
        args=(name,),
    )
    csv_button("An example file", example, key=f"example_{name}", help=None)


shell.require_shell()
left, right = st.columns(2)
with left:
    offer_upload("table", "A table", "a column of classes, and others to learn from", example_table)
with right:
    about = "labels or probabilities, in one file or several at once"
    offer_upload("predictions", "Predictions", about, example_predictions)

files = upload.own_files()
if not files:
    st.markdown(
        "Your file then takes the dataset's place on every page. Only you see it, and it is gone "
        "when you close or reload this tab.\n\n"
        "- **Formats:** CSV with any common separator, Excel, Parquet, ARFF or LIBSVM. "
        "Text may be zipped.\n"
        f"- **Limits:** {limits.MAX_UPLOAD_MB} MB, {limits.MAX_ROWS:,} rows, "
        f"{limits.MAX_COLUMNS:,} columns, {limits.MAX_CLASSES:,} classes and "
        f"{limits.MAX_MEMBERS:,} members.\n"
        "- **Regression** is not shown here. Use `ensprune prune --regression`, or "
        "`PrunedEnsembleRegressor` in Python.\n"
        "- **A saved model** is never opened here, because loading a pickle runs code. Write its "
        "predictions to a table, and upload that:"
    )
    st.code("ensprune prune rows.csv --model forest.joblib --save-predictions votes.csv", "bash")
else:
    if files[0].is_stale:
        with st.spinner("Reading the file"):
            upload.read_newest()
        st.rerun()  # the sidebar, already drawn, must name the upload
    for other in files[1:]:
        show_other_file(other)
    show_preview(files[0])
