"""A fingerprint of a user's pruner, and loading the very code that a fingerprint stands for."""

from __future__ import annotations

import ast
import hashlib
import importlib
import site
import sys
import sysconfig
import uuid
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from ensprune.pruners.base import Pruner
from ensprune.pruners.registry import load_pruner_class

_PACKAGE = Path(__file__).resolve().parents[1]
_LOADED: dict[str, tuple[type[Pruner], str]] = {}


def load_current(path: str) -> tuple[type[Pruner], str]:
    """The class at an import path, as its files now stand, and its fingerprint."""
    cls = load_pruner_class(path)
    current = fingerprint(cls)
    if path not in _LOADED or _LOADED[path][1] != current:
        # A notebook or a long-lived worker may hold modules from before an edit.
        files = _source_files(cls)
        for name in [name for name in sys.modules if _file_of(name) in files]:
            if name != "__main__":
                del sys.modules[name]
        importlib.invalidate_caches()
        cls = load_pruner_class(path)
        _LOADED[path] = cls, fingerprint(cls)
    return _LOADED[path]


def load_exactly(path: str, expected: str) -> type[Pruner]:
    """For a worker: the class that was planned, and never another under its key."""
    cls, found = _LOADED.get(path, (Pruner, None))
    if found != expected:
        cls, found = load_current(path)
    if found != expected:
        raise ValueError(
            f"{path} is not the code that the study started with. It was edited since, or this "
            "worker has another copy. Run the study again."
        )
    return cls


def fingerprint(cls: type) -> str:
    """A hash of the class's code and of the user's modules that it imports; "" for our own.

    Comments and the file's unrelated classes do not count. Code with no file, as in a notebook,
    gets a new fingerprint each time, so its results are never reused.
    """
    if cls.__module__.startswith("ensprune."):
        return ""
    home = _file_of(cls.__module__)
    if home is None:
        return uuid.uuid4().hex
    dumps = []
    for file in _source_files(cls):
        tree = ast.parse(file.read_bytes())
        dumps.append(ast.dump(_without_other_classes(tree, cls) if file == home else tree))
    return hashlib.sha256("\n".join(sorted(dumps)).encode()).hexdigest()


def _without_other_classes(tree: ast.Module, cls: type) -> ast.Module:
    classes = {
        node: node.name
        for node in tree.body
        if isinstance(node, ast.ClassDef) and node.name not in {c.__name__ for c in cls.__mro__}
    }
    while True:
        kept = ast.Module([node for node in tree.body if node not in classes], [])
        used = {node.id for node in ast.walk(kept) if isinstance(node, ast.Name)}
        if used.isdisjoint(classes.values()):
            return kept
        classes = {node: name for node, name in classes.items() if name not in used}


def _source_files(cls: type) -> set[Path]:
    """The class's file, and all that it imports from outside the installed libraries."""
    home = _file_of(cls.__module__)
    own_package = home.parent if home and home.with_name("__init__.py").exists() else None
    found: set[Path] = set()
    waiting = [home] if home else []
    while waiting:
        file = waiting.pop()
        found.add(file)
        waiting += [
            other
            for other in set(_imported_files(file)) - found
            if not _is_library(other) or (own_package and other.is_relative_to(own_package))
        ]
    return found


def _imported_files(file: Path) -> Iterator[Path]:
    for node in ast.walk(ast.parse(file.read_bytes())):
        if not isinstance(node, ast.Import | ast.ImportFrom):
            continue
        names, level = [alias.name for alias in node.names], 0
        if isinstance(node, ast.ImportFrom):
            module, level = node.module or "", node.level
            names = [module, *(f"{module}.{name}".lstrip(".") for name in names)]
        roots = [file.parents[level - 1]] if level else [file.parent, *map(Path, sys.path)]
        for name in filter(None, names):
            if not level and (loaded := _file_of(name)):
                yield loaded
                continue
            # Relative, or inside a function that has not run yet.
            stems = [root.joinpath(*name.split(".")) for root in roots]
            paths = [p for stem in stems for p in (stem.with_suffix(".py"), stem / "__init__.py")]
            yield from [path.resolve() for path in paths if path.is_file()][:1]


def _file_of(module: str) -> Path | None:
    file = getattr(sys.modules.get(module), "__dict__", {}).get("__file__")
    return _python_file(file) if isinstance(file, str) else None


@cache
def _python_file(file: str) -> Path | None:
    return Path(file).resolve() if file.endswith(".py") else None


def _is_library(file: Path) -> bool:
    folders = [sysconfig.get_path("stdlib"), site.getusersitepackages(), *site.getsitepackages()]
    return any(file.is_relative_to(Path(folder).resolve()) for folder in [str(_PACKAGE), *folders])
