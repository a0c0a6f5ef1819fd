"""What the ordering methods share: they line the members up and keep the front of the line."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from ensprune.kernels.methods.ordering import cast_ballots
from ensprune.pruners.base import Pruner, by_accuracy, parameters, size_or_share
from ensprune.pruners.result import PruneResult, Step
from ensprune.scoring.votes import Votes

DEFAULT_FIFTH = "Without `size` it keeps a fifth of the pool, which is our choice."


def rank(votes: Votes, scores: NDArray[Any]) -> NDArray[np.intp]:
    """The members by descending score. Ties: more accurate, then lower index."""
    members = by_accuracy(votes)
    return members[np.argsort(-scores[members], kind="stable")]


class Prefix:
    """The members picked so far, and their vote.

    Attributes:
        members: In the order they were picked.
        unused: The others, in the order that settles ties: more accurate, then lower index.
        vote: Each row's winning class, as `Votes.vote` gives it.
        hits: The rows on which it is right.
        n_evaluations: The candidate subsets that were scored on the way.
    """

    def __init__(self, votes: Votes) -> None:
        self.members: list[int] = []
        self.unused = by_accuracy(votes)
        self.vote = np.full(votes.n_rows, votes.n_classes, np.min_scalar_type(votes.n_classes))
        self.hits = self.n_evaluations = 0
        self._ballots, self._truth = votes.codes.T, votes.truth
        self._tally = np.zeros((votes.n_rows, votes.n_classes + 1), dtype=np.int16)

    def __len__(self) -> int:
        return len(self.members)

    def add(self, member: int) -> None:
        self.members.append(int(member))
        self.unused = self.unused[self.unused != member]
        self.hits = cast_ballots(self._ballots[member], self._truth, self._tally, self.vote)

    def most_accurate(self) -> int:
        """The unused member that is best on its own."""
        return int(self.unused[0])

    def highest(self, scores: NDArray[Any]) -> int:
        """The unused member with the highest of `scores`, which has one for every member."""
        self.n_evaluations += len(self.unused)
        return int(self.unused[scores[self.unused].argmax()])

    def result(self) -> PruneResult:
        order = np.array(self.members, dtype=np.intp)
        accuracy, details = self.hits / len(self._truth), {"order": order}
        return PruneResult(
            np.sort(order), np.ones(len(order)), accuracy, self.n_evaluations, "completed", details
        )


@dataclass(frozen=True, eq=False)
class Addition(Step):
    """The member that joined the line, and the selection accuracy of the line up to it."""

    member: int
    accuracy: float


def grow(prefix: Prefix, order: Iterable[int], fewest: int, most: int) -> Iterator[Step]:
    """Add members in `order`. The best is the first most accurate prefix of an allowed size."""
    record = 0
    for index, member in enumerate(islice(order, most)):
        prefix.add(member)
        prefix.n_evaluations += fewest < most and len(prefix) >= fewest
        if len(prefix) <= fewest or prefix.hits > record:
            best, record = prefix.result(), prefix.hits
        else:
            best = replace(best, n_evaluations=prefix.n_evaluations)
        yield Addition(index, best, int(member), prefix.hits / len(prefix.vote))
    if len(prefix) < most:
        best = replace(best, n_evaluations=prefix.n_evaluations, stop_reason="no_gain")
        yield Step(len(prefix), best)


@parameters
class OrderingPruner(Pruner):
    """A subclass writes `order`. The result's `details["order"]` lists its members as picked.

    Attributes:
        size: How many members to keep; by default a fifth of the pool.
        share: The share of the pool to keep when no size is given.
        cuts_at_best: Treat that share as a floor, and keep the most accurate prefix.
    """

    share: ClassVar[float] = 0.2
    cuts_at_best: ClassVar[bool] = False

    size: int | None = None

    def order(self, votes: Votes, prefix: Prefix) -> Iterable[int]:
        """The members, best first. A generator finds each one in `prefix` when it resumes."""
        raise NotImplementedError

    def sizes(self, votes: Votes) -> tuple[int, int]:
        """The fewest and the most members that the result may have."""
        size = size_or_share(self.size, self.share, votes)
        return size, votes.n_members if self.cuts_at_best and self.size is None else size

    def steps(self, votes: Votes) -> Iterator[Step]:
        sizes, prefix = self.sizes(votes), Prefix(votes)
        yield from grow(prefix, self.order(votes, prefix), *sizes)
