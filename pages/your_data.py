"""Upload a table or a table of predictions, check how it was understood, and correct that."""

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
        pd.DataFrame(votes.labels(votes.codes), columns=votes.member_names).assign(
            truth=votes.classes[votes.truth]
        )
        for votes in (trial.selection, trial.test)
    ]
    return pd.concat(parts)


shell.require_shell()
st.file_uploader(
    "**A table** to train a pool on, or **predictions** that your own models made",
    key=upload.uploader_key(),
    max_upload_size=limits.MAX_UPLOAD_MB,
    accept_multiple_files=True,
    on_change=upload.receive,
    help="Predictions are labels or probabilities, beside the truth. Several files add up, "
    "whether they come at once or one by one.",
)
if upload.has_news():
    with st.spinner("Reading the file"):
        upload.read_news()
    st.rerun()  # the sidebar, already drawn, must name the upload

if files := upload.own_files():
    for other in files[1:]:
        show_other_file(other)
    show_preview(files[0])
else:
    with st.container(horizontal=True):
        csv_button("An example table", example_table, key="example_table", help=None)
        csv_button("Example predictions", example_predictions, key="example_predictions", help=None)
    st.markdown(
        "Your file then takes the dataset's place on every page. Only you see it, and it is gone "
        "when you close or reload this tab.\n\n"
        "- **Formats:** CSV with any common separator, Excel, Parquet, JSON lines, ARFF or LIBSVM. "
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
