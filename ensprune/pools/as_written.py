"""Steps that read a column as its file has it, so that `pandas.read_csv` is all a model needs.

They hold only scikit-learn's and NumPy's own parts, and change nothing in a table that a reader
has already tidied.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_matrix
from sklearn.frozen import FrozenEstimator
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder
from sklearn.utils.extmath import safe_sparse_dot

from ensprune.datasets.spellings import Spellings

# What `pandas.read_csv` turns into NaN.
_MISSING = {"", "NA", "N/A", "n/a", "NULL", "null", "None", "<NA>", "#N/A", "#N/A N/A", "#NA"}
_MISSING |= {"NaN", "-NaN", "nan", "-nan", "1.#IND", "-1.#IND", "1.#QNAN", "-1.#QNAN"}
_MOST_WORDS = 10  # any other is refused, as all text is that is no number


def number_steps(spellings: Iterable[Spellings]) -> list[Any]:
    """Steps on cells of any type that turn words such as "?" into gaps. None, if none is needed."""
    columns, steps = list(spellings), []
    if words := sorted({gap for own in columns for gap in own.gaps} - _MISSING)[:_MOST_WORDS]:
        # An imputer swaps one value for another, and takes NaN only as the value to be swapped.
        steps += [
            SimpleImputer(
                missing_values=old, strategy="constant", fill_value=new, keep_empty_features=True
            )
            for old, new in pairwise([np.nan, *words, np.nan])
        ]
    if any(own.groups_by_points for own in columns):
        steps.append(FunctionTransformer(np.positive))  # refuses text, or "1.234" would be near 1
    return steps


def category_steps(columns: list[tuple[pd.Series, np.ndarray, Spellings | None]]) -> list[Any]:
    """Steps that give an indicator to each column's counted labels, however they are spelt.

    A value that the file never had sets no indicator, and scikit-learn warns of it.
    """
    known, targets, width = [], [], 0
    for column, counted, spellings in columns:
        places = _places(column, counted, spellings or Spellings([], {}))
        known.append(np.array(list(places), dtype=object))
        targets += [-1 if place < 0 else width + place for place in places.values()]
        width += len(counted)
    # It cannot be fitted to texts and numbers together, but it can look both up.
    encoder = OneHotEncoder(
        categories=[np.arange(len(keys)) for keys in known], handle_unknown="warn"
    )
    encoder.set_output(transform="default").fit([[0] * len(known)]).categories_ = known
    rows = np.flatnonzero(np.array(targets) >= 0)
    fold = csr_matrix((np.ones(len(rows)), (rows, np.take(targets, rows))), (len(targets), width))
    summing = FunctionTransformer(safe_sparse_dot, kw_args={"b": fold, "dense_output": True})
    return [FrozenEstimator(encoder), summing]


def _places(column: pd.Series, counted: np.ndarray, spellings: Spellings) -> dict[Any, int]:
    """Each value that may stand in the column, with the place of its indicator, or -1 for none."""
    labels = column.astype("category").cat.categories.tolist()
    counted_at = {label: place for place, label in enumerate(counted.tolist())}
    places = {label: counted_at.get(label, -1) for label in labels}
    texts = {label: [str(label), *spellings.labels.get(str(label), ())] for label in labels}

    # To pandas a category "None" is a gap, so the model must not tell the two apart.
    like_gaps = [label for label in labels if not _MISSING.isdisjoint(texts[label])]
    gap = max((places[label] for label in like_gaps), default=-1)
    places |= dict.fromkeys(like_gaps, gap)

    meanings: dict[Any, set[int]] = {}
    for label in labels:
        for value in (value for text in texts[label] for value in _as_parsed(text)):
            meanings.setdefault(value, set()).add(places[label])
    # The number 1 stays unknown if "1" and "01" are different categories.
    spelt = {value: min(own) for value, own in meanings.items() if len(own) == 1}
    return places | spelt | dict.fromkeys([*spellings.gaps, None, np.nan], gap)


def _as_parsed(text: str) -> Iterator[Any]:
    """What a parser of CSV may make of a cell."""
    yield from (text, text.lstrip())
    if text.strip().lower() in ("true", "false"):
        yield text.strip().lower() == "true"
    for kind in (int, float):
        with suppress(ValueError):
            if np.isfinite(float(number := text.replace(",", "."))):
                yield kind(number)
                return
