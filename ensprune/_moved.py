"""The classes that pickles of earlier releases name, in modules that have since gone.

`pickle.load` imports a class's module by name, so each such module must still answer.
"""

import sys
from collections.abc import Callable
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

_MOVED = {
    "estimator.voting:Committee": "ensembles.committee",
    "members:Member": "ensembles.members",
    "members:Members": "ensembles.members",
    "pruners.adp:Level": "pruners.adp.levels",
    "pruners.ordering:Addition": "pruners.ordering.base",
    "pruners.subsets:Subsets": "pruners.adp.subsets",
    "votes:VoteSource": "scoring.outputs",
    "votes:Votes": "scoring.votes",
}


def _homes(old: str) -> dict[str, str]:
    """Today's module of each class that this one held. A method's module once bore its name."""
    place = old.removeprefix("ensprune.")
    homes = {
        key.partition(":")[2]: home for key, home in _MOVED.items() if key.startswith(f"{place}:")
    }
    if place.startswith("pruners."):
        methods = import_module("ensprune.pruners.registry").BUILT_IN
        home, _, name = methods.get(place.removeprefix("pruners."), "").partition(":")
        homes |= {name: f"pruners.{home}"} if name else {}
    return homes


def forward(old: str) -> Callable[[str], Any]:
    """A module's `__getattr__`, which finds each class where it lives today."""

    def find(name: str) -> Any:
        if name[0].isupper() and (home := _homes(old).get(name)):
            return getattr(import_module(f"ensprune.{home}"), name)
        raise AttributeError(f"module {old!r} has no attribute {name!r}")

    return find


class _OldModules:
    """Python asks this last, for a module that it found nowhere else."""

    def find_spec(self: Any, name: str, *_: Any, **__: Any) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name.startswith("ensprune.") and _homes(name) else None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__getattr__"] = forward(module.__name__)


sys.meta_path.append(_OldModules())
