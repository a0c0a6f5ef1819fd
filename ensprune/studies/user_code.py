"""A user's code, with a hash of the files that their study names for it."""

from __future__ import annotations

import hashlib
import sys
import uuid
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from ensprune._named_code import load_named

_LOADED: dict[str, tuple[Any, str]] = {}


class Code(NamedTuple):
    """A class or a function for the workers, and a fingerprint that changes when it does.

    Attributes:
        source: The import path of a user's code, which each worker imports, or else the thing.
        depends_on: Further files that the fingerprint covers.
    """

    source: Any
    fingerprint: str = ""
    depends_on: tuple[Path, ...] = ()

    @classmethod
    def of(cls, given: Any, folder: Path, depends_on: tuple[Path, ...]) -> Code:
        """From "file.py:name", "module:name", or the thing itself."""
        if not isinstance(given, str):
            # What is in memory need not be what its file says, so its results are never reused.
            return cls(given, "" if _is_ours(given) else uuid.uuid4().hex)
        module, _, name = given.rpartition(":")
        path = f"{folder / Path(module).expanduser()}:{name}" if module.endswith(".py") else given
        return cls(path, _load_current(path, depends_on)[1], depends_on)

    def load(self) -> Any:
        """The code that was planned, and never another under its fingerprint."""
        if not isinstance(self.source, str):
            return self.source
        code, found = _LOADED.get(self.source, (None, None))
        if found != self.fingerprint:
            code, found = _load_current(self.source, self.depends_on)
        if found != self.fingerprint:
            raise ValueError(
                f"{self.source} is not the code that the study started with. It was edited since, "
                "or this worker has another copy. Run the study again."
            )
        return code


def named_files(patterns: list[str], folder: Path) -> tuple[Path, ...]:
    """The files of a study's `depends_on`, in which a name may hold wildcards."""
    files: set[Path] = set()
    for pattern in patterns:
        path = folder / Path(pattern).expanduser()
        matches = Path(path.anchor).glob(str(path.relative_to(path.anchor)))
        if not (found := {match.resolve() for match in matches if match.is_file()}):
            raise ValueError(f"depends_on: there is no file {path}.")
        files |= found
    return tuple(sorted(files))


def _load_current(path: str, depends_on: tuple[Path, ...]) -> tuple[Any, str]:
    """The code at an import path, as its files now stand, and its fingerprint."""
    code = load_named(path)
    if not callable(code):
        raise ValueError("{} has no class or function called {!r}.".format(*path.rsplit(":", 1)))
    place = path.rpartition(":")[0]
    named = Path(place).resolve() if place.endswith(".py") else _file_of(place)
    if named is None:  # as in a notebook, where no file would tell of an edit
        fingerprint = uuid.uuid4().hex
    else:
        home = None if _is_ours(code) else _file_of(code.__module__)
        files = list(dict.fromkeys([named, home or named, *depends_on]))
        fingerprint = hashlib.sha256(b"\0".join(file.read_bytes() for file in files)).hexdigest()
        if _LOADED.get(path, (None, None))[1] != fingerprint and not _is_ours(code):
            # A notebook or a long-lived worker may hold these modules from before an edit.
            edited = [file for file in files if "site-packages" not in file.parts]
            for name in [name for name in list(sys.modules) if _file_of(name) in edited]:
                if name != "__main__":
                    del sys.modules[name]
            code = load_named(path)
    _LOADED[path] = code, fingerprint
    return code, fingerprint


def _is_ours(code: Any) -> bool:
    return getattr(code, "__module__", "").startswith("ensprune.")


def _file_of(module: str) -> Path | None:
    file = getattr(sys.modules.get(module), "__dict__", {}).get("__file__")
    return _resolved(file) if isinstance(file, str) else None


@cache
def _resolved(file: str) -> Path:
    return Path(file).resolve()
