"""Finding the class or function that a user names as MODULE:NAME."""

import importlib
import sys
from pathlib import Path
from types import ModuleType
from typing import Any


def load_named(path: str) -> Any:
    """What "module:name" or "file.py:name" holds, or None. Never pass a visitor's text: it runs."""
    place, _, name = path.rpartition(":")
    if not place or not name:
        raise ValueError(f"Name your code as MODULE:CLASS, such as my_pruners:TopK, not {path!r}.")
    try:
        return getattr(_import(place), name, None)
    except Exception as error:
        raise ValueError(f"Cannot import {place}: {type(error).__name__}: {error}") from error


def _import(place: str) -> ModuleType:
    """Import with the file's folder, or the current one, on the path, as `python` would."""
    file = Path(place).resolve() if place.endswith(".py") else None
    if file and not file.is_file():
        raise FileNotFoundError(file)
    folder = str(file.parent if file else Path.cwd())
    if folder not in sys.path:
        sys.path.append(folder)
    importlib.invalidate_caches()
    module = importlib.import_module(file.stem if file else place)
    if file and Path(module.__file__ or "").resolve() != file:
        raise ImportError(f"another module is called {file.stem!r}; rename the file")
    return module
