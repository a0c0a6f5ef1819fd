"""Building and scoring one level of ADP's lattice, in chunks."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ensprune.kernels import lattice
from ensprune.kernels.duels import MAX_TABLE_MEMBERS
from ensprune.kernels.threads import map_in_order
from ensprune.pruners.adp.subsets import Subsets, to_words
from ensprune.scoring.objective import Objective

_WORK_PER_CHUNK = 2**22  # blocks of duels compared: about a hundredth of a second
_BITMAP_WORDS_PER_CHUNK = 2**15


class Candidates:
    """The subsets of one level as they are scored. Only the best `width` are sure to be held."""

    def __init__(self, n_rows: int, width: int | None) -> None:
        self.histogram = np.zeros(n_rows + 1, dtype=np.int64)  # by rows right
        self.count = 0
        self.floor = 0  # a subset with fewer rows right can no longer be among the best
        self._width = width
        self._parts: list[Subsets] = []

    def add(self, subsets: Subsets, histogram: NDArray[np.int64]) -> None:
        self.histogram += histogram
        self.count += int(histogram.sum())
        self._parts.append(subsets)
        if self._width is not None and sum(map(len, self._parts)) > 4 * self._width:
            self._parts = [self.top(self._width)]
            self.floor = self.hits_at_rank(self._width)

    def hits_at_rank(self, rank: int) -> int:
        """The rows right of the candidate in that place, from 1: found without a sort."""
        from_the_top = np.cumsum(self.histogram[::-1])
        return len(self.histogram) - 1 - int(np.searchsorted(from_the_top, rank))

    def top(self, count: int, n_threads: int = 1) -> Subsets:
        """The first `count` in rank, in no particular order."""
        cut = self.hits_at_rank(min(count, self.count))

        def divide(part: Subsets) -> tuple[Subsets, Subsets]:
            return part.at_least(cut + 1), part.take(np.flatnonzero(part.hits == cut))

        threads = n_threads if len(self._parts) > 1 else 1
        above, tied = zip(*map_in_order(divide, self._parts, threads), strict=True)
        return Subsets.join([*above, Subsets.join(tied).top(count - sum(map(len, above)))])


class Lattice:
    """The subsets that can be reached from single members by adding the given pairs."""

    def __init__(self, objective: Objective, pairs: NDArray[np.intp], n_threads: int) -> None:
        self.n_threads = n_threads
        self._objective, self._pairs = objective, pairs
        self._votes = objective.outputs.votes
        self._is_pair = np.zeros((objective.n_members,) * 2, dtype=np.bool_)
        self._is_pair[pairs[:, 0], pairs[:, 1]] = self._is_pair[pairs[:, 1], pairs[:, 0]] = True

    def candidates(self, width: int | None) -> Candidates:
        return Candidates(self._votes.n_rows, width)

    def score_singles(self, into: Candidates, limit: int) -> None:
        hits = self._votes.member_hits[:limit].astype(np.int32)
        singles = to_words(np.eye(len(hits), self._votes.n_members, dtype=np.bool_))
        into.add(Subsets(singles, hits), np.bincount(hits, minlength=len(into.histogram)))

    def score_children(self, parents: Subsets, into: Candidates, limit: int) -> Iterator[None]:
        """Score each distinct child once, up to `limit` of them, yielding after every chunk."""
        # Comparing every two parents costs less than a pass over all subsets, while they are few.
        n_members = self._votes.n_members
        is_wide = n_members <= MAX_TABLE_MEMBERS and len(parents) > _widest_list(n_members)
        kernel, starts, most = (self._by_bitmap if is_wide else self._by_parent)(parents)
        duels = self._votes._duels

        def score(start: int) -> tuple[Subsets, NDArray[np.int64]]:
            histogram, hits = np.zeros_like(into.histogram), np.empty(most, dtype=np.int32)
            words = np.empty((most, parents.words.shape[1]), dtype=np.uint64)
            stop = min(start + starts.step, starts.stop)
            bounds = into.floor, limit - into.count
            count = kernel(
                start, stop, duels.need, duels.closes, duels.n_sure, *bounds, histogram, words, hits
            )
            return Subsets(words[:count].copy(), hits[:count].copy()), histogram

        for scored in map_in_order(score, starts, self.n_threads if len(starts) > 1 else 1):
            into.add(*scored)
            if into.count >= limit:
                return
            yield

    def words_needed(self, parents: Subsets, most: int) -> int:
        """The memory that their children may take, if no more than `most` are held."""
        n_subsets = math.comb(self._votes.n_members, len(parents.members(0)) + 2)
        return min(len(parents) * len(self._pairs), n_subsets, most) * parents.words.shape[1]

    def parent_of(self, child: tuple[int, ...], parents: Subsets) -> tuple[int, ...]:
        """The most accurate of `parents` from which one pair leads to `child`."""
        inside = parents.inside(child).ranked()
        options = (inside.members(index) for index in range(len(inside)))
        return next(p for p in options if self._is_pair[tuple(set(child).difference(p))])

    def _by_parent(self, parents: Subsets) -> tuple[Callable[..., int], range, int]:
        """A kernel, where its chunks start, and the most children that a chunk can have."""
        duels, n_pairs = self._votes._duels, len(self._pairs)
        work = (n_pairs + self._votes.n_members) * (len(duels.closes) + 4) + parents.words.size
        step = min(max(1, _WORK_PER_CHUNK // work), len(parents))
        kernel = partial(
            _call, lattice.children_of_parents, (parents.words, self._is_pair, duels.margins)
        )
        return kernel, range(0, len(parents), step), step * n_pairs

    def _by_bitmap(self, parents: Subsets) -> tuple[Callable[..., int], range, int]:
        duels, n_members = self._votes._duels, self._votes.n_members
        bitmap = np.zeros(max(1, 2**n_members // 64), dtype=np.uint64)
        lattice.mark_subsets(parents.words, n_members, bitmap)
        pair_bits = (1 << (n_members - 1 - self._pairs)).sum(axis=1)
        slower = (len(duels.closes) // 64).bit_length()  # many rows: smaller chunks
        step = min(max(1, _BITMAP_WORDS_PER_CHUNK >> slower), len(bitmap))
        kernel = partial(
            _call, lattice.children_in_bitmap, (bitmap, n_members, pair_bits, duels.tables)
        )
        return kernel, range(0, len(bitmap), step), 64 * step


def _call(kernel: Any, own: tuple[Any, ...], start: int, stop: int, *shared: Any) -> int:
    return kernel(start, stop, *own, *shared)


def _widest_list(n_members: int) -> float:
    return max(500, 2 ** (n_members / 2 - 1))
