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
from ensprune.pruners.base import Pruner, by_accuracy, check_size, check_suits, parameters
from ensprune.pruners.distill import teacher
from ensprune.pruners.distill.search import greedy_order, swaps
from ensprune.pruners.distill.synthetic import synthesise
from ensprune.pruners.distill.targets import Targets, Work
from ensprune.pruners.result import PruneResult, Step
from ensprune.scoring.objective import Objective, Table
from ensprune.scoring.predictions import Predictions
from ensprune.scoring.votes import Votes

MAX_MEMBERS = 5_000  # the pair losses of so many take 200 MB
MAX_LABELLED_ROWS = 20_000
MAX_TEACHER_ROWS = 1_500
N_SYNTHETIC_ROWS = 2_000
TRAINING_WEIGHT = 0.25  # of the training labels, beside 1 for the synthetic rows
N_FOLDS = 5

_MEMBERS_AT_ONCE = 200


@parameters
class Distill(Pruner):
    """Keep the members whose mean output is nearest a good target, in squared distance.

    Unlike accuracy, that counts the margin of every vote. On held-out rows the target is the
    label. On training rows, which the members may know by heart, it is mostly a teacher's answer
    on synthetic rows. `details["mode"]` is "unfitted", "frozen" or "predictions".

    Attributes:
        size: How many to keep; by default the fewest that stay within `tolerance`.
        tolerance: The accuracy that may be lost against the whole pool, as a share: 0.01 is one
            point. It bounds an estimate for unseen rows, and is not used if `size` is given.
    """

    title = "Distill"
    citation = "This project's own method, described in docs/distill.md."
    needs_holdout = False
    _reads_any_table = True
    _needs_votes = True

    size: int | None = None
    tolerance: float = 0.005

    def steps(self, votes: Table) -> Iterator[Step]:
        check_suits(self, regression=votes.classes is None)
        run = _Run(_counting_rows(votes), Objective.of(votes), self.rng())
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

    def __post_init__(self) -> None:
        self.votes, source = self.table.votes, self.table.source
        mode = "predictions" if source is None else "unfitted" if source.training_rows else "frozen"
        self.mode = mode
        self.details: dict[str, Any] = {"mode": mode, "made_up_rows": 0}
        self.weights: Floats = self.votes._own_weights
        self.soft = mode == "frozen" and isinstance(self.table, Predictions)

    def result(self, members: Indices) -> PruneResult:
        return PruneResult.of(
            self.objective, members, n_evaluations=self.n_evaluations, **self.details
        )

    def prepare(self) -> Work[None]:
        table = self._sample(MAX_LABELLED_ROWS)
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
        given, order = self.labelled[0], self.order(losses, len(losses))
        seen = (yield from given.shortfalls(order, self.weights)) / len(given.rows)
        if self.synthetic is not None:
            unseen = (yield from self.synthetic.shortfalls(order, self.weights)) / N_SYNTHETIC_ROWS
        elif len(given.rows) >= N_FOLDS:
            unseen = yield from self._cross_validate(losses)
        else:
            unseen = seen
        # Smoothed, or the first lucky dip of a noisy curve would decide.
        estimate = isotonic_regression(unseen.mean(axis=0), increasing=False).x
        within = np.maximum(estimate, seen[0]) <= tolerance + 1e-12
        size = int(within.argmax()) + 1
        self.details.update(tolerance=tolerance, estimated_loss=float(estimate[size - 1]))
        return order[:size]

    def _cross_validate(self, losses: Floats) -> Work[Floats]:
        given = self.labelled[0]
        behind = np.zeros((2, len(losses)))
        for fold in np.array_split(self.rng.permutation(given.rows), N_FOLDS):
            share = len(fold) / len(given.rows)
            without_fold = losses - share * (yield from self._labelled_losses(fold))
            order = self.order(without_fold, len(losses))
            behind += yield from given.on(fold).shortfalls(order, self.weights)
        return behind / len(given.rows)

    def _labelled_losses(self, rows: Indices) -> Work[Floats]:
        losses = np.zeros((self.votes.n_members,) * 2)
        for targets in self.labelled:
            losses += yield from targets.on(rows).pair_losses()
        losses /= len(rows)
        return losses

    def _teach(self, votes: Votes) -> Work[Targets]:
        assert votes.source is not None
        members = votes.source.members
        synthetic = synthesise(members, votes.source.X, N_SYNTHETIC_ROWS, self.rng)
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
