"""A Python script that reproduces a result.

An upload is read by its name, from the folder where the script runs. A user's text appears only
inside string literals.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from ensprune.datasets import Dataset
from ensprune.pruners.base import Pruner
from ensprune.pruners.registry import BUILT_IN
from ensprune.runs.defaults import method_name
from ensprune.runs.rows import SplitKind
from ensprune.runs.trial import Trial
from ensprune.scoring.metrics import as_metric

_RUN = """\
{pruner_import}
from ensprune import prune
{imports}

{data}
pruner = {pruner}
run = prune(data, method=pruner{keywords})
print(run.report)  # run.result has the members and their weights
"""

_STEPS = """\
{pruner_import}
{imports}
from ensprune.runs.rows import Rows
from ensprune.runs.trial import make_trial

{data}
trial = make_trial(Rows.of(data{row_keywords}){keywords}){votes}
pruner = {pruner}
among = {among}
result = pruner.prune(trial.selection.take(members=among))
members, weights = [among[place] for place in result.members], result.weights

selection_{name} = trial.selection.score(members, weights, {name!r})
test_{name} = trial.test.score(members, weights, {name!r})
print("members:", members)
print(f"{title}: selection {{selection_{name}:{style}}}, test {{test_{name}:{style}}}")
"""


def run_script(trial: Trial, pruner: Pruner, seed: int, split: SplitKind = "auto") -> str:
    """One call of `prune` on the trial's rows and pool. It judges bare predictions by folds."""
    keywords = _keywords(metric=trial.metric or "accuracy", random_state=seed)
    keywords = ", pool=pool" * (trial.pool is not None) + keywords + _row_keywords(trial, split)
    return _RUN.format(**_parts(trial, pruner), keywords=keywords)


def trial_script(
    trial: Trial,
    pruner: Pruner,
    seed: int,
    split: SplitKind = "auto",
    among: Sequence[int] | None = None,
) -> str:
    """The script for a pruner on a trial that `make_trial` made with this seed.

    It is `run_script` wherever `prune` does just that. `among` lists the members that the pruner
    saw, if not all.
    """
    if among is None and trial.pool is not None and pruner.needs_holdout:
        return run_script(trial, pruner, seed, split)
    metric, everyone = as_metric(trial.metric or "accuracy"), f"range({trial.selection.n_members})"
    keywords = _keywords(metric=trial.metric, random_state=seed)
    return _STEPS.format(
        **_parts(trial, pruner),
        row_keywords=_row_keywords(trial, split),
        keywords=", pool" * (trial.pool is not None) + keywords,
        votes=".on_votes()" * (trial.metric is None and trial.dataset.holds == "probabilities"),
        among=everyone if among is None else [int(index) for index in among],
        name=metric.name,
        title=metric.title,
        style=".1%" if metric.is_share else ".3f",
    )


def _parts(trial: Trial, pruner: Pruner) -> dict[str, str]:
    """The imports, and the lines that make `data`, `pool` and `pruner`."""
    reader, reading = _reading(trial.dataset)
    imports, lines = [f"from ensprune.datasets import {reader}"], [f"data = {reading}"]
    if (pool := trial.pool) is not None:
        imports.append("from ensprune.pools import make_pool")
        raw = pool.dials | ({} if pool.standardize else {"standardize": False})
        recipe = _call("make_pool", pool.kind, pool.size, random_state=pool.random_state, **raw)
        lines.append(f"pool = {recipe}")
    pruner_import, making = _making(pruner)
    return {
        "pruner_import": pruner_import,
        "imports": "\n".join(imports),
        "data": "\n".join(lines),
        "pruner": making,
    }


def _reading(data: Dataset) -> tuple[str, str]:
    if not data.columns:
        return "load_dataset", _call("load_dataset", data.name)
    reader = "read_table" if data.holds == "attributes" else "read_outputs"
    source = list(data.files) if data.files[1:] else data.name
    return reader, _call(reader, source, target=data.y.name, **data.options)


def _row_keywords(trial: Trial, split: SplitKind) -> str:
    return _keywords(split=None if split == "auto" else split, pos_label=trial.rows.pos_label)


def _keywords(**values: Any) -> str:
    """Those that are not None, to follow other arguments."""
    return "".join(f", {name}={_plain(v)!r}" for name, v in values.items() if v is not None)


def _making(pruner: Pruner) -> tuple[str, str]:
    """The import and the call that make the pruner, with the parameters that are not defaults."""
    kind = type(pruner)
    defaults = kind().get_params(deep=False)
    params = {
        name: value
        for name, value in pruner.get_params(deep=False).items()
        if repr(_plain(value)) != repr(defaults[name])
    }
    if (name := method_name(kind)) in BUILT_IN:
        return "from ensprune import get_pruner", _call("get_pruner", name, **params)
    return f"from {kind.__module__} import {kind.__name__}", _call(kind.__name__, **params)


def _call(function: str, /, *args: Any, **kwargs: Any) -> str:
    written = [repr(_plain(value)) for value in args]
    written += [f"{name}={_plain(value)!r}" for name, value in kwargs.items()]
    return f"{function}({', '.join(written)})"


def _plain(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else value
