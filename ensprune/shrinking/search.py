"""From a fitted forest and some rows to the frontier of small models."""

from __future__ import annotations

import math
from collections.abc import Generator
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline
from sklearn.utils import check_consistent_length, check_random_state

from ensprune._checks import check_choice
from ensprune._compat import take_rows
from ensprune._generators import relayed
from ensprune._threads import one_thread
from ensprune._types import Floats
from ensprune.datasets.splits import split_rows
from ensprune.ensembles.adapters import BoostedModelError, NoMembersError
from ensprune.ensembles.committee import Committee
from ensprune.ensembles.members import FORESTS, Members
from ensprune.runs.rows import Rows
from ensprune.runs.trial import ask
from ensprune.runs.unseen import check_unseen
from ensprune.scoring.metrics import METRICS, Metric, as_metric
from ensprune.scoring.target import Target
from ensprune.shrinking.boosters import Candidate, Writer
from ensprune.shrinking.examples import make_examples
from ensprune.shrinking.frontier import ENOUGH_MEMBERS, Frontier, Point, too_small
from ensprune.shrinking.sizes import pickled_size
from ensprune.shrinking.strategies import STRATEGIES, maker_of

RATIOS = (10_000, 5_000, 3_000, 2_000, 1_000, 500, 300, 200, 150, 100, 70, 50, 30, 20, 10, 5, 2)
MIN_ROWS = 10
MAX_SELECTION_ROWS = 20_000
MAX_TREES = 200  # in a small model
TREE_SHARE = 0.45  # and of the forest's number, so that it predicts at least twice as fast

Progress = tuple[str, float]  # what is being done, and the share of all the work that is done

_WANTED = "Give a fitted random forest or extra trees, alone or at the end of a Pipeline."


def forest_members(fitted: Any) -> Members:
    """The trees of a forest, or a ValueError that says why the model cannot be shrunk."""
    try:
        members = Members.of(fitted)
    except BoostedModelError:
        raise ValueError(
            "This is a boosted model, and trimming one does no better than training it smaller. "
            "Train it again with fewer rounds or fewer leaves."
        ) from None
    except NoMembersError as error:
        raise ValueError(f"{error.args[0]} {_WANTED}") from None
    if not isinstance(members.ensemble, FORESTS):
        raise ValueError(f"Only a forest can be shrunk; prune any other ensemble. {_WANTED}")
    if members.calibration or members.threshold:
        raise ValueError(
            "This forest sits inside a calibration or a tuned threshold, which would not suit the "
            "small model's probabilities. Shrink the forest itself, then fit that step again."
        )
    return members


def outputs_of(model: Any, X: Any, regression: bool) -> Floats:
    """A model's probabilities or numbers."""
    with one_thread():
        return model.predict(X) if regression else model.predict_proba(X)


def frontier_steps(
    fitted: Any,
    X: Any,
    y: Any,
    *,
    max_bytes: int | None = None,
    metric: Any = None,
    pos_label: Any = None,
    strategy: str = "auto",
    train: tuple[Any, Any] | None = None,
    random_state: Any = None,
) -> Generator[Progress, None, Frontier]:
    """Trace the frontier, with `max_bytes` among its budgets. `shrink` explains the rest."""
    members = forest_members(fitted)
    names, notes = _strategies(members, strategy, train is not None)
    rng = np.random.default_rng(check_random_state(random_state).randint(2**31 - 1))
    (X_learn, learnt), (X, target) = _share_rows(members, X, y, train, pos_label, rng)
    judge = _Judge.of(members, X, target, metric)
    writer = Writer(members, take_rows(X, np.arange(2)))
    whole = judge.whole(fitted, members)
    if max_bytes and "trim" in names and max_bytes < writer.least < whole.n_bytes:
        raise too_small(max_bytes, writer.least, strategy)  # before the work, as this is known
    truth = target.y if members.regression else members.classes[target.y]
    check_unseen(ask(members, Rows(X, truth)))

    ladder = {whole.n_bytes // ratio for ratio in RATIOS} | {max_bytes or 0}
    budgets = sorted(size for size in ladder if writer.least <= size < whole.n_bytes)
    work = make_examples(members, X_learn, learnt, rng)
    examples = yield from relayed(work, lambda share: ("Making synthetic rows", 0.1 * share))
    most_trees = max(min(int(TREE_SHARE * len(members)), MAX_TREES), 3 * len(writer.outputs))
    points = []
    for done, name in enumerate(names):
        own = _budgets_of(name, budgets, whole, alone=len(names) == 1)
        reached = 0
        for candidate in maker_of(name)(members, examples, writer, own, most_trees, judge.merit):
            if candidate is not None:
                points.append(judge.point(name, candidate, writer))
                reached = points[-1].n_bytes
            yield STRATEGIES[name], 0.1 + 0.9 * (done + (reached / own[-1]) ** 0.5) / len(names)
    yield "Done", 1.0
    every_budget = (*budgets, whole.n_bytes)
    return Frontier(tuple(points), whole, every_budget, judge.metric, target, tuple(notes))


def _strategies(members: Members, strategy: str, has_train: bool) -> tuple[list[str], list[str]]:
    """Those to run, and a note if the forest rules any out."""
    check_choice("strategy", strategy, ("auto", *STRATEGIES))
    if strategy == "retrain" and not has_train:
        raise ValueError(
            "Training afresh needs the forest's training rows: give train, or --train."
        )
    if np.any(getattr(members.ensemble, "monotonic_cst", None)):
        note = "This forest has monotonic constraints, which only whole members keep."
        if strategy not in ("auto", "members"):
            raise ValueError(note)
        return ["members"], [note]
    if strategy != "auto":
        return [strategy], []
    return [name for name in STRATEGIES if has_train or name != "retrain"], []


def _share_rows(
    members: Members,
    X: Any,
    y: Any,
    train: tuple[Any, Any] | None,
    pos_label: Any,
    rng: np.random.Generator,
) -> tuple[tuple[Any, Target], tuple[Any, Target]]:
    """The rows that candidates learn from, and others on which they are compared."""

    def labelled(X: Any, y: Any, what: str) -> Target:
        check_consistent_length(X, y)
        if len(y) < MIN_ROWS:
            raise ValueError(f"Shrinking needs at least {MIN_ROWS} {what} rows, not {len(y)}.")
        return Target.of(y, classes=members.classes, pos_label=pos_label)

    target = labelled(X, y, "unseen")
    if train is None:
        seed, regression = int(rng.integers(2**31)), members.regression
        split = split_rows(
            target.y, selection=0.5, test=0.5, random_state=seed, regression=regression
        )
        learning, rows = (take_rows(X, split.test), target.take(split.test)), split.selection
    elif not (isinstance(train, tuple | list) and len(train) == 2):
        raise ValueError("train must be the pair (X, y) of the forest's own training rows.")
    else:
        learning, rows = (train[0], labelled(*train, "training")), np.arange(len(target.y))
    rows = np.sort(rng.permutation(rows)[:MAX_SELECTION_ROWS])
    return learning, (take_rows(X, rows), target.take(rows))


def _budgets_of(name: str, budgets: list[int], whole: Point, *, alone: bool) -> list[int]:
    """Where enough whole members fit, the other strategies have nothing to add."""
    share = 1 if alone or name == "members" else min(1, ENOUGH_MEMBERS / whole.n_trees)
    return [size for size in budgets if size < share * whole.n_bytes] or [whole.n_bytes - 1]


@dataclass(frozen=True, eq=False)
class _Judge:
    """Scores models on the selection rows, which it has put through the preprocessing once."""

    X: Any
    target: Target
    metric: Metric

    @classmethod
    def of(cls, members: Members, X: Any, target: Target, metric: Any) -> _Judge:
        default = METRICS["rmse" if members.regression else "accuracy"]
        chosen = default if metric is None else as_metric(metric, default.needs)
        chosen.check(target)
        for _, step in members.preprocessing:
            X = step.transform(X)
        return cls(X, target, chosen)

    def whole(self, fitted: Any, members: Members) -> Point:
        if (fitted[-1] if isinstance(fitted, Pipeline) else fitted) is not members.ensemble:
            fitted = Committee.of(members).to_sklearn()  # out of a search, or a pool of ours
        outputs, score = self._scored(fitted[-1] if isinstance(fitted, Pipeline) else fitted)
        if math.isnan(score):
            raise ValueError(
                f"The {self.metric.title} is undefined on the selection rows. Give rows of every "
                "class, or choose another metric."
            )
        n_splits = sum(member.estimator.tree_.node_count // 2 for member in members.items)
        return Point(
            "members", fitted, pickled_size(fitted), len(members), n_splits, outputs, score
        )

    def point(self, strategy: str, small: Candidate, writer: Writer) -> Point:
        model = writer.behind_steps(small.model)
        sizes = pickled_size(model), small.n_trees, small.n_splits
        return Point(strategy, model, *sizes, *self._scored(small.model), small.tops)

    def merit(self, small: Candidate) -> float:
        _, score = self._scored(small.model)
        return score if self.metric.greater_is_better else -score

    def _scored(self, model: Any) -> tuple[Floats, float]:
        outputs = outputs_of(model, self.X, self.target.classes is None)
        return outputs, self.metric.score(self.target, outputs)
