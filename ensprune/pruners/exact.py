"""The exact search: the yardstick for every other method."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ensprune._checks import check_choice, check_number
from ensprune.diversity import rank_members
from ensprune.kernels.exhaustive import MASK_BITS, TAILS_AT_ONCE, SplitSearch
from ensprune.kernels.threads import count_threads, map_in_order
from ensprune.pruners.base import MetricPruner, parameters
from ensprune.pruners.result import PruneResult, Step
from ensprune.scoring.objective import Blending, Objective, Table

MAX_EXACT_MEMBERS = MASK_BITS
MAX_BLENDED = 2**35  # numbers in all the subsets' blends: a few minutes

_DUELS_PER_CHUNK = 2**23  # about a hundredth of a second


@dataclass(frozen=True)
class FrontierPoint:
    """The best subset of one size. `score` is None where the objective is plain accuracy."""

    size: int
    accuracy: float
    members: tuple[int, ...]
    score: float | None = None


@dataclass(frozen=True, eq=False)
class ExactStep(Step):
    share_done: float


@parameters
class Exact(MetricPruner):
    """Score every subset, and keep the best: the smallest such, then the first by index.

    `details["frontier"]` lists a `FrontierPoint` for each size, and `details["candidates"]` the
    members that were searched. Each further member doubles the time.

    Attributes:
        sizes: "all", the space that SBAFDEP searches, or "odd", the ADP paper's brute force.
        keep: Search only this many members, those that SBAFDEP's first stage keeps. A pool of more
            than 32 needs it, and the answer is then the optimum of those members alone.
        max_evaluations: Stop after at most this many subsets.
        n_jobs: Threads; -1 is one per core. The answer does not depend on it.
    """

    title = "Exact search"
    citation = "Exhaustive search: the brute force that the ADP paper compares with."

    sizes: str = "all"
    keep: int | None = None
    max_evaluations: int | None = None
    n_jobs: int | None = None

    def steps(self, votes: Table) -> Iterator[ExactStep]:
        check_choice("sizes", self.sizes, ("all", "odd"))
        n_threads, odd_only = count_threads(self.n_jobs), self.sizes == "odd"
        candidates, objective = self._candidates(votes), self._objective(votes)
        searched = objective if self.keep is None else objective.take(candidates)

        n_subsets = 2 ** (len(candidates) - 1) if odd_only else 2 ** len(candidates) - 1
        allowed = n_subsets
        if self.max_evaluations is not None:
            check_number("max_evaluations", self.max_evaluations, 1)
            allowed = min(n_subsets, int(self.max_evaluations))
        # A subset is a head and a tail, and a head is scored with all tails at once.
        search = (_Counting if searched.counts_rows else _Blending)(searched, allowed, odd_only)
        per_head = 2 ** (search.n_tail - odd_only)
        heads = range(2 ** (len(candidates) - search.n_tail))[::-1]
        if allowed < n_subsets:
            heads = heads[: allowed // per_head]
        step = search.heads_per_chunk
        chunks = (heads[start : start + step] for start in range(0, len(heads), step))

        def point(merit: float, bits: int) -> FrontierPoint:
            last = len(candidates) - 1
            members = tuple(m for place, m in enumerate(candidates) if bits >> (last - place) & 1)
            if objective.counts_rows:
                return FrontierPoint(len(members), merit / votes.n_rows, members)
            score, accuracy = objective.score_and_accuracy(members, None)
            return FrontierPoint(len(members), accuracy, members, score)

        records: dict[int, tuple[float, FrontierPoint]] = {}
        for index, found in enumerate(map_in_order(search.best_by_size, chunks, n_threads)):
            # Earlier chunks hold the subsets whose members come first, so a tie changes nothing.
            better = {
                size: (merit, point(merit, bits))
                for size, (merit, bits) in found.items()
                if size not in records or merit > records[size][0]
            }
            if better:
                records = dict(sorted((records | better).items()))
                top = max(records.values(), key=lambda record: record[0])[1]
                frontier = [point for _, point in records.values()]
                best = PruneResult.of(
                    objective, top.members, frontier=frontier, candidates=np.array(candidates)
                )
            done = min((index + 1) * step, len(heads))
            best = replace(
                best,
                n_evaluations=min(done * per_head, allowed),
                stop_reason="completed" if allowed == n_subsets else "budget",
            )
            yield ExactStep(index, best, done / len(heads))

    @property
    def _needs_votes(self) -> bool:
        return self.keep is not None

    def _candidates(self, votes: Table) -> list[int]:
        if self.keep is not None:
            check_number("keep", self.keep, 1, MAX_EXACT_MEMBERS)
            return sorted(
                rank_members(self._counted_votes(votes), "double_fault")[: self.keep].tolist()
            )
        if votes.n_members > MAX_EXACT_MEMBERS:
            raise ValueError(
                f"The exact search has a limit of {MAX_EXACT_MEMBERS} members, and this pool has "
                f"{votes.n_members:,}. Set keep=25 to search the 25 with the least double fault."
            )
        return list(range(votes.n_members))


Records = dict[int, tuple[float, int]]  # by size: a merit, and a subset with member 0 as top bit


class _Counting:
    """Chunks of the search for the most rows right."""

    def __init__(self, objective: Objective, allowed: int, odd_only: bool) -> None:
        duels = objective.outputs.votes._duels
        self.n_tail = min(TAILS_AT_ONCE, allowed).bit_length() - 1 + odd_only
        self._search, self._n_sure = SplitSearch(duels, self.n_tail, odd_only), duels.n_sure
        self.heads_per_chunk = max(1, _DUELS_PER_CHUNK // (self._search.n_duels + 100))

    def best_by_size(self, heads: range) -> Records:
        keys = enumerate(self._search.best_by_size(heads).tolist())
        return {
            size: (self._n_sure + (key >> MASK_BITS), key % 2**MASK_BITS)
            for size, key in keys
            if size and key >= 0
        }


class _Blending:
    """Chunks of the search under any other objective."""

    def __init__(self, objective: Objective, allowed: int, odd_only: bool) -> None:
        assert isinstance(objective, Blending)
        if allowed * objective.work > MAX_BLENDED:
            most = (MAX_BLENDED // objective.work).bit_length() - 1 + odd_only
            raise ValueError(
                f"For {objective.metric.title} on these {objective.outputs.n_rows:,} rows, the "
                f"exact search has a limit of {most} members, and there are {objective.n_members}. "
                "Search fewer, or use a method such as caruana."
            )
        at_once = min(TAILS_AT_ONCE, allowed, objective.subsets_per_step)
        self.n_tail = at_once.bit_length() - 1 + odd_only
        self.heads_per_chunk = max(1, objective.subsets_per_step // at_once // 4)
        self._objective, self._odd_only = objective, odd_only

    def best_by_size(self, heads: range) -> Records:
        n_members, records = self._objective.n_members, Records()
        shifts, tails = np.arange(n_members)[::-1], np.arange(2**self.n_tail)[::-1]
        in_tail = np.arange(n_members - max(1, self.n_tail), n_members)
        for head in heads:
            bits = head << self.n_tail
            sizes = np.bitwise_count(bits | tails)
            wanted = sizes % 2 == 1 if self._odd_only else sizes > 0
            some, sizes = tails[wanted], sizes[wanted]
            merits = self._objective.merits_around(
                (bits >> shifts & 1).astype(np.float64),
                np.tile(in_tail, (len(some), 1)),
                some[:, np.newaxis] >> shifts[in_tail] & 1,
            )
            for size in np.unique(sizes).tolist():
                top = np.flatnonzero(sizes == size)[merits[sizes == size].argmax()]
                if size not in records or merits[top] > records[size][0]:
                    records[size] = float(merits[top]), bits | int(some[top])
        return records
