"""Models in files, and output paths that are safe to write."""

from __future__ import annotations

import os
import pickle
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import joblib

MODEL_SUFFIXES = (".joblib", ".pkl", ".pickle", ".skops")

# Beyond what skops trusts by itself, classes of scikit-learn are trusted, and these.
_TRUSTED = {
    "numpy.dtype",
    "sklearn.utils._indexing._safe_indexing",
    "sklearn.utils.validation.check_array",
}


def model_bytes(model: Any, suffix: str = ".joblib") -> bytes:
    """The file's content. Unless it is skops, a plain pickle, which `joblib.load` reads too."""
    if suffix != ".skops":
        return pickle.dumps(model, protocol=5)
    try:
        return _skops().dumps(model)
    except TypeError as error:
        raise ValueError(f"skops cannot save this model ({error}). Save it as .joblib.") from error


def reload_model(content: bytes, suffix: str = ".joblib") -> Any:
    """The inverse of `model_bytes`, for content that it made."""
    if suffix != ".skops":
        return pickle.loads(content)
    return _skops().loads(content, trusted=_skops().get_untrusted_types(data=content))


def load_model(path: Path) -> Any:
    """Open a skops file, or a joblib or pickle file, which runs any code that it holds."""
    try:
        if path.suffix.lower() != ".skops":
            return joblib.load(path)
        unknown = _skops().get_untrusted_types(file=path)
        if foreign := [name for name in unknown if not _is_trusted(name)]:
            raise ValueError(f"it uses {', '.join(foreign)}, which loading would have to trust")
        return _skops().load(path, trusted=unknown)
    except OSError:
        raise
    except Exception as error:  # a broken pickle can raise anything
        raise ValueError(
            f"Cannot load {path} as a model ({type(error).__name__}: {error}). Give a file saved "
            "with joblib, pickle or skops, and install the packages that made it."
        ) from error


def check_output(path: Path, suffixes: Iterable[str], inputs: Iterable[Path]) -> None:
    """Raise a ValueError now for a file that could not be written after the work, or must not."""
    if path.exists() and any(source.exists() and path.samefile(source) for source in inputs):
        raise ValueError(f"{path} is an input, and would be overwritten. Choose another name.")
    if path.is_dir():
        raise ValueError(f"{path} is a folder. Name a file in it.")
    if path.suffix.lower() not in suffixes:
        raise ValueError(f"The name {path} must end in {' or '.join(suffixes)}.")
    folder = path.resolve().parent
    if not folder.is_dir():
        raise ValueError(f"There is no folder {folder}. Create it, or save elsewhere.")
    if not os.access(folder, os.W_OK) or (path.exists() and not os.access(path, os.W_OK)):
        raise ValueError(f"There is no permission to write {path}. Save elsewhere.")
    if path.suffix.lower() == ".skops":
        _skops()


def write_whole(path: Path, content: bytes) -> None:
    """Write the file entirely or not at all, so that a full disk spares the one that was there."""
    path = path.resolve()
    partial = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        partial.write_bytes(content)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def _is_trusted(name: str) -> bool:
    is_class = name.rpartition(".")[2].lstrip("_")[:1].isupper()
    return name in _TRUSTED or (name.startswith("sklearn.") and is_class)


def _skops() -> Any:
    try:
        import skops.io
    except ImportError:
        raise ValueError("A .skops file needs the skops package: pip install skops") from None
    return skops.io
