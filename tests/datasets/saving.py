"""Small tables, and the ways that people save them."""

import io

import numpy as np
import pandas as pd

HOSTILE = ["![x](http://127.0.0.1:9/x)", "<b>", "=1+1"]


def people(n_rows=40):
    rng = np.random.default_rng(0)
    label = rng.permutation(np.resize(["yes", "no"], n_rows))
    return pd.DataFrame(
        {
            "age": rng.integers(18, 80, n_rows),
            "income": rng.integers(2_000, 180_000, n_rows) / 2,
            "score": rng.normal(label == "yes").round(2),
            "city": rng.choice(["Zürich", "São Paulo", "New York", "Köln"], n_rows),
            "label": label,
        }
    )


def votes_table(n_rows=40, n_members=5, labels=("cat", "dog", "emu")):
    rng = np.random.default_rng(0)
    truth = rng.permutation(np.resize(np.array(labels), n_rows))
    members = {
        f"model_{index}": np.where(rng.random(n_rows) < 0.5, truth, rng.choice(labels, n_rows))
        for index in range(n_members)
    }
    return pd.DataFrame({**members, "truth": truth})


def file(content, name="table.csv"):
    if isinstance(content, pd.DataFrame):
        content = content.to_csv(index=False)
    opened = io.BytesIO(content.encode() if isinstance(content, str) else content)
    opened.name = name
    return opened


def workbook(**sheets):
    """Each sheet is a frame, or a frame with arguments for `to_excel`."""
    buffer = io.BytesIO()
    with pd.ExcelWriter(buffer, engine="openpyxl") as writer:
        for title, sheet in sheets.items():
            frame, options = sheet if isinstance(sheet, tuple) else (sheet, {})
            frame.to_excel(writer, sheet_name=title, index=False, **options)
    return buffer.getvalue()


def assert_holds(dataset, frame):
    """The dataset has exactly the frame's values, the last column being its target."""
    read = pd.concat([dataset.X, dataset.y], axis=1)
    assert list(read.columns) == list(frame.columns)
    assert read.astype(object).to_numpy().tolist() == frame.astype(object).to_numpy().tolist()


def told(dataset):
    return "\n".join(dataset.notes)
