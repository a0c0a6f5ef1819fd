"""Reading what a command is given: SOURCE, files of more rows beside it, and a model."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from ensprune import datasets
from ensprune.datasets import Dataset
from ensprune.datasets.readers.outputs import read_outputs
from ensprune.ensembles.adapters import members_of
from ensprune.ensembles.members import Members
from ensprune.ensembles.model_files import load_model
from ensprune.scoring.metrics import as_metric


def is_regression(options: dict[str, Any], metric: Any) -> bool:
    """A metric of numbers, like a fitted regressor, makes --regression go without saying."""
    return options["regression"] or as_metric(metric or "accuracy").needs == "numbers"


def read_model(options: dict[str, Any], opened: Callable[[Any], Members] = members_of) -> Any:
    """The model of --model, if any. `opened` refuses one that the command cannot use."""
    model = options["model"] and load_model(options["model"])
    if options["model"] and not opened(model).regression and options["regression"]:
        raise ValueError(f"{options['model']} predicts classes. Leave out --regression.")
    return model


def read_source(
    sources: Sequence[str],
    model: Any = None,
    *,
    predictions: bool = False,
    regression: bool = False,
    **options: Any,
) -> Dataset:
    """A named dataset or a table, as any fitted `model` takes it; or files of predictions.

    `options` are the readers' keywords, of which those that are None were not given.
    """
    given = {name: value for name, value in options.items() if value is not None}
    names = [source for source in sources if not Path(source).is_file()]
    for name in names:
        if name not in datasets.list_datasets():
            raise ValueError(f"{name} is neither a file nor a name from `ensprune datasets`.")
        if for_files := ["predictions"] * predictions + ["regression"] * regression + [*given]:
            flag = for_files[0].replace("_", "-").replace("kinds", "kind")
            raise ValueError(f"--{flag} is for a file, and {name} is a named dataset of classes.")
    if predictions:
        return read_outputs(list(sources), regression=regression, **given)
    source = _only(sources)
    if names:
        return datasets.load_dataset(source)
    if model is None:
        return datasets.read_table(source, regression=regression, **given)
    return datasets.read_for_model(source, model, **given)


def read_beside(
    files: Sequence[Path],
    sources: Sequence[str],
    data: Dataset,
    model: Any = None,
    *,
    flag: str = "--test",
    **reading: Any,
) -> Dataset:
    """Other rows than those of `sources`, read as `data` was. `flag` named their files."""
    for source in filter(Path.is_file, map(Path, sources)):
        if any(map(source.samefile, files)):
            rows = f"{flag.lstrip('-').capitalize()} rows"
            raise ValueError(f"{flag} names SOURCE itself. {rows} must be other rows.")
    if model is None:
        return datasets.read_like(list(files), data, **reading)
    columns = {"target": data.y, "sample_weight": data.sample_weight, "groups": data.groups}
    names: dict[str, Any] = {
        role: str(column.name) for role, column in columns.items() if column is not None
    }
    return datasets.read_for_model(_only(files), model, **names | reading)


def find_label(text: str | None, data: Dataset) -> Any:
    """The class that was typed as `text`, be it a word, a number or a truth value."""
    if text is None:
        return None
    labels = data.y.unique().tolist()
    for spell in (str, _loosely):
        if alike := [label for label in labels if spell(label) == spell(text)]:
            return alike[0]
    return text  # the metric refuses it, and lists the classes


def _loosely(label: Any) -> str | float:
    try:
        return float(str(label))
    except ValueError:
        return str(label).strip().casefold()


def _only(files: Sequence[Any]) -> Any:
    if len(files) > 1:
        raise ValueError("Only --predictions takes several files. Give the rows in one.")
    return files[0]
