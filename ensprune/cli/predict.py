"""`ensprune predict`."""

from __future__ import annotations

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ensprune._io import printable, spreadsheet_csv, write_atomically
from ensprune.cli.outputs import check_outputs, tell
from ensprune.cli.prune_options import INPUT
from ensprune.cli.reading import reading_options

if TYPE_CHECKING:
    import pandas as pd

    from ensprune.datasets import Dataset


@click.command("predict")
@click.argument("model", type=INPUT)
@click.argument("file", type=INPUT)
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Save the predictions as a .csv. By default they are printed.",
)
@click.option("--id-column", metavar="COL", help="Copy this column too. Guessed if left out.")
@reading_options
def command(**options: Any) -> None:
    """Apply a saved model to new rows: one line for each, with its id and any probabilities.

    MODEL is a .joblib, .pkl, .skops or .onnx file, such as `prune` and `shrink` save. Loading a
    joblib or pickle file runs the code in it: use only one that you trust. FILE is a table with
    the model's columns, in any order and among any others.
    """
    from ensprune.datasets import read_for_model
    from ensprune.ensembles.model_files import load_model

    check_outputs({"out": (".csv",)}, options)
    reading = options["reading"] | {"id_column": options["id_column"]}
    with redirect_stdout(sys.stderr):  # a user's code may print as it loads or predicts
        model = load_model(options["model"])
        if not hasattr(model, "predict"):
            raise ValueError(
                f"{options['model']} holds a {type(model).__name__}, which cannot predict. Give "
                "a model, such as `prune` and `shrink` write with --save."
            )
        data = read_for_model(options["file"], model, labelled=False, **reading)
        for note in data.notes:
            tell(f"{data.name}: {note}")
        text = spreadsheet_csv(_predictions(model, data))
    if path := options["out"]:
        write_atomically(path, text.encode())
        tell(f"Saved the predictions on {len(data.X):,} rows to {path}")
    else:
        click.echo("\n".join(map(printable, text.splitlines())))


def _predictions(model: Any, data: Dataset) -> pd.DataFrame:
    import pandas as pd

    from ensprune.ensembles.inputs import ModelInputs

    inputs = ModelInputs(model)
    X = inputs.shaped(data.X)
    columns = [pd.Series(model.predict(X).ravel(), name="prediction")]
    if inputs.classes is not None and hasattr(model, "predict_proba"):
        titles = [f"probability_{label}" for label in model.classes_]
        columns.append(pd.DataFrame(model.predict_proba(X), columns=titles))
    ids = [] if data.ids is None else [data.ids.reset_index(drop=True)]
    return pd.concat([*ids, *columns], axis=1)
