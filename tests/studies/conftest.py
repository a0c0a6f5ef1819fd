import sys
import uuid

import pytest

# Each run of a pruner leaves its name in calls.txt, so a test can see what was computed.
PRUNERS = """
import os, signal
from pathlib import Path
from ensprune.pruners import Pruner
from {helper} import COUNT

CALLS = Path(__file__).with_name("calls.txt")

def note(pruner):
    with CALLS.open("a") as file:
        print(type(pruner).__name__, os.getpid(), file=file)
    return len(CALLS.read_text().splitlines())

class First(Pruner):
    def select(self, votes, rng):
        note(self)
        return range(3)

class Lottery(Pruner):
    def select(self, votes, rng):
        note(self)
        return rng.permutation(votes.n_members)[:COUNT]

class Fragile(Pruner):
    def select(self, votes, rng):
        if votes.n_classes == 3 and not CALLS.with_name("mended").exists():
            raise KeyError("three classes")
        return [0]

class Fatal(Pruner):
    def select(self, votes, rng):
        os._exit(1)

class Interrupted(Pruner):
    def select(self, votes, rng):
        if note(self) == 4:
            signal.raise_signal(getattr(signal, CALLS.with_name("signal").read_text()))
        return rng.permutation(votes.n_members)[:3]
"""


class Workbench:
    """A user's folder: a study file, their pruners, and a module that those import."""

    def __init__(self, folder):
        self.folder, self.out, self.file = folder, folder / "out", folder / "study.toml"
        self.module = folder / f"pruners_{uuid.uuid4().hex}.py"
        self.helper = self.module.with_stem(f"{self.module.stem}_helper")
        self.module.write_text(PRUNERS.format(helper=self.helper.stem))
        self.helper.write_text("COUNT = 3\n")

    def write(self, *methods, top='datasets = ["iris", "heart"]\nrepeats = 3', pool="size = 9"):
        """A method is a line of TOML, or the name of one of the classes above."""
        lines = [
            line if "=" in line else f'{line} = {{ pruner = "{self.module.name}:{line}" }}'
            for line in methods
        ]
        start = f'version = 1\ndepends_on = "{self.helper.name}"'
        sections = [start, top, "[pools.elm]", pool, "[methods]", *lines]
        self.file.write_text("\n".join(sections), encoding="utf-8")
        return self.file

    def edit(self, path, old, new):
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))

    def calls(self):
        """The names and process ids noted since the last look."""
        log = self.folder / "calls.txt"
        lines = log.read_text().splitlines() if log.exists() else []
        log.unlink(missing_ok=True)
        return [tuple(line.split()) for line in lines]

    def computed(self):
        return sorted(name for name, _ in self.calls())


@pytest.fixture
def bench(tmp_path, monkeypatch):
    monkeypatch.setattr("sys.path", [*sys.path])
    return Workbench(tmp_path)
