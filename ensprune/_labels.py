"""Checking labels, predicted and true, and turning them into class numbers."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from ensprune._checks import MAX_CLASSES

_CELLS_AT_ONCE = 2**22
_ROWS_TO_BE_SURE = 10  # on fewer, every member may simply be wrong

Coded = tuple[NDArray[Any], list[Any]]  # indices into a list of labels; one past its end is a gap


def as_array(values: Any) -> NDArray[Any]:
    """Like `np.asarray`, but numbers in a list that also holds text stay numbers."""
    array = np.asarray(values)
    if array.dtype.kind == "U" and isinstance(values, list | tuple):
        return np.asarray(values, dtype=object)
    return array


def check_target(estimator: Any, y: Any) -> NDArray[Any]:
    """The `y` given to `fit`: a classifier's labels in their own type, or a regressor's numbers."""
    # Imported here, since a table of bare predictions never needs scikit-learn.
    from sklearn.base import is_regressor
    from sklearn.utils import check_array, column_or_1d
    from sklearn.utils.multiclass import check_classification_targets

    if y is None:
        name = type(estimator).__name__
        raise ValueError(f"This {name} requires y to be passed, but the target y is None.")
    if isinstance(y, pd.Series):
        # scikit-learn turns nullable integers and booleans into floats, and refuses objects.
        y = y.infer_objects().to_numpy()
    _check_complete(np.count_nonzero(pd.isna(as_array(y))), "y")
    dtype = np.float64 if is_regressor(estimator) else None
    y = check_array(column_or_1d(y, warn=True), dtype=dtype, ensure_2d=False, input_name="y")
    if dtype is None:
        check_classification_targets(y)
    return y


def code_truth(y: Any, n_rows: int) -> Coded:
    y = as_array(y)
    check_length(y, n_rows, "label")
    codes, labels = _code(y.ravel(), "y")
    _check_complete(np.count_nonzero(codes == len(labels)), "y")
    return codes, labels


def code_among(y: Any, classes: NDArray[Any], n_rows: int) -> NDArray[np.intp]:
    """The true labels as indices into `classes`, which must hold them all."""
    codes, labels = code_truth(y, n_rows)
    places = label_codes(as_array(labels), classes)
    if (places < 0).any():
        raise ValueError(
            f"y holds the label {labels[places.argmin()]!r}, which is not among the classes "
            f"{classes.tolist()}."
        )
    return places[codes]


def as_numbers(y: Any, n_rows: int) -> NDArray[np.float64]:
    """The true values of a regression, checked."""
    try:
        numbers = np.array(y, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise ValueError(f"y must hold numbers, since the members predict them: {error}.") from None
    check_length(numbers, n_rows, "number")
    if n_missing := np.count_nonzero(~np.isfinite(numbers)):
        raise ValueError(f"y has {n_missing:,} missing or infinite values. Drop those rows.")
    return numbers.ravel()


def code_predictions(table: pd.DataFrame | NDArray[Any]) -> Iterator[Coded]:
    """The members' predictions as (members, rows), a few members at a time to spare memory."""
    if isinstance(table, pd.DataFrame):
        for name, column in table.items():
            codes, labels = _code(column, f"Member {name!r}")
            yield codes[np.newaxis], labels
        return
    n_rows, n_members = table.shape
    step = max(1, _CELLS_AT_ONCE // n_rows)
    for start in range(0, n_members, step):
        codes, labels = _code(table[:, start : start + step].T.ravel(), "The table of predictions")
        yield codes.reshape(-1, n_rows), labels


def unite(
    predictions: Sequence[Coded], truth: Coded
) -> tuple[NDArray[Any], NDArray[Any], NDArray[np.intp]]:
    """The sorted classes, and the predictions and the truth as indices into them.

    A member that abstains gets the index after the last class.
    """
    predicted = list(dict.fromkeys(label for _, labels in predictions for label in labels))
    _check_comparable(predicted, truth[1], len(truth[0]))
    classes = sorted({*truth[1], *predicted})
    _check_count(len(classes), "The table of predictions")
    number = {label: index for index, label in enumerate(classes)}
    dtype = np.min_scalar_type(len(classes))

    def recode(codes: NDArray[Any], labels: list[Any]) -> NDArray[Any]:
        return np.array([*(number[label] for label in labels), len(classes)], dtype).take(codes)

    codes = np.concatenate([recode(*part) for part in predictions])
    kind = object if isinstance(classes[0], str) else None
    return np.array(classes, dtype=kind), codes, recode(*truth).astype(np.intp)


def _code(values: Any, owner: str) -> Coded:
    codes, labels = pd.factorize(values)
    codes[codes < 0] = len(labels)
    _check_count(len(labels), owner)
    plain = [label.item() if isinstance(label, np.generic) else label for label in labels.tolist()]
    return codes.astype(np.min_scalar_type(len(labels))), plain


def check_length(y: NDArray[Any], n_rows: int, noun: str) -> None:
    if y.shape not in ((n_rows,), (n_rows, 1)):
        raise ValueError(
            f"y must hold one {noun} for each of the {n_rows:,} rows, but has shape {y.shape}. "
            "Rows are samples, and columns are members."
        )


def _check_complete(n_missing: Any, owner: str) -> None:
    if n_missing:
        raise ValueError(f"{owner} has {n_missing:,} missing labels. Fill or drop those rows.")


def _check_count(n_labels: int, owner: str) -> None:
    if n_labels > MAX_CLASSES:
        raise ValueError(
            f"{owner} has {n_labels:,} different labels, and the limit is {MAX_CLASSES:,}. "
            "Give class labels, not probabilities or measurements."
        )


def _check_comparable(predicted: list[Any], true: list[Any], n_rows: int) -> None:
    def sample(labels: list[Any]) -> str:
        return ", ".join(map(repr, labels[:4])) + (", ..." if len(labels) > 4 else "")

    text = [label for label in predicted + true if isinstance(label, str)]
    other = [label for label in predicted + true if not isinstance(label, str)]
    both = f"the true labels are {sample(true)} and the predictions are {sample(predicted)}"
    if text and other:
        raise ValueError(
            f"Labels mix text, such as {text[0]!r}, with numbers, such as {other[0]!r}, which can "
            f"never match: {both}. Convert them to one type."
        )
    known = set(true)
    if any(isinstance(p, float) and not p.is_integer() and p not in known for p in predicted):
        raise ValueError(
            f"The predictions look like probabilities: {both}. Give class labels, "
            "or use Predictions.from_probabilities."
        )
    if known.isdisjoint(predicted) and len(true) > 1 and n_rows >= _ROWS_TO_BE_SURE:
        raise ValueError(f"No prediction can match: {both}. Spell the classes the same in both.")


def as_labels(codes: ArrayLike, classes: NDArray[Any]) -> NDArray[Any]:
    """The classes that `codes` name, with None for the code after the last, which is no answer."""
    codes = np.asarray(codes)
    has_gaps = (codes == len(classes)).any()
    return (np.array([*classes.tolist(), None], object) if has_gaps else classes)[codes]


def label_codes(labels: ArrayLike, classes: NDArray[Any]) -> NDArray[np.intp]:
    """Each label's index in `classes`, or -1. As in `Votes`, 1, 1.0 and True are one label."""
    codes, distinct = pd.factorize(np.asarray(labels))
    index = {label: code for code, label in enumerate(classes.tolist())}
    return np.array([*(index.get(label, -1) for label in distinct.tolist()), -1])[codes]
