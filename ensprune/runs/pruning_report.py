"""What pruning saved and what it cost, measured on the models as saved."""

from __future__ import annotations

import time
from collections.abc import Generator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.metrics import recall_score
from sklearn.utils import gen_batches

from ensprune._compat import take_rows
from ensprune._generators import completed
from ensprune._labels import label_codes
from ensprune.ensembles.committee import Committee
from ensprune.ensembles.model_files import file_size, model_bytes, reload_model, saving_notes
from ensprune.pools.pool import Pool
from ensprune.pruners.base import PruneResult
from ensprune.runs.comparison import Comparison, compare_to_baselines
from ensprune.runs.intervals import Blend
from ensprune.runs.trial import Trial
from ensprune.scoring.metrics import METRICS, Metric
from ensprune.scoring.objective import Objective, Table
from ensprune.scoring.target import Target

_FOR_CLASSES = ("accuracy", "balanced_accuracy", "roc_auc", "log_loss")
_FOR_NUMBERS = ("rmse", "mae", "r2")
_VOTES_AT_ONCE = 2**22
_TIMINGS, _PATIENCE_SECONDS = 3, 0.1


@dataclass(frozen=True)
class ModelFigures:
    """One model on the test rows. A table of predictions has no file and no time."""

    members: int
    file_bytes: int | None
    predict_seconds: float | None
    scores: dict[str, float]  # by the metric's name
    recall: dict[str, float]  # by class; empty for numbers


@dataclass(frozen=True)
class PruningReport:
    """The whole pool before pruning and the kept members after it."""

    comparison: Comparison
    before: ModelFigures
    after: ModelFigures
    changed: float | None  # the share of test rows whose class differs
    class_rows: dict[str, int]
    model_file: bytes | None = field(repr=False)  # the pruned model, as it was measured
    refusal: str | None  # why a model has no such file
    notes: list[str]  # how that model differs from the user's, and what loading it needs


@dataclass(frozen=True, eq=False)
class _Answers:
    """A model's outputs and, for classes, its decisions, which a threshold may have made."""

    outputs: Blend
    codes: NDArray[np.intp] | None
    file_bytes: int | None = None
    seconds: float | None = None

    def read_by(self, metric: Metric) -> Blend:
        if self.codes is None or metric.needs != "labels":
            return self.outputs
        return self.codes[:, np.newaxis] == np.arange(self.outputs.shape[1])


def own_objective(outputs: Table, metric: Any = None) -> Objective:
    """How the model as saved is scored: by its own rule, even where no metric is named."""
    default = "rmse" if outputs.classes is None else "accuracy"
    return Objective.of(outputs, metric or default)


def make_report(*args: Any, **kwargs: Any) -> PruningReport:
    """`report_work`, run to its end."""
    return completed(report_work(*args, **kwargs))


def report_work(
    trial: Trial,
    result: PruneResult,
    random_state: Any = None,
    *,
    groups: ArrayLike | None = None,
    suffix: str = ".joblib",
) -> Generator[None, None, PruningReport]:
    """Save the pruned model in the format of `suffix`, load it, and compare it with the whole.

    It pauses after each batch of rows, so that it can be cancelled. `groups` are the test rows'.
    """
    selection, test = trial.selection, trial.test
    objective = own_objective(test, trial.metric)
    judge, model_file, refusal, notes = objective.metric, None, None, []
    rescored: dict[str, Any] = {}
    if test.source is None:
        before = _blended(objective.blend())
        after = _blended(objective.blend(result.members, result.weights))
    else:
        whole = Committee.of(test.source.members)
        original, n_bytes = _whole_model(trial.pool, whole, suffix)
        before = yield from _ask(whole, original, test, n_bytes)
        kept = trial.committee(result.members, result.weights)
        try:
            exported = kept.to_sklearn()
            model_file = model_bytes(exported, suffix, test.source.X)
        except ValueError as error:
            refusal = str(error)
            after = yield from _ask(kept, None, test)
        else:
            after = yield from _ask(kept, reload_model(model_file, suffix), test, len(model_file))
            notes = kept.notes + saving_notes(exported, suffix)
        if not kept.is_plain_mean:  # the members' mean is then neither model's output
            for name, committee, model in (("", kept, None), ("full_pool_", whole, original)):
                blend = (yield from _ask(committee, model, selection)).read_by(judge)
                rescored[f"{name}selection_score"] = judge.score(selection.target, blend)

    comparison = compare_to_baselines(
        result.members,
        result.weights,
        selection,
        test,
        random_state,
        metric=judge,
        groups=groups,
        blends=(after.read_by(judge), before.read_by(judge)),
    )
    target, changed, class_rows = test.target, None, {}
    if target.classes is not None:
        changed = float(target.mean(before.codes != after.codes))
        counts = np.bincount(target.y)
        class_rows = {str(target.classes[k]): int(counts[k]) for k in _present(target)}
    return PruningReport(
        comparison=replace(comparison, **rescored),
        before=_measure(before, target, judge, test.n_members),
        after=_measure(after, target, judge, result.size),
        changed=changed,
        class_rows=class_rows,
        model_file=model_file,
        refusal=refusal,
        notes=notes,
    )


def _blended(blend: Blend) -> _Answers:
    return _Answers(blend, blend.argmax(axis=1) if blend.ndim == 2 else None)


def _whole_model(pool: Any, whole: Committee, suffix: str) -> tuple[Any, int | None]:
    """A user's model is measured as it came, if it can be saved so. Else it is exported whole."""
    if hasattr(pool, "predict") and not isinstance(pool, Pool):
        with suppress(ValueError):
            return pool, file_size(pool, suffix)
    with suppress(ValueError):
        exported = whole.to_sklearn()
        return exported, file_size(exported, suffix)
    return None, None


def _ask(
    committee: Committee, model: Any, table: Table, file_bytes: int | None = None
) -> Generator[None, None, _Answers]:
    """The model's answers. The committee gives those that it cannot, as of a hard vote's shares."""
    assert table.source is not None
    classes, seconds = committee.members.classes, 0.0
    # A voting model holds every member's answer on every row at once.
    step = max(1, _VOTES_AT_ONCE // (len(committee.members) * max(1, table.n_classes)))
    predicted, shares = [], np.zeros((table.n_rows, table.n_classes))
    for rows in gen_batches(table.n_rows, step):
        X = take_rows(table.source.X, rows)
        answers, taken = timed_predictions(committee if model is None else model, X)
        predicted.append(answers)
        seconds += taken
        if table.classes is not None:
            columns = label_codes(classes, table.classes)
            shares[rows, columns] = getattr(model, "predict_proba", committee.outputs)(X)
        yield
    answers, timed = np.concatenate(predicted), None if model is None else seconds
    if table.classes is None:
        return _Answers(answers.astype(np.float64), None, file_bytes, timed)
    return _Answers(shares, label_codes(answers, table.classes), file_bytes, timed)


def timed_predictions(model: Any, X: Any) -> tuple[NDArray[Any], float]:
    """The predictions, and the least of a few timings, since other work can only add to one."""
    times: list[float] = []
    while len(times) < _TIMINGS and sum(times) < _PATIENCE_SECONDS:
        start = time.perf_counter()
        predictions = model.predict(X)
        times.append(time.perf_counter() - start)
    return predictions, min(times)


def _present(target: Target) -> NDArray[np.intp]:
    return np.flatnonzero(target.class_weights)


def _measure(answers: _Answers, target: Target, chosen: Metric, n_members: int) -> ModelFigures:
    usual = _FOR_NUMBERS if target.classes is None else _FOR_CLASSES
    metrics = {name: METRICS[name] for name in usual} | {chosen.name: chosen}
    scores = {name: each.score(target, answers.read_by(each)) for name, each in metrics.items()}
    recall = {}
    if target.classes is not None:
        present, weights = _present(target), target.sample_weight
        found = recall_score(
            target.y, answers.codes, labels=present, average=None, sample_weight=weights
        )
        recall = dict(zip(map(str, target.classes[present]), found.tolist(), strict=True))
    return ModelFigures(n_members, answers.file_bytes, answers.seconds, scores, recall)
