"""What pruning saved and what it cost, measured on the models as saved."""

from __future__ import annotations

import time
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import recall_score
from sklearn.utils import gen_batches

from ensprune._compat import take_rows
from ensprune._labels import label_codes
from ensprune._words import counted, in_bytes
from ensprune.ensembles.adapters import unfreeze
from ensprune.ensembles.committee import Committee
from ensprune.ensembles.model_files import file_size, model_bytes, reload_model, saving_notes
from ensprune.pools.pool import Pool
from ensprune.pruners.base import PruneResult
from ensprune.runs.intervals import Blend
from ensprune.runs.report import TextTable
from ensprune.runs.trial import Trial
from ensprune.scoring.metrics import METRICS, Metric
from ensprune.scoring.objective import Objective, Table
from ensprune.scoring.panels import OpenAnswers
from ensprune.scoring.target import Target, decisions

MOST_CLASSES_SHOWN = 12

_USUAL = ("rmse", "mae", "r2"), ("accuracy", "balanced_accuracy", "roc_auc", "log_loss")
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


@dataclass(frozen=True, eq=False)
class Answers:
    """A model's outputs and, for classes, its decisions, which a threshold may have made."""

    outputs: Blend
    codes: NDArray[np.intp] | None
    file_bytes: int | None = None
    seconds: float | None = None

    def read_by(self, metric: Metric) -> Blend:
        if self.codes is None or metric.needs != "labels":
            return self.outputs
        return self.codes[:, np.newaxis] == np.arange(self.outputs.shape[1])


@dataclass(frozen=True, eq=False)
class Measures:
    """The whole pool before pruning and the kept members after it, on the test rows."""

    before: ModelFigures
    after: ModelFigures
    changed: float | None  # the share of test rows whose class differs
    class_rows: dict[str, int]
    answers: tuple[Answers, Answers] = field(repr=False)  # before and after
    metric: Metric
    model_file: bytes | None = field(default=None, repr=False)  # as it was measured
    refusal: str | None = None  # why a model has no such file
    notes: tuple[str, ...] = ()  # how that model differs from the user's, and what loading it needs
    whole_selection: Answers | None = None  # where the whole model is more than its members' mean

    def table(self) -> TextTable:
        """Of many classes, those whose recall fell most are shown."""
        before, after = self.before, self.after
        rows: TextTable = [(f"On {len(self.answers[0].outputs):,} test rows", "Before", "After")]

        def add(title: str, values: Sequence[Any], show: Callable[[Any], str]) -> None:
            if any(value is not None for value in values):
                rows.append((title, *("none" if v is None else show(v) for v in values)))

        percent = "{:.1%}".format
        add("Members", (before.members, after.members), "{:,}".format)
        add("File size", (before.file_bytes, after.file_bytes), in_bytes)
        times = before.predict_seconds, after.predict_seconds
        add("Prediction time", times, lambda seconds: f"{1000 * seconds:,.1f} ms")
        for name, score in before.scores.items():
            metric = METRICS.get(name, self.metric)
            add(metric.heading, (score, after.scores[name]), metric.format)
        by_change = sorted(before.recall, key=lambda name: after.recall[name] - before.recall[name])
        for name, n_rows in self.class_rows.items():
            if name in by_change[:MOST_CLASSES_SHOWN]:
                title = f"Recall of {name} ({counted(n_rows, 'row')})"
                add(title, (before.recall[name], after.recall[name]), percent)
        if rest := by_change[MOST_CLASSES_SHOWN:]:
            means = [np.mean([model.recall[name] for name in rest]) for model in (before, after)]
            add(f"Mean recall of the {len(rest):,} that fell least", means, percent)
        if self.changed is not None:
            rows.append(("Predictions changed", "", percent(self.changed)))
        return rows

    @property
    def remarks(self) -> list[str]:
        return [text for text in (self.refusal, self._lost_classes(), *self.notes) if text]

    def _lost_classes(self) -> str | None:
        before = self.before.recall
        lost = [name for name, recall in self.after.recall.items() if recall == 0 < before[name]]
        if not lost:
            return None
        names = ", ".join(map(repr, lost[:MOST_CLASSES_SHOWN]))
        more = " and more" if len(lost) > MOST_CLASSES_SHOWN else ""
        return (
            f"The smaller model gets no test row of {names}{more} right, and the whole one did. "
            "If that matters, allow a larger model, or make balanced accuracy the metric."
        )


def measure_steps(
    trial: Trial, result: PruneResult, file_format: str = ".joblib", blend: Blend | None = None
) -> Generator[None, None, Measures]:
    """Save the pruned model in that format, load it, and ask it and the whole about the test rows.

    It pauses after each batch of rows, so that it can be cancelled. A `blend` of held-out folds
    stands in for the result's, and then no model is asked.
    """
    test, saved = trial.test, dict[str, Any]()
    objective = Objective.of(test, trial.metric)
    if test.source is None or blend is not None:
        kept = objective.blend(result.members, result.weights) if blend is None else blend
        before, after = (
            Answers(each, None if test.classes is None else decisions(each, None))
            for each in (objective.blend(), kept)
        )
    else:
        whole, X = Committee.of(test.source.members), test.source.X
        original, n_bytes = _whole_model(unfreeze(trial.pool), whole, file_format)
        before = yield from _ask(whole, original, test, n_bytes)
        committee = trial.committee(result.members, result.weights)
        try:
            exported = committee.to_sklearn()
            content = model_bytes(exported, file_format, X)
        except ValueError as error:
            saved["refusal"] = str(error)
            after = yield from _ask(committee, None, test)
        else:
            loaded = reload_model(content, file_format)
            after = yield from _ask(committee, loaded, test, len(content))
            notes = (*committee.notes, *saving_notes(exported, file_format))
            saved |= {"model_file": content, "notes": notes}
        if not committee.is_plain_mean:
            saved["whole_selection"] = yield from _ask(whole, original, trial.selection)

    return measured(before, after, objective, (test.n_members, result.size), **saved)


def measured(
    before: Answers, after: Answers, objective: Objective, sizes: tuple[int, int], **saved: Any
) -> Measures:
    """Two models' figures on the objective's rows. `sizes` are their numbers of members."""
    test, target, changed, class_rows = objective.outputs, objective.target, None, {}
    usual: tuple[str, ...] = _USUAL[target.classes is not None]
    usual = () if getattr(test, "are_ranks", False) else usual
    usual = ("accuracy",) if isinstance(test, OpenAnswers) else usual
    if "accuracy" in usual:
        changed = float(target.mean(np.asarray(before.codes != after.codes)))
    if "balanced_accuracy" in usual and target.classes is not None:
        counts = np.bincount(target.y)
        class_rows = {str(target.classes[k]): int(counts[k]) for k in _present(target)}
    metrics = {name: METRICS[name] for name in usual} | {objective.metric.name: objective.metric}
    whole, kept = (
        _measure(answers, target, metrics, n_members)
        for answers, n_members in zip((before, after), sizes, strict=True)
    )
    return Measures(whole, kept, changed, class_rows, (before, after), objective.metric, **saved)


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
) -> Generator[None, None, Answers]:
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
        return Answers(answers.astype(np.float64), None, file_bytes, timed)
    return Answers(shares, label_codes(answers, table.classes), file_bytes, timed)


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


def _measure(
    answers: Answers, target: Target, metrics: dict[str, Metric], n_members: int
) -> ModelFigures:
    scores = {name: each.score(target, answers.read_by(each)) for name, each in metrics.items()}
    recall = {}
    if "balanced_accuracy" in metrics and target.classes is not None:
        present, weights = _present(target), target.sample_weight
        found = recall_score(
            target.y, answers.codes, labels=present, average=None, sample_weight=weights
        )
        recall = dict(zip(map(str, target.classes[present]), found.tolist(), strict=True))
    return ModelFigures(n_members, answers.file_bytes, answers.seconds, scores, recall)
