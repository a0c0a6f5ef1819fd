"""Distill: keep the members whose mean output is nearest a good target."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from scipy.optimize import isotonic_regression

from ensprune._checks import check_number
from ensprune._labels import label_codes
from ensprune._types import Floats, Indices
from ensprune.pruners.base import MetricPruner, by_accuracy, check_size, check_suits, parameters
from ensprune.pruners.distill import curves, teacher
from ensprune.pruners.distill.search import greedy_order, swaps
from ensprune.pruners.distill.synthetic import SyntheticRows, synthesise
from ensprune.pruners.distill.targets import Targets, Work
from ensprune.pruners.result import PruneResult, Step
from ensprune.scoring.metrics import METRICS
from ensprune.scoring.objective import Objective, Table
from ensprune.scoring.predictions import Predictions
from ensprune.scoring.votes import Votes

MAX_MEMBERS = 5_000  # the pair losses of so many take 200 MB
MAX_LABELLED_ROWS = 20_000
MAX_TEACHER_ROWS = 1_500
N_SYNTHETIC_ROWS = 2_000
TRAINING_WEIGHT = 0.25  # of the training labels, beside 1 for the synthetic rows
N_FOLDS = 5
ENOUGH_ROWS = 50  # of the rarest class, for the labels to have their full say in a size

_MEMBERS_AT_ONCE = 200


@parameters
class Distill(MetricPruner):
    """Keep the members whose mean output is nearest a good target, in squared distance.

    Unlike accuracy, that counts the margin of every vote. On held-out rows the target is the
    label. On training rows, which the members may know by heart, it is mostly a teacher's answer
    on synthetic rows. `details["mode"]` is "unfitted", "frozen" or "predictions".

    Attributes:
        size: How many to keep; by default the fewest that stay within `tolerance`.
        tolerance: What may be lost against the whole pool, as a share: 0.01 is one point of a
            score, or 1% of a loss. It bounds an estimate for unseen rows, and is not used if `size`
            is given.
        metric: What `tolerance` is of. It settles how many members are kept, and not their order.
    """

    title = "Distill"
    citation = "This project's own method, described in docs/distill.md."
    needs_holdout = False
    _needs_votes = True

    size: int | None = None
    tolerance: float = 0.005

    def steps(self, votes: Table) -> Iterator[Step]:
        check_suits(self, regression=votes.classes is None)
        run = _Run(_counting_rows(votes), self._objective(votes), self.rng())
        self._check(run.votes)
        # Until the losses are known, the best on offer is the whole pool or its best members.
        best = run.result(by_accuracy(run.votes)[: self.size])
        index = -1
        for index, members in enumerate(self._search(run)):
            best = best if members is None else run.result(members)
            yield Step(index, best)
        yield Step(index + 1, replace(best, n_evaluations=run.n_evaluations, details=run.details))

    def _search(self, run: _Run) -> Iterator[Indices | None]:
        yield None
        yield from run.prepare()
        losses = yield from run.pair_losses()
        if self.size is None:
            yield (yield from run.smallest_within(self.tolerance, losses))
            return
        members = run.order(losses, self.size)
        yield members
        n_swaps = self.size * (len(losses) - self.size)
        for swapped in swaps(losses, run.weights, members):
            run.n_evaluations += n_swaps
            yield swapped
        run.n_evaluations += n_swaps  # the round that found no gain

    def _check(self, votes: Votes) -> None:
        if self.size is not None:
            check_size(self.size, votes.n_members)
        check_number("tolerance", self.tolerance, 0, 1, whole=False)
        if votes.n_members > MAX_MEMBERS:
            raise ValueError(
                f"Distill takes at most {MAX_MEMBERS:,} members, and the pool has "
                f"{votes.n_members:,}. Choose among some of them with votes.take(members=...)."
            )


@dataclass(eq=False)
class _Run:
    """The lessons that one table offers, and what has been learnt from them."""

    table: Table
    objective: Objective
    rng: np.random.Generator
    n_evaluations: int = 0
    labelled: list[Targets] = field(default_factory=list)  # the first follows the pool's own rule
    synthetic: Targets | None = None
    made_up: SyntheticRows | None = None

    def __post_init__(self) -> None:
        self.votes, source = self.table.votes, self.table.source
        mode = "predictions" if source is None else "unfitted" if source.training_rows else "frozen"
        self.mode, self.metric = mode, self.objective.metric
        self.details: dict[str, Any] = {"mode": mode, "made_up_rows": 0}
        self.weights: Floats = self.votes._own_weights
        self.soft = mode == "frozen" and isinstance(self.table, Predictions)

    def result(self, members: Indices) -> PruneResult:
        return PruneResult.of(
            self.objective, members, n_evaluations=self.n_evaluations, **self.details
        )

    def prepare(self) -> Work[None]:
        self.sample = table = self._sample(MAX_LABELLED_ROWS)
        votes = table.votes
        self.details["labelled_rows"] = votes.n_rows
        if not self.soft:
            self.labelled.append(Targets.of_votes(votes.codes, _labels(votes)))
        if self.mode == "frozen":
            self.labelled.append(Targets.of_probabilities(table, _labels(votes)))
        self.labelled = [targets.weighted(votes.sample_weight) for targets in self.labelled]
        if self.mode == "unfitted":
            try:
                self.synthetic = yield from self._teach(self._sample(MAX_TEACHER_ROWS).votes)
            except ValueError as error:
                self.details["note"] = (
                    f"No rows could be made up ({error}), so only the training labels chose the "
                    "members. Holding rows back with validation_fraction is safer."
                )

    def pair_losses(self) -> Work[Floats]:
        losses = yield from self._labelled_losses(self.labelled[0].rows)
        if self.synthetic is not None:
            targets = replace(self.synthetic, target=teacher.sharpen(self.synthetic.target))
            losses *= TRAINING_WEIGHT
            losses += (yield from targets.pair_losses()) / len(targets.rows)
        return losses

    def order(self, losses: Floats, size: int) -> Indices:
        self.n_evaluations += size * len(losses) - size * (size - 1) // 2
        return greedy_order(losses, self.weights, size)

    def smallest_within(self, tolerance: float, losses: Floats) -> Work[Indices]:
        """The shortest start of the greedy order that is within tolerance, here and in estimate."""
        order, counts_rows = self.order(losses, len(losses)), self.metric == METRICS["accuracy"]
        sizes = np.arange(1, len(order) + 1) if counts_rows else curves.ladder(len(order))
        measure = self._lost_accuracy if counts_rows else self._lost_score
        seen, unseen = yield from measure(order, losses)
        # Smoothed, or the first lucky dip of a noisy curve would decide.
        estimate = isotonic_regression(unseen, increasing=False).x
        first = (np.maximum(estimate, seen) <= tolerance + 1e-12).argmax()
        self.details.update(tolerance=tolerance, estimated_loss=float(estimate[first]))
        return order[: sizes[first]]

    def _lost_accuracy(self, order: Indices, losses: Floats) -> Work[tuple[Floats, Floats]]:
        """At every size: on the labelled rows, and in estimate. It adds up over the rows."""
        given = self.labelled[0]
        seen = (yield from given.shortfalls(order, self.weights)) / len(given.rows)
        if self.synthetic is not None:
            unseen = (yield from self.synthetic.shortfalls(order, self.weights)) / N_SYNTHETIC_ROWS
        else:
            unseen = np.zeros_like(seen)
            for fold, without_fold in (yield from self._folds(order, losses)):
                unseen += yield from given.on(fold).shortfalls(without_fold, self.weights)
            unseen /= len(given.rows)
        return seen[0], unseen.mean(axis=0)

    def _lost_score(self, order: Indices, losses: Floats) -> Work[tuple[Floats, Floats]]:
        """The same for any metric, at the sizes of the ladder."""
        given, everywhere = self.sample, slice(None)
        seen = yield from curves.shortfalls(
            self.metric, [(given, order)], [(given.target, everywhere)]
        )
        if self.synthetic is not None:
            table = self._ask_about_made_up_rows()
            parts = [(table, order)]
            taught = self.synthetic.target[:, label_codes(table.classes, given.classes)]
            by_target = curves.drawn(table.target, taught, self.rng)
        else:
            folds = yield from self._folds(order, losses)
            parts = [(given.take(rows=fold), without_fold) for fold, without_fold in folds]
            table = given.take(rows=np.concatenate([fold for fold, _ in folds]))
            by_target = table.target, everywhere
        by_pool = curves.drawn(table.target, curves.pool_shares(table), self.rng)
        unseen = yield from curves.shortfalls(self.metric, parts, [by_target, by_pool])
        # A few rare rows can make any size look good, and the pool's own shares need none.
        rarest = np.bincount(given.truth, minlength=given.n_classes).min()
        say = min(rarest / ENOUGH_ROWS, 1) / 2
        return seen[0], say * unseen[0] + (1 - say) * unseen[1]

    def _folds(self, order: Indices, losses: Floats) -> Work[list[tuple[Indices, Indices]]]:
        """Each fold's rows, and the order that is found without them, if there are rows enough."""
        rows, folds = self.labelled[0].rows, []
        if len(rows) < N_FOLDS:
            return [(rows, order)]
        for fold in np.array_split(self.rng.permutation(rows), N_FOLDS):
            without_fold = losses - len(fold) / len(rows) * (yield from self._labelled_losses(fold))
            folds.append((fold, self.order(without_fold, len(losses))))
        return folds

    def _ask_about_made_up_rows(self) -> Table:
        """In a table of the pool's own kind, as a metric may read more than the members' votes."""
        assert self.made_up is not None and self.synthetic is not None
        members = self.made_up.members
        return type(self.table).from_pool(
            members,
            self.made_up.X,
            np.resize(members.classes, N_SYNTHETIC_ROWS),  # stand-ins, until labels are drawn
            pos_label=self.table.pos_label,
            sample_weight=self.synthetic.row_weights,
        )

    def _labelled_losses(self, rows: Indices) -> Work[Floats]:
        losses = np.zeros((self.votes.n_members,) * 2)
        for targets in self.labelled:
            losses += yield from targets.on(rows).pair_losses()
        losses /= len(rows)
        return losses

    def _teach(self, votes: Votes) -> Work[Targets]:
        assert votes.source is not None
        members = votes.source.members
        self.made_up = synthetic = synthesise(members, votes.source.X, N_SYNTHETIC_ROWS, self.rng)
        yield
        as_codes = label_codes(members.classes, votes.classes).astype(votes.codes.dtype)
        parts, tally = [], np.zeros((N_SYNTHETIC_ROWS, votes.n_classes))
        for start in range(0, votes.n_members, _MEMBERS_AT_ONCE):
            some = synthetic.members.take(np.arange(votes.n_members)[start:][:_MEMBERS_AT_ONCE])
            parts.append(as_codes[some.predict_codes(synthetic.X)])
            for codes in parts[-1].T:
                tally[np.arange(len(tally)), codes] += 1
            yield
        left_out, opinion = yield from teacher.second_opinion(synthetic, _labels(votes))
        trust = teacher.trust(left_out, teacher.out_of_bag_shares(votes), _labels(votes))
        self.details.update(made_up_rows=N_SYNTHETIC_ROWS, second_opinion_weight=trust)
        target = trust * opinion + (1 - trust) * tally / votes.n_members
        inherited = None if votes.sample_weight is None else votes.sample_weight[synthetic.parents]
        return Targets.of_votes(np.hstack(parts), target).weighted(inherited)

    def _sample(self, most: int) -> Table:
        if self.table.n_rows <= most:
            return self.table
        return self.table.take(rows=np.sort(self.rng.choice(self.table.n_rows, most, False)))


def _counting_rows(table: Table) -> Table:
    """The rows keep their weights: a repeated row would be its own nearest neighbour."""
    if table.sample_weight is None or table.sample_weight.all():
        return table
    return table.take(rows=table.sample_weight > 0)


def _labels(votes: Votes) -> Floats:
    return np.eye(votes.n_classes)[votes.truth]
