"""What members from any framework predicted: labels, probabilities or numbers."""

import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ensprune.datasets.dataset import Dataset, Holds
from ensprune.datasets.readers import limits
from ensprune.datasets.readers.cells import Cells
from ensprune.datasets.readers.files import PathOrFile, Sources, read_sheet, read_sheets
from ensprune.datasets.readers.members.columns import understand_outputs
from ensprune.datasets.readers.members.recognising import holds_predictions as holds_predictions
from ensprune.datasets.readers.sheet import Options
from ensprune.datasets.readers.values import quote, tidy

if TYPE_CHECKING:
    from ensprune.scoring.predictions import Predictions
    from ensprune.scoring.votes import Votes


def read_predictions(source: Sources, target: str | None = None, **options: Any) -> Dataset:
    """Read predicted labels, ready for ``Votes(table.X, table.y)``, or a regression's numbers.

    Args:
        source: A file with a column for each member, or in long form; or a list of files.
        target: The column of the truth, unless its name or its place among the others shows it.
        **options: The keywords of `read_table`, in which `kinds` are ``"member"`` or
            ``"ignore"``; ``id_column``, which joins the files; ``truth_file``, the file that holds
            the truth and no member; and ``class_names``, what the members call each class of the
            truth, such as ``{0: "no", 1: "yes"}``.

    Returns:
        A column for each member, with labels spelled as the truth's are and gaps where it abstains.
    """
    return _read(source, Options(target, **options), "labels")


def read_probabilities(
    sources: Sources,
    target: str | None = None,
    id_column: str | None = None,
    pos_label: Any = None,
    **options: Any,
) -> "Predictions":
    """Read members' probabilities. Rows that are left out are told as Python warnings.

    Args:
        sources: A table or ``.npy`` array, or a list of them. One may hold the truth alone.
        target: The column of true labels. By default one named like ``label``, or the only
            column of labels. New rows have none.
        id_column: The column that matches the files' rows. By default one that looks like an id.
        pos_label: The class that a member's only column is the probability of, unless its name
            says so or the class is 1 or True.
        **options: The keywords of `read_predictions`.

    Returns:
        The predictions, with their rows in the order of the first file.
    """
    from ensprune.datasets.member_leaks import check_members  # loads scikit-learn

    given = Options(target, id_column=id_column, pos_label=pos_label, labelled=False, **options)
    data = _read(sources, given, "probabilities")
    for warning in data.warnings:
        warnings.warn(warning, stacklevel=2)
    predictions: Any = member_outputs(data)
    if data.y is not None:
        check_members(predictions, given.kinds or ())
    return predictions


def read_outputs(sources: Sources, target: str | None = None, **options: Any) -> Dataset:
    """Read whichever the files hold: labels or probabilities, or with `regression` numbers."""
    return _read(sources, Options(target, **options))


def _read(sources: Sources, options: Options, holds: Holds | None = None) -> Dataset:
    """A `truth_file` that is not among the files is read after them."""
    files: list[Any] = list(sources) if isinstance(sources, list | tuple) else [sources]
    truth = options.truth_file
    if isinstance(truth, str | Path) and Path(truth).is_file():
        paths = [file for file in files if isinstance(file, str | Path)]
        files += [truth] * (not any(map(Path(truth).samefile, paths)))
    elif hasattr(truth, "read") and truth not in files:
        files.append(truth)
    return understand_outputs(
        read_sheets(files, options, limits.MAX_PREDICTION_CELLS), options, holds
    )


def member_outputs(
    data: Dataset, rows: Any = None, *, costs: Any = None, pos_label: Any = None
) -> "Votes | Predictions":
    """Some rows of a dataset of members' outputs, with their weights, as a pruner takes them."""
    from ensprune.scoring.panels import Marks, OpenAnswers
    from ensprune.scoring.predictions import Predictions
    from ensprune.scoring.votes import Votes

    rows = slice(None) if rows is None else rows
    X = data.X.iloc[rows]
    y, weights = (None if s is None else s.iloc[rows] for s in (data.y, data.sample_weight))
    given = {"sample_weight": weights, "costs": data.costs if costs is None else costs}
    if data.holds == "numbers":
        return Predictions.from_values(X, y, **given)
    if data.holds in ("answers", "marks"):
        return Marks(X, **given) if data.holds == "marks" else OpenAnswers(X, y, **given)
    given["pos_label"] = data.pos_label if pos_label is None else pos_label
    if data.holds != "probabilities":
        # Votes need a truth, which plays no part in what they predict for new rows.
        return Votes(X, X.iloc[:, 0].cat.categories[:1].repeat(len(X)) if y is None else y, **given)
    values = {name: X[name].to_numpy() for name in data.member_names}
    classes = X[data.member_names[0]].columns.tolist()
    return Predictions.from_probabilities(values, y, classes=classes, **given)


def read_costs(source: PathOrFile, member_names: Sequence[str]) -> NDArray[np.float64]:
    """The members' costs, in order, from a file with a row for each: its name, then its cost."""
    sheet = read_sheet(source, Options(), limits.MAX_CELLS)
    wanted = [tidy(name) for name in member_names]
    if len(sheet.lines) == 1 and set(wanted) <= set(sheet.names):  # a column for each
        costs = {name: Cells(sheet, name).numbers[0] for name in wanted}
    else:
        names, cost = sheet.names[-2:][0], sheet.find("cost") or sheet.names[-1]
        names = next(filter(None, map(sheet.find, ("name", "member", "model"))), names)
        listed = list(map(tidy, sheet.texts(names).to_pylist()))
        if names == cost or len(set(listed)) < len(listed):
            raise ValueError(f"{sheet.name} must list each member once: its name, then its cost.")
        costs = dict(zip(listed, Cells(sheet, cost).numbers, strict=True))
    if lacking := [name for name in wanted if not 0 <= costs.get(name, -1) < np.inf]:
        raise ValueError(
            f"{sheet.name} has no cost of 0 or more for {quote(lacking, 8)}. "
            f"It lists {quote(costs, 8)}."
        )
    return np.array([costs[name] for name in wanted])
