"""Models in files."""

from __future__ import annotations

import pickle
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any, TypeAlias

import joblib
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.sparse import csr_matrix, sparray, spmatrix
from sklearn.base import BaseEstimator
from sklearn.utils import check_array
from sklearn.utils.extmath import safe_sparse_dot

from ensprune._compat import safe_indexing
from ensprune.ensembles.portable import packages_needed

Table: TypeAlias = pd.DataFrame | ArrayLike | sparray | spmatrix

MODEL_SUFFIXES = (".joblib", ".pkl", ".pickle", ".skops", ".onnx")

# Beyond what skops trusts by itself, classes of scikit-learn are trusted, and these.
_HELPERS = (np.dtype, safe_indexing, check_array, safe_sparse_dot, csr_matrix)
_TRUSTED = {f"{helper.__module__}.{helper.__name__}" for helper in _HELPERS}


def to_onnx(model: BaseEstimator, X: Table) -> bytes:
    """Convert a pruned or shrunk model to ONNX, and check that the file answers as it does.

    Args:
        model: A fitted estimator of this package, or a model from `prune`, `shrink` or
            `to_sklearn`.
        X: Real rows, as the model takes them. The file is run on every one.

    Returns:
        The file's content. Its outputs are `label` and `probabilities`, or for regression `value`.

    Raises:
        ValueError: If a step cannot be converted, or would answer otherwise. It names the step.
    """
    plain = model.to_sklearn() if hasattr(model, "to_sklearn") else model
    return import_onnx().checked_onnx(plain, X)


def model_bytes(model: Any, suffix: str = ".joblib", X: Any = None, *, check: bool = True) -> bytes:
    """The file's content: skops, ONNX, which is checked on the rows X, or else a pickle."""
    if suffix == ".onnx":
        return to_onnx(model, X) if check else import_onnx().convert(model, X)
    if suffix != ".skops":
        return pickle.dumps(model)
    try:
        return import_skops().dumps(model)
    except TypeError as error:
        raise ValueError(f"skops cannot save this model ({error}). Save it as .joblib.") from error


def file_size(model: Any, suffix: str = ".joblib", X: Any = None) -> int:
    """The length of `model_bytes`, without its check of an ONNX file."""
    return len(model_bytes(model, suffix, X, check=False))


def saving_notes(model: Any, suffix: str = ".joblib") -> list[str]:
    """What a user should know about the model's file in this format."""
    packages = "" if suffix == ".onnx" else ", ".join(packages_needed(model))
    return [f"Loading the saved model needs {packages} as well as scikit-learn."] * bool(packages)


def reload_model(content: bytes, suffix: str = ".joblib") -> Any:
    """The inverse of `model_bytes`, for content that it made."""
    if suffix == ".onnx":
        return import_onnx().OnnxModel(content)
    if suffix != ".skops":
        return pickle.loads(content)
    return import_skops().loads(content, trusted=import_skops().get_untrusted_types(data=content))


def load_model(path: Path) -> Any:
    """Open a skops or ONNX file, or a joblib or pickle file, which runs any code that it holds."""
    try:
        if path.suffix.lower() == ".onnx":
            return reload_model(path.read_bytes(), ".onnx")
        if path.suffix.lower() != ".skops":
            return joblib.load(path)
        unknown = import_skops().get_untrusted_types(file=path)
        if foreign := [name for name in unknown if not _is_trusted(name)]:
            raise ValueError(f"it uses {', '.join(foreign)}, which loading would have to trust")
        return import_skops().load(path, trusted=unknown)
    except OSError:
        raise
    except Exception as error:  # a broken pickle can raise anything
        raise ValueError(
            f"Cannot load {path} as a model ({type(error).__name__}: {error}). Give a file saved "
            "with joblib, pickle or skops, or as ONNX by ensprune, and "
            "install the packages that made it."
        ) from error


def _is_trusted(name: str) -> bool:
    is_class = name.rpartition(".")[2].lstrip("_")[:1].isupper()
    return name in _TRUSTED or (name.startswith("sklearn.") and is_class)


def check_format(pool: Any, suffix: str, X: Any = None) -> None:
    """Raise a ValueError, before any work, if what is kept of `pool` cannot be saved so."""
    if suffix == ".skops":
        import_skops()
    elif suffix == ".onnx":
        import_onnx().check_onnx(pool, X)


def import_onnx() -> Any:
    """This package's ONNX module, or a ValueError that says what to install."""
    if not all(map(find_spec, ("onnx", "onnxruntime", "skl2onnx"))):
        raise ValueError("An .onnx file needs two more packages: pip install skl2onnx onnxruntime")
    return import_module("ensprune.ensembles.onnx_check")


def import_skops() -> Any:
    try:
        import skops.io
    except ImportError:
        raise ValueError("A .skops file needs the skops package: pip install skops") from None
    return skops.io
