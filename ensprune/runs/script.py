"""A Python script that reproduces a result."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from ensprune.datasets import Dataset
from ensprune.pruners.base import Pruner
from ensprune.pruners.registry import BUILT_IN, pruner_class
from ensprune.runs.trial import Trial, averages
from ensprune.scoring.metrics import as_metric

_READERS = {
    "attributes": "read_table",
    "labels": "read_predictions",
    "probabilities": "read_probabilities",
}

_OTHER_POSITIVE = """\
values = {{name: data.blend([name]) for name in data.member_names}}
y = data.classes[data.truth]
data = Predictions.from_probabilities(values, y, classes=data.classes{positive})"""

_ESTIMATOR = """\
model = PrunedEnsembleClassifier(FrozenEstimator(pool), pruner=pruner{judging})
model.fit(X.iloc[selection], y.iloc[selection])
members, weights = model.members_, model.result_.weights
exported = model.to_sklearn()  # needs only scikit-learn; save it with joblib.dump"""

_PRUNER = """\
result = pruner.prune(on_selection{take})
members, weights = {members}, result.weights"""

_SCORES = """\
selection_{name} = on_selection.score(members, weights{metric})
test_{name} = on_test.score(members, weights{metric})
print("members:", members.tolist())
print(f"{title}: selection {{selection_{name}:{style}}}, test {{test_{name}:{style}}}")
"""


def make_snippet(
    trial: Trial, pruner: Pruner, seed: int, among: Sequence[int] | None = None
) -> str:
    """The script for a trial that `make_trial` or `predictions_trial` made with this seed.

    `among` lists the members that the pruner saw, if not all. An upload is read by its name, from
    the folder where the script runs. A user's text appears only inside string literals.
    """
    n_members, metric = trial.selection.n_members, as_metric(trial.metric or "accuracy")
    if among is None and trial.pool is None and n_members < len(trial.dataset.member_names):
        among = range(n_members)
    judging = {"metric": trial.metric, "pos_label": trial.selection.pos_label}
    pruner_import, making = _making(pruner)
    imports, lines = _outputs(trial, seed)
    lines += ["", f"pruner = {making}"]
    if among is not None:
        imports.insert(0, "import numpy as np\n")
        lines.append(f"among = np.array({[int(index) for index in among]})")
        lines.append(_PRUNER.format(take=".take(members=among)", members="among[result.members]"))
    elif trial.pool is None:
        lines.append(_PRUNER.format(take="", members="result.members"))
    else:
        imports.insert(0, "from sklearn.frozen import FrozenEstimator\n")
        imports.insert(1, "from ensprune import PrunedEnsembleClassifier")
        lines.append(_ESTIMATOR.format(judging=_keywords(judging)))
    scores = _SCORES.format(
        name=metric.name,
        title=metric.title,
        metric=_keywords({"metric": trial.metric}),
        style=".1%" if metric.is_share else ".3f",
    )
    imports.insert(-1, pruner_import)
    return "\n".join([*imports, "", *lines, "", scores])


def _outputs(trial: Trial, seed: int) -> tuple[list[str], list[str]]:
    """The imports, and the lines that make `on_selection` and `on_test`."""
    data, pool, parts = trial.dataset, trial.pool, ("selection", "test")
    reader, reading = _reading(data)
    imports, lines = [f"from ensprune.datasets import {reader}, split_rows"], [f"data = {reading}"]
    positive = _keywords({"pos_label": trial.selection.pos_label})
    drawn = f"random_state={seed}" + ", groups=data.groups" * (data.groups is not None)
    halves = f"selection=0.5, test=0.5, {drawn}"
    if data.holds == "probabilities":
        if trial.selection.pos_label != data.pos_label:
            imports.insert(0, "from ensprune import Predictions")
            lines.append(_OTHER_POSITIVE.format(positive=positive))
        if data.groups is None:
            lines.append(f"_, selection, test = split_rows(data.truth, {halves})")
        else:  # predictions do not hold their groups
            lines += [f"{rows} = {getattr(trial.split, rows).tolist()}" for rows in parts]
        implied = ".votes" * (trial.metric is None)
        return imports, lines + [f"on_{rows} = data.take(rows={rows}){implied}" for rows in parts]

    kind = "Predictions" if pool is not None and averages(trial.metric) else "Votes"
    imports.insert(0, f"from ensprune import {kind}")
    lines.append("X, y = data.X, data.y")
    if pool is None:
        lines.append(f"_, selection, test = split_rows(y, {halves})")
    else:
        imports.append("from ensprune.pools import make_pool")
        raw = pool.dials | ({} if pool.standardize else {"standardize": False})
        recipe = _call("make_pool", pool.kind, pool.size, random_state=pool.random_state, **raw)
        lines.append(f"train, selection, test = split_rows(y, {drawn})")
        lines.append(f"pool = {recipe}.fit(X.iloc[train], y.iloc[train])")
    maker = "Votes(" if pool is None else f"{kind}.from_pool(pool, "
    lines += [f"on_{rows} = {maker}X.iloc[{rows}], y.iloc[{rows}]{positive})" for rows in parts]
    return imports, lines


def _reading(data: Dataset) -> tuple[str, str]:
    if not data.columns:
        return "load_dataset", _call("load_dataset", data.name)
    reader, source = _READERS[data.holds], list(data.files) if data.files[1:] else data.name
    return reader, _call(reader, source, target=data.y.name, **data.options)


def _keywords(values: dict[str, Any]) -> str:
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
    for name, place in BUILT_IN.items():
        if place.endswith(f":{kind.__name__}") and pruner_class(name) is kind:
            return "from ensprune import get_pruner", _call("get_pruner", name, **params)
    return f"from {kind.__module__} import {kind.__name__}", _call(kind.__name__, **params)


def _call(function: str, /, *args: Any, **kwargs: Any) -> str:
    written = [repr(_plain(value)) for value in args]
    written += [f"{name}={_plain(value)!r}" for name, value in kwargs.items()]
    return f"{function}({', '.join(written)})"


def _plain(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else value
