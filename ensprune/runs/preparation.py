"""The lines that load a saved model and apply it to its table."""

from ensprune.datasets import Dataset

_LAYOUT = ("header", "header_row", "decimal", "keep_case", "sheet", "encoding")
_LINES = """\
from ensprune.datasets import read_for_model

X = read_for_model({name!r}, model, labelled=False{options}).X
predictions = model.predict(X)"""
_BUNDLED = """\
from ensprune.datasets import load_dataset

predictions = model.predict(load_dataset({name!r}).X)"""
_JOBLIB = """\
import joblib
{imports}

model = joblib.load({name!r})
"""
_ONNX = """\
from pathlib import Path
{imports}
from ensprune.ensembles.model_files import load_model

model = load_model(Path({name!r}))
"""


def preparation_lines(data: Dataset) -> str | None:
    """Python that reads the table's file for the loaded `model`; None if it is no user's file."""
    options = "".join(f", {key}={data.options[key]!r}" for key in _LAYOUT if key in data.options)
    return _LINES.format(name=data.name, options=options) if data.columns else None


def predicting_lines(data: Dataset, file_name: str) -> str:
    """Python that loads a saved model, and applies it to the table that it came from."""
    imports, lines = (preparation_lines(data) or _BUNDLED.format(name=data.name)).split("\n\n")
    loading = _ONNX if file_name.endswith(".onnx") else _JOBLIB
    return loading.format(imports=imports, name=file_name) + lines
