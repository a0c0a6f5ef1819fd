"""A fingerprint of a user's code, and loading the very code that a fingerprint stands for."""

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
from typing import Any, NamedTuple

from ensprune._named_code import load_named

_PACKAGE = Path(__file__).resolve().parents[1]
_LOADED: dict[str, tuple[Any, str]] = {}


class Code(NamedTuple):
    """A class or a function for the workers, and a fingerprint that changes when it does.

    Attributes:
        source: The import path of a user's code, which each worker imports, or else the thing.
    """

    source: Any
    fingerprint: str = ""

    @classmethod
    def of(cls, given: Any, folder: Path) -> Code:
        """From "file.py:name", "module:name", or the thing itself."""
        if not isinstance(given, str):
            # What is in memory need not be what its file says, so its results are never reused.
            return cls(given, "" if _is_ours(given) else uuid.uuid4().hex)
        module, _, name = given.rpartition(":")
        path = f"{folder / Path(module).expanduser()}:{name}" if module.endswith(".py") else given
        return cls(path, _load_current(path)[1])

    def load(self) -> Any:
        """The code that was planned, and never another under its fingerprint."""
        if not isinstance(self.source, str):
            return self.source
        code, found = _LOADED.get(self.source, (None, None))
        if found != self.fingerprint:
            code, found = _load_current(self.source)
        if found != self.fingerprint:
            raise ValueError(
                f"{self.source} is not the code that the study started with. It was edited since, "
                "or this worker has another copy. Run the study again."
            )
        return code


def _load_current(path: str) -> tuple[Any, str]:
    """The code at an import path, as its files now stand, and its fingerprint."""
    code = load_named(path)
    if not callable(code):
        raise ValueError("{} has no class or function called {!r}.".format(*path.rsplit(":", 1)))
    if path not in _LOADED or _LOADED[path][1] != fingerprint(code):
        # A notebook or a long-lived worker may hold modules from before an edit.
        files = set() if _is_ours(code) else _source_files(code)
        for name in [name for name in sys.modules if _file_of(name) in files]:
            if name != "__main__":
                del sys.modules[name]
        importlib.invalidate_caches()
        code = load_named(path)
        _LOADED[path] = code, fingerprint(code)
    return _LOADED[path]


def _is_ours(code: Any) -> bool:
    return getattr(code, "__module__", "").startswith("ensprune.")


def fingerprint(code: Any) -> str:
    """A hash of the code and of the user's modules that it imports; "" for our own.

    Comments and the file's unrelated classes do not count. Code with no file, as in a notebook,
    gets a new fingerprint each time, so its results are never reused.
    """
    if _is_ours(code):
        return ""
    home = _file_of(code.__module__)
    if home is None:
        return uuid.uuid4().hex
    dumps = []
    for file in _source_files(code):
        tree = ast.parse(file.read_bytes())
        dumps.append(ast.dump(_without_other_classes(tree, code) if file == home else tree))
    return hashlib.sha256("\n".join(sorted(dumps)).encode()).hexdigest()


def _without_other_classes(tree: ast.Module, code: Any) -> ast.Module:
    own = {cls.__name__ for cls in getattr(code, "__mro__", ())}
    classes = {
        node: node.name
        for node in tree.body
        if isinstance(node, ast.ClassDef) and node.name not in own
    }
    while True:
        kept = ast.Module([node for node in tree.body if node not in classes], [])
        used = {node.id for node in ast.walk(kept) if isinstance(node, ast.Name)}
        if used.isdisjoint(classes.values()):
            return kept
        classes = {node: name for node, name in classes.items() if name not in used}


def _source_files(code: Any) -> set[Path]:
    """The code's file, and all that it imports from outside the installed libraries."""
    home = _file_of(code.__module__)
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
