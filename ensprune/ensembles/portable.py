"""Copies of a model that load without this package, and what else they need."""

from __future__ import annotations

import copy
import io
import pickle
import sys
from collections.abc import Mapping
from functools import cache
from importlib.metadata import packages_distributions
from typing import Any

from sklearn.compose import ColumnTransformer

from ensprune._compat import with_listed_columns

# What comes with scikit-learn, and pandas, which a model that was fitted on frames may mention.
_AT_HAND = {"sklearn", "numpy", "scipy", "joblib", "pandas", *sys.stdlib_module_names}


def portable_copy(model: Any) -> Any:
    """A deep copy with a network for each ELM. A part from no installed package is refused."""
    buffer = io.BytesIO()
    _PortablePickler(buffer).dump(model)
    return pickle.loads(buffer.getbuffer())


def packages_needed(model: Any) -> list[str]:
    """The packages, beyond scikit-learn, that must be installed to load this model."""
    pickler = _PortablePickler(io.BytesIO())
    pickler.dump(model)
    return sorted({_installed()[top][0] for top in set(map(_home, pickler.parts)) - _AT_HAND})


class _PortablePickler(pickle.Pickler):
    """Meets every part of a model, and notes where it comes from."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file, protocol=5)
        self.parts: set[Any] = set()

    def reducer_override(self, part: Any) -> Any:
        if hasattr(type(part), "to_sklearn"):
            return copy.copy, (part.to_sklearn(),)
        if isinstance(part, ColumnTransformer) and (plain := with_listed_columns(part)):
            return copy.copy, (plain,)  # skops cannot save an Index
        kind = part if hasattr(part, "__qualname__") else type(part)  # a class or a function
        self.parts.add(kind)
        top = _home(kind)
        if top not in _AT_HAND and (
            top == "ensprune" or top not in _installed() or "<" in kind.__qualname__
        ):
            raise ValueError(
                f"The model uses {kind.__module__}.{kind.__qualname__}, which is not part of "
                "scikit-learn or of another installed package, so it cannot be exported. "
                "Replace that part, or rebuild the model from the list of kept members."
            )
        return NotImplemented


def _home(kind: Any) -> str:
    return (getattr(kind, "__module__", None) or "builtins").partition(".")[0]


@cache
def _installed() -> Mapping[str, list[str]]:
    return packages_distributions()  # it reads every package's record, so do it once
