"""From a study to its cells, each with the runs that share its split and its pool.

A run's key is a hash of all that its result depends on, and of nothing else: renaming a method,
or adding methods, sizes or repeats, leaves the other keys as they were.
"""

from __future__ import annotations

import hashlib
import inspect
import json
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import sklearn

from ensprune._checks import check_choice
from ensprune._version import __version__
from ensprune.pruners.base import MetricPruner, Pruner, check_suits
from ensprune.pruners.baselines import Bagging, RandomSubset
from ensprune.pruners.registry import build_pruner, pruner_class
from ensprune.runs.rows import Rows
from ensprune.scoring.metrics import METRICS, as_metric
from ensprune.studies.config import STORED, Entry, PoolRecipe, Study
from ensprune.studies.curves import CURVES
from ensprune.studies.data import contents, load_datasets, seed_for
from ensprune.studies.schema import describe, naming
from ensprune.studies.user_code import Code, named_files

Loader = Callable[[Any], Code]  # of the code that a study names


def versions() -> tuple[str, ...]:
    """The releases that results depend on."""
    return __version__, np.__version__, sklearn.__version__


@dataclass(frozen=True)
class Method:
    """A method of a study, checked and ready to be sent to a worker.

    Attributes:
        metric: The one that it names for itself, if any.
        about: Its label, fidelity and citation, for the manifest.
    """

    code: Code
    parameters: dict[str, Any]
    metric: str | None
    identity: str
    needs_holdout: bool
    about: dict[str, str]

    def build(self, seed: int) -> Pruner:
        return self.code.load()(**{"random_state": seed, **self.parameters})


class View(NamedTuple):
    """Which votes a run sees."""

    size: int
    holdout: bool = True  # or the pool trains on the selection rows too
    bare: bool = False  # predictions only, without the members and rows behind them


@dataclass(frozen=True)
class PlannedRun:
    key: str
    name: str
    mode: str
    view: View
    work: Method | Entry  # an Entry is a curve


@dataclass(frozen=True)
class Cell:
    """One split of one dataset, and one pool trained on it.

    Attributes:
        trainer: The user's function that trains the pool, if it is their own.
        metrics: The metrics by name. With none, the runs are judged by a plain vote's accuracy.
    """

    key: str
    rows: Rows
    pool: PoolRecipe
    trainer: Code | None
    metrics: dict[str, Code]
    repeat: int
    folds: int
    selection: float
    split_seed: int
    seed: int
    versions: tuple[str, ...]
    runs: tuple[PlannedRun, ...]


class Plan(NamedTuple):
    """All that a study has to compute.

    Attributes:
        cells: Repeat by repeat, so that a study cut short still covers each dataset.
        design: A hash of all that the results depend on, but for the datasets and the repeats.
        data: A hash of each dataset.
    """

    cells: list[Cell]
    design: str
    data: dict[str, str]


def plan_study(study: Study, folder: Path) -> Plan:
    load = partial(Code.of, folder=folder, depends_on=named_files(study.depends_on, folder))
    metrics: dict[str, Code] = {}
    with naming("metrics"):
        for given in study.metrics:
            _add_metric(given, load, metrics)
    methods = {name: _method(entry, load, metrics) for name, entry in study.methods.items()}
    judges = [as_metric(code.load()) for code in metrics.values()]
    if metrics and not study.metrics and all(judge.needs != "numbers" for judge in judges):
        metrics = {"accuracy": Code(METRICS["accuracy"])} | metrics  # for the other methods
    for name, method in methods.items():
        with naming(f"methods.{name}"):
            check_suits(method.build(0), regression=any(j.needs == "numbers" for j in judges))
    for curve in study.curves.values():
        _check_curve(curve)
    trainers = {name: _trainer(pool, load) for name, pool in study.pools.items()}

    cells, data, folds = [], {}, study.split.folds
    for name, rows in load_datasets(study, folder, judges).items():
        data[name] = _hash(*contents(rows))
        for pool in (pool for pool in study.pools.values() if name in pool.datasets):
            trainer, runs = trainers[pool.name], _runs(study, pool, rows, methods)
            if trainer is not None:
                _check_trainer(trainer, pool, rows)
            recipe = _recipe(pool, trainer, metrics)
            for repeat in range(study.repeats if runs else 0):
                split = folds, study.split.selection, seed_for(study.seed, name, 0, repeat // folds)
                seed = seed_for(study.seed, name, 1, repeat)
                key = _hash(versions(), data[name], repeat, split, seed, recipe)
                parts = rows, pool, trainer, metrics, repeat, *split, seed, versions(), runs
                cells.append(Cell(key, *parts))
    codes = [code.fingerprint for code in (*metrics.values(), *trainers.values()) if code]
    identities = [method.identity for method in methods.values()]
    design = _hash(versions(), study.design(), codes, identities)
    return Plan(sorted(cells, key=lambda cell: cell.repeat), design, data)


def _recipe(pool: PoolRecipe, trainer: Code | None, metrics: dict[str, Code]) -> tuple[Any, ...]:
    """All that a cell's results depend on besides its rows."""
    kind = pool.kind
    if trainer is not None:  # whose smaller pools need not be the start of its larger ones
        kind = getattr(trainer.load(), "__name__", ""), trainer.fingerprint, max(pool.sizes)
    return (
        kind,
        pool.standardize,
        pool.library,
        sorted(pool.parameters.items()),
        _once_unless_plain(pool.parameters),
        [(name, code.fingerprint) for name, code in metrics.items()],
    )


def _runs(
    study: Study, pool: PoolRecipe, rows: Rows, methods: dict[str, Method]
) -> tuple[PlannedRun, ...]:
    runs, is_stored = [], pool.kind == STORED
    for size in [rows.X.n_members] if is_stored else pool.sizes:
        for entry in (entry for entry in study.methods.values() if pool.name in entry.pools):
            method = methods[entry.name]
            for mode in ["predictions"] if is_stored else entry.modes:
                view = View(size, mode != "unfitted" or method.needs_holdout, mode == "predictions")
                key = _hash(view, method.identity)
                runs.append(PlannedRun(key, entry.name, mode, view, method))
        for curve in (curve for curve in study.curves.values() if pool.name in curve.pools):
            key = _hash(size, curve.name, sorted(curve.parameters.items()))
            runs.append(PlannedRun(key, curve.name, "frozen", View(size), curve))
    return tuple(runs)


def _method(entry: Entry, load: Loader, metrics: dict[str, Code]) -> Method:
    """A metric that it names is added to `metrics`."""
    target, parameters = entry.target, dict(entry.parameters)
    if isinstance(target, Pruner):
        own = target.get_params(deep=False)
        seeded = {k: value for k, value in own.items() if k != "random_state" or value is not None}
        target, parameters = type(target), seeded | parameters
    with naming(f"methods.{entry.name}"):
        is_registered = isinstance(target, str) and ":" not in target
        code = load(pruner_class(target) if is_registered else target)
        cls = code.load()
        if not (isinstance(cls, type) and issubclass(cls, Pruner)):
            raise ValueError(f"{describe(target)} is not a subclass of ensprune.Pruner.")
        named = parameters.pop("metric", None) if issubclass(cls, MetricPruner) else None
        metric = None if named is None else _add_metric(named, load, metrics)
        pruner = build_pruner(cls, describe(target), parameters)

    settings = pruner.get_params()
    if isinstance(pruner, MetricPruner):
        settings["metric"] = metric
    source = code.fingerprint + _once_unless_plain(parameters)
    identity = _hash(cls.__qualname__, source, sorted(settings.items()))
    # These two look at no row, so they would gain nothing from holding some back.
    needs_holdout = pruner.needs_holdout and cls not in (Bagging, RandomSubset)
    about = {"label": pruner.label, "fidelity": pruner.fidelity, "citation": pruner.citation}
    return Method(code, parameters, metric, identity, needs_holdout, about)


def _add_metric(given: Any, load: Loader, metrics: dict[str, Code]) -> str:
    """Put the metric among `metrics`, and return its name."""
    is_named = isinstance(given, str) and ":" not in given
    code = Code(as_metric(given)) if is_named else load(given)
    metric = as_metric(code.load())
    if (
        is_built_in := METRICS.get(name := metric.name) is metric
    ):  # as a scorer of scikit-learn's is
        code = Code(metric)
    known = metrics.setdefault(name, code)
    is_other = known.source != code.source and any((known.fingerprint, code.fingerprint))
    if is_other or (not is_built_in and name in (*METRICS, "rows")):  # "test_rows" is a column
        raise ValueError(f"The name {name!r} is taken. Give your metric's function another.")
    return name


def _trainer(pool: PoolRecipe, load: Loader) -> Code | None:
    if not pool.is_own:
        return None
    with naming(f"pools.{pool.name}"):
        return load(pool.kind)


def _check_trainer(code: Code, pool: PoolRecipe, rows: Rows) -> None:
    given = dict.fromkeys(["size", "random_state", *["sample_weight"] * (rows.weights is not None)])
    try:
        inspect.signature(code.load()).bind("X", "y", **given, **pool.parameters)
    except TypeError as error:
        raise ValueError(
            f"pools.{pool.name}: Its function must take (X, y, {', '.join(given)}) and the line's "
            f"other settings, and return a fitted pool: {error}."
        ) from error


def _once_unless_plain(parameters: dict[str, Any]) -> str:
    """Nothing tells whether an object has changed, so a key that rests on one is never reused."""
    try:
        json.dumps(parameters)
    except TypeError:
        return uuid.uuid4().hex
    return ""


def _check_curve(curve: Entry) -> None:
    check_choice("a curve's name", curve.name, list(CURVES))
    known = list(inspect.signature(CURVES[curve.name].compute).parameters)[2:]
    if unknown := sorted(set(curve.parameters) - set(known)):
        takes = ", ".join(["pools", *known])
        raise ValueError(f"curves.{curve.name} has no setting {unknown[0]!r}. It takes {takes}.")


def _hash(*parts: Any) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:24]
