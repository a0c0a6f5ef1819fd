"""Finding the fewest members that can be shown to lose no more than is allowed."""

from __future__ import annotations

import math
from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ensprune._types import Indices
from ensprune.pruners.result import PruneResult
from ensprune.runs.intervals import Difference, loss_words, paired_difference
from ensprune.runs.report import TextTable
from ensprune.scoring.objective import Objective

_SECOND_OPINION = 0.8  # of a size

Search = Generator[None, None, PruneResult]  # it pauses, so that it can be cancelled


class SizeTry(NamedTuple):
    """One size on the sizing rows, against the whole pool. For numbers, `accuracy` is NaN."""

    size: int
    accuracy: float
    difference: Difference


@dataclass(frozen=True)
class Sizing:
    """The sizes that were tried, on rows that neither chose members nor test.

    Attributes:
        tries: From the smallest. The last is the whole pool.
        size: The one that was kept.
        n_rows: How many rows judged them.
        n_given: Of how many rows in all.
    """

    max_loss: float
    tries: list[SizeTry]
    size: int
    n_rows: int
    n_given: int

    @property
    def sentence(self) -> str:
        whole = self.tries[-1]
        limit = loss_words(whole.difference.metric, self.max_loss)
        if self.size < whole.size:
            return (
                f"The size is the smallest found to lose at most {limit}, with 90% confidence, on "
                f"{self.n_rows:,} rows that were set aside. To rule out luck, a size passes only "
                "if one a fifth smaller does too."
            )
        # Rows that would halve the pool if any would, and else rows that would drop anyone.
        halved = [tried for tried in self.tries if 2 * tried.size <= whole.size + 1]
        can_halve = any(tried.difference.loss < self.max_loss for tried in halved)
        smaller = [tried.difference for tried in (halved if can_halve else self.tries[:-1])]
        why = more_rows_sentence(smaller, self.max_loss, self.n_given)
        return f"The whole pool is kept, as no smaller size surely loses at most {limit}. {why}"

    def table(self) -> TextTable:
        metric = self.tries[0].difference.metric
        rows: TextTable = [("Members", metric.heading, f"Loss, {metric.unit}", "90% bound", "")]
        for size, _, difference in self.tries:
            bound = f"{difference.loss_bound:z.2f}".replace("inf", "unknown")
            scores = metric.format(difference.score), f"{difference.loss:z.2f}", bound
            rows.append((f"{size:,}", *scores, "kept" * (size == self.size)))
        return rows


def more_rows_sentence(tried: Iterable[Difference], max_loss: float, n_given: int) -> str:
    """How many rows in all would show that one of these models stays within `max_loss`."""
    tried = [difference for difference in tried if difference.loss_bound > max_loss]
    if any(np.isinf(difference.loss_bound) for difference in tried):
        return "There are too few rows or groups for any bound."
    needed = min((d.rows_to_show(max_loss, n_given) for d in tried), default=np.inf)
    if np.isinf(needed):
        return "Allow a larger loss."
    about = round(needed, 2 - len(f"{needed:.0f}"))
    return f"The {n_given:,} rows are too few to show it, and about {about:,.0f} would do."


def smallest_within(
    max_loss: float,
    prune_to: Callable[[int], Search],
    everyone: PruneResult,
    sizing: Objective,
    blocks: Indices | None,
    n_given: int,
) -> Generator[None, None, tuple[PruneResult, Sizing]]:
    """Climb a ladder of sizes until one is surely good enough on `sizing`, then halve the last gap.

    `prune_to` keeps at most the size that it is given. If none will do, `everyone` is the result.
    """
    whole = sizing.blend()
    score, accuracy = sizing.score_and_accuracy(None, None)
    no_loss = Difference(sizing.metric, score, score, (0.0, 0.0))
    tries = {everyone.size: SizeTry(everyone.size, accuracy, no_loss)}
    results: dict[int, PruneResult | None] = {}

    def attempt(size: int) -> Generator[None, None, PruneResult | None]:
        if size not in results:
            result = yield from prune_to(size)
            blend = sizing.blend(result.members, result.weights)
            difference = paired_difference(sizing.metric, sizing.target, blend, whole, blocks)
            _, accuracy = sizing.score_and_accuracy(result.members, result.weights)
            results[size] = result if difference.loss_bound <= max_loss else None
            tries.setdefault(result.size, SizeTry(result.size, accuracy, difference))
        return results[size]

    too_few, enough, best, ladder = 0, everyone.size, everyone, _ladder()
    while enough - too_few > 1:
        size = next(ladder) if best is everyone else enough
        size = size if size < enough else (too_few + enough) // 2
        # Of many sizes, one may pass by luck. Seldom does a smaller one pass with it.
        result = yield from attempt(size)
        if result and (yield from attempt(math.ceil(_SECOND_OPINION * size))):
            enough, best = result.size, result
        else:
            too_few = size
    in_order = [tries[size] for size in sorted(tries)]
    return best, Sizing(max_loss, in_order, best.size, sizing.outputs.n_rows, n_given)


def _ladder() -> Iterator[int]:
    """1, 2, 3, 5, 8, 12, 18, ...: each half as large again."""
    size = 1
    while True:
        yield size
        size += (size + 1) // 2
