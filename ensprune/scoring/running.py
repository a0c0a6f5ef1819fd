"""A subset that grows or shrinks, and the merit of each possible change to it.

A member added twice counts twice. The caller ignores changes that make no sense, such as removing
an absent or the last member.
"""

from collections.abc import Callable, Generator, Iterable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ensprune._types import Floats, Indices
from ensprune.kernels.scoring import count_with_each, count_with_each_pair
from ensprune.scoring.objective import Blending, Counting, Objective
from ensprune.scoring.votes import Votes

Merits = NDArray[Any]


class RunningBlend:
    """The blend of `members` under any metric."""

    def __init__(self, objective: Blending, members: Iterable[int] = ()) -> None:
        self.members = [int(member) for member in members]
        self._objective = objective

    def add(self, member: int) -> None:
        self.members.append(int(member))

    def remove(self, member: int) -> None:
        self.members.remove(member)

    @property
    def merit(self) -> float:
        """Minus infinity while there are no members."""
        return self._around(np.zeros((1, 1), dtype=np.intp), 0)[0]

    def if_changed(self, among: Indices, change: int) -> Merits:
        """The merit if each of `among` in turn were added (1) or removed (-1)."""
        return self._around(among[:, np.newaxis], change)

    def if_pair_changed(self, among: Indices, change: int) -> Generator[None, None, Merits]:
        """The same for two at once, in the upper triangle of (among, among). It yields to pause."""
        pairs, merits = np.triu_indices(len(among), 1), np.full((len(among),) * 2, -np.inf)
        step = self._objective.subsets_per_step
        for start in range(0, len(pairs[0]), step):
            first, second = (members[start : start + step] for members in pairs)
            merits[first, second] = self._around(among[np.column_stack([first, second])], change)
            yield
        return merits

    def add_best(self, among: Indices) -> float:
        """Add the first of `among` that gives the highest merit, and return that merit."""
        among = self._contenders(among)
        merits = self.if_changed(among, 1)
        self.add(among[top := merits.argmax()])
        return merits[top]

    def _contenders(self, among: Indices) -> Indices:
        return self._objective.contenders(self._counts, among)

    def _around(self, members: Indices, change: int) -> Merits:
        return self._objective.merits_around(self._counts, members, change)

    @property
    def _counts(self) -> Floats:
        return np.bincount(self.members, minlength=self._objective.n_members).astype(np.float64)


class RunningVote(RunningBlend):
    """The plurality vote of `members`, whose merit is the number of rows right."""

    def __init__(self, votes: Votes, members: Iterable[int] = ()) -> None:
        self.members = []
        self._duels = votes._duels
        self._need = self._duels.need.astype(np.int32)
        for member in members:
            self.add(member)

    def add(self, member: int) -> None:
        super().add(member)
        self._need -= self._duels.margins[member]

    def remove(self, member: int) -> None:
        super().remove(member)
        self._need += self._duels.margins[member]

    @property
    def merit(self) -> float:
        no_change = np.zeros((1, len(self._need)), dtype=np.int8)
        return int(self._count(count_with_each, no_change, 1)[0]) if self.members else -np.inf

    def if_changed(self, among: Indices, change: int) -> Merits:
        margins = self._duels.margins if change > 0 else self._negated
        return self._count(count_with_each, margins, 1)[among]

    def if_pair_changed(self, among: Indices, change: int) -> Generator[None, None, Merits]:
        yield from ()  # counting needs no pause
        margins = self._duels.margins if change > 0 else self._negated
        return self._count(count_with_each_pair, margins, 2)[among][:, among]

    def _contenders(self, among: Indices) -> Indices:
        return among

    @cached_property
    def _negated(self) -> NDArray[np.int8]:
        return -self._duels.margins

    def _count(self, kernel: Callable[..., None], margins: NDArray[np.int8], ndim: int) -> Merits:
        # Two members move a margin by 2 at most, so greater needs are all alike.
        need = np.minimum(np.maximum(self._need, -3), 3).astype(np.int8)
        hits = np.empty((len(margins),) * ndim, dtype=np.int64)
        kernel(margins, need, self._duels.closes, self._duels.n_sure, hits)
        return hits


def start_from(objective: Objective, members: Iterable[int] = ()) -> RunningBlend:
    """The fastest running subset for this objective."""
    if isinstance(objective, Counting):
        return RunningVote(objective.votes, members)
    assert isinstance(objective, Blending)
    return RunningBlend(objective, members)
