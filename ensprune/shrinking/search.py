"""From a fitted forest and some rows to the frontier of small models."""

from __future__ import annotations

import math
from collections.abc import Generator
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline

from ensprune._checks import check_choice
from ensprune._compat import take_rows
from ensprune._generators import relayed
from ensprune._labels import label_codes
from ensprune._threads import one_thread
from ensprune._types import Floats
from ensprune.ensembles.adapters import BoostedModelError, NoMembersError, members_of
from ensprune.ensembles.committee import Committee
from ensprune.ensembles.inputs import ModelInputs
from ensprune.ensembles.members import FORESTS, Members
from ensprune.ensembles.model_files import check_format
from ensprune.runs.comparison import Spread
from ensprune.runs.defaults import default_metric
from ensprune.runs.rows import Rows
from ensprune.runs.trial import ask, check_limits
from ensprune.runs.unseen import check_unseen, new_rows
from ensprune.scoring.metrics import Metric, MetricLike
from ensprune.scoring.objective import Objective
from ensprune.scoring.target import Target
from ensprune.shrinking.boosters import Candidate, Writer
from ensprune.shrinking.examples import make_examples
from ensprune.shrinking.frontier import ENOUGH_MEMBERS, Frontier, Point, WholeTrees, too_small
from ensprune.shrinking.strategies import STRATEGIES, maker_of
from ensprune.shrinking.told import Told

RATIOS = (10_000, 5_000, 3_000, 2_000, 1_000, 500, 300, 200, 150, 100, 70, 50, 30, 20, 10, 5, 3, 2)
MIN_ROWS = 10
MAX_SELECTION_ROWS = 20_000
MAX_TREES = 200  # in a small model
TREE_SHARE = 0.45  # and of the forest's number, so that it predicts at least twice as fast

Progress = tuple[str, float]  # what is being done, and the share of all the work that is done

_MOST_BYTES_HELD = 1_000_000  # of a pickle that a point keeps
_WANTED = "Give a fitted random forest or extra trees, alone or at the end of a Pipeline."


def forest_members(fitted: Any) -> Members:
    """The trees of a forest, or a ValueError that says why the model cannot be shrunk."""
    try:
        members = members_of(fitted)
    except BoostedModelError:
        raise ValueError(
            "This is a boosted model, and trimming one does no better than training it smaller. "
            "Train it again with fewer rounds or fewer leaves."
        ) from None
    except NoMembersError as error:
        raise ValueError(f"{error.args[0]} {_WANTED}") from None
    if not isinstance(members.ensemble, FORESTS):
        raise ValueError(f"Only a forest can be shrunk; prune any other ensemble. {_WANTED}")
    if members.calibration or members.threshold or members.link:
        raise ValueError(
            "This forest sits inside a calibration, a tuned threshold or a transformed target, "
            "which would not suit the small model. Shrink the forest, then fit that step again."
        )
    return members


def outputs_of(model: Any, X: Any, target: Target) -> Floats:
    """A model's numbers, or its probabilities of the target's classes, which may be more."""
    with one_thread():
        if target.classes is None:
            return model.predict(X)
        shares = np.zeros((len(target.y), target.n_classes))
        shares[:, label_codes(model.classes_, target.classes)] = model.predict_proba(X)
        return shares


def frontier_steps(
    fitted: Any,
    unseen: Rows,
    train: Rows | None = None,
    *,
    max_bytes: int | None = None,
    metric: MetricLike | None = None,
    strategy: str = "auto",
    seed: int | None = None,
    assume_unseen: bool = False,
    file_format: str = ".joblib",
    given: Rows | None = None,
) -> Generator[Progress, None, Frontier]:
    """Trace the frontier, with `max_bytes` among its budgets. `shrink` explains the rest.

    `given` are all the user's rows, if `unseen` are only a part of them.
    """
    members, given, rng = forest_members(fitted), given or unseen, np.random.default_rng(seed)
    told = Told.of(members)
    names, notes = _strategies(members, told, strategy, train)
    check_limits(unseen, len(members), len(unseen) + len(train or ()))
    learning, selection = _share_rows(unseen, train, seed)
    if not assume_unseen:
        check_unseen(ask(members, unseen), unseen.name)
        selection = new_rows(selection, train) if train else selection
    table, X = ask(members, selection), ModelInputs(members).shaped(selection.X)
    metric, why = (
        (metric, "") if metric else told.metric(table.target) or default_metric(given, table)
    )
    trees = Objective.of(table, metric)
    judge = _Judge.of(members, X, trees.target, trees.metric)

    check_format(members, file_format, X)
    writer = Writer(members, take_rows(X, np.arange(2)), file_format)
    whole = judge.whole(fitted, members, writer)
    if max_bytes and "trim" in names and max_bytes < writer.least < whole.n_bytes:
        raise too_small(max_bytes, writer.least, strategy, file_format)  # known before the work

    ladder = {whole.n_bytes // ratio for ratio in RATIOS if whole.n_bytes // ratio >= writer.least}
    budgets = sorted(size for size in ladder | {max_bytes or 0} if 0 < size < whole.n_bytes)
    work = make_examples(members, *_learnable(members, learning), rng)
    examples = yield from relayed(work, lambda share: ("Making synthetic rows", 0.1 * share))
    most_trees = max(min(int(TREE_SHARE * len(members)), MAX_TREES), 3 * len(writer.outputs))
    points = []
    for done, name in enumerate(names):
        own = _budgets_of(name, budgets, whole, alone=len(names) == 1)
        reached = 0
        for candidate in maker_of(name)(members, examples, writer, own, most_trees, judge.merit):
            if candidate is not None:
                points.append(judge.point(name, candidate, writer))
                reached = min(points[-1].n_bytes, own[-1])
            yield STRATEGIES[name], 0.1 + 0.9 * (done + (reached / own[-1]) ** 0.5) / len(names)

    least = min(point.n_bytes for point in (*points, whole))
    budgets = [*(size for size in budgets if size >= least), whole.n_bytes]
    sizes = {budget: max(1, len(members) * budget // whole.n_bytes) for budget in budgets}
    spreads = {size: Spread.of(trees, size, seed or 0) for size in set(sizes.values())}
    best = int(trees.ranking[0])
    random = {budget: (size, spreads[size]) for budget, size in sizes.items()}
    yield "Done", 1.0
    return Frontier(
        tuple(points),
        whole,
        tuple(budgets),
        trees.metric,
        trees.target,
        tuple(filter(None, dict.fromkeys([given.note, selection.note, why, *notes]))),
        selection.blocks,
        WholeTrees(best, trees.score([best]), random),
        given.kind,
        len(given),
        seed,
        file_format,
    )


def _strategies(
    members: Members, told: Told, strategy: str, train: Rows | None
) -> tuple[list[str], list[str]]:
    """Those to run, and a note if the forest rules any out."""
    check_choice("strategy", strategy, ("auto", *STRATEGIES))
    can_retrain = train is not None and (train.weights is not None or not told.weighs_rows)
    if strategy == "retrain" and not can_retrain:
        weights = ", with their weights" * told.weighs_rows
        raise ValueError(f"Training afresh needs the forest's training rows{weights}: add `train`.")
    if np.any(getattr(members.ensemble, "monotonic_cst", None)):
        note = "This forest has monotonic constraints, which only whole members keep."
        if strategy not in ("auto", "members"):
            raise ValueError(note)
        return ["members"], [note]
    if strategy != "auto":
        return [strategy], []
    return [name for name in STRATEGIES if can_retrain or name != "retrain"], []


def _share_rows(unseen: Rows, train: Rows | None, seed: int | None) -> tuple[Rows, Rows]:
    """The rows that candidates learn from, and others on which they are compared."""
    for rows, what in ((unseen, "unseen"), (train, "training")):
        if rows is not None and (n_rows := len(rows.counting)) < MIN_ROWS:
            raise ValueError(f"Shrinking needs at least {MIN_ROWS} {what} rows, not {n_rows}.")
    first, second = (train.counting, unseen.counting) if train else unseen.divide(0.5, 0, seed)[:2]
    second = np.sort(np.random.default_rng(seed).permutation(second)[:MAX_SELECTION_ROWS])
    return (train or unseen).take(first), unseen.take(second)


def _learnable(members: Members, rows: Rows) -> tuple[Any, Target]:
    """The rows as the forest takes them, but for any of a class that it never met."""
    if not members.regression:
        is_known = label_codes(rows.y, members.classes) >= 0
        if not is_known.any():
            raise ValueError(f"No label of {rows.name} is one of {members.classes.tolist()}.")
        rows = rows.take(np.flatnonzero(is_known))
    target = Target.of(rows.y, classes=members.classes, sample_weight=rows.weights)
    return ModelInputs(members).shaped(rows.X), target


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
    def of(cls, members: Members, X: Any, target: Target, metric: Metric) -> _Judge:
        for _, step in members.preprocessing:
            X = step.transform(X)
        return cls(X, target, metric)

    def whole(self, fitted: Any, members: Members, writer: Writer) -> Point:
        if (fitted[-1] if isinstance(fitted, Pipeline) else fitted) is not members.ensemble:
            fitted = Committee.of(members).to_sklearn()  # out of a search, or a pool of ours
        outputs, score = self._scored(fitted[-1] if isinstance(fitted, Pipeline) else fitted)
        if math.isnan(score):
            raise ValueError(
                f"The {self.metric.title} is undefined on the selection rows. Give rows of every "
                "class, or choose another `metric`."
            )
        n_splits = sum(member.estimator.tree_.node_count // 2 for member in members.items)
        n_bytes = len(writer.content(fitted))
        return Point("members", fitted, n_bytes, len(members), n_splits, outputs, score)

    def point(self, strategy: str, small: Candidate, writer: Writer) -> Point:
        content = writer.content(model := writer.behind_steps(small.model))
        sizes = len(content), small.n_trees, small.n_splits
        held = content if writer.suffix != ".onnx" and len(content) <= _MOST_BYTES_HELD else None
        return Point(strategy, model, *sizes, *self._scored(small.model), small.tops, held)

    def merit(self, small: Candidate) -> float:
        _, score = self._scored(small.model)
        return score if self.metric.greater_is_better else -score

    def _scored(self, model: Any) -> tuple[Floats, float]:
        outputs = outputs_of(model, self.X, self.target)
        return outputs, self.metric.score(self.target, outputs)
