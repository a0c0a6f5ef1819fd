"""Finding the fewest members that lose no more than is allowed."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from numpy.typing import ArrayLike

from ensprune.pruners.base import PruneResult
from ensprune.runs.intervals import Difference, paired_difference
from ensprune.scoring.objective import Objective


@dataclass(frozen=True)
class SizeTry:
    """One size on the sizing rows, against the whole pool. For numbers, `accuracy` is NaN."""

    size: int
    accuracy: float
    difference: Difference


def smallest_within(
    max_loss: float,
    prune_to: Callable[[int], PruneResult],
    everyone: PruneResult,
    sizing: Objective,
    groups: ArrayLike | None = None,
) -> tuple[PruneResult, list[SizeTry]]:
    """Climb a ladder of sizes until one is good enough on `sizing`, then halve the last gap.

    `prune_to` keeps at most the size that it is given. If none will do, `everyone` is the result.
    """
    whole = sizing.blend()
    score, accuracy = sizing.score_and_accuracy(None, None)
    no_loss = Difference(sizing.metric, score, score, (0.0, 0.0))
    tries = {everyone.size: SizeTry(everyone.size, accuracy, no_loss)}

    def attempt(size: int) -> PruneResult | None:
        result = prune_to(size)
        blend = sizing.blend(result.members, result.weights)
        difference = paired_difference(sizing.metric, sizing.target, blend, whole, groups)
        _, accuracy = sizing.score_and_accuracy(result.members, result.weights)
        tries[result.size] = SizeTry(result.size, accuracy, difference)
        return result if difference.loss <= max_loss else None

    too_few, best = 0, everyone
    for size in _ladder(everyone.size):
        if enough := attempt(size):
            best = enough
            break
        too_few = size
    while best.size - too_few > 1:
        size = (too_few + best.size) // 2
        if enough := attempt(size):
            best = enough
        else:
            too_few = size
    return best, [tries[size] for size in sorted(tries)]


def _ladder(limit: int) -> Iterator[int]:
    """1, 2, 3, 5, 8, 12, 18, ...: each half as large again."""
    size = 1
    while size < limit:
        yield size
        size += (size + 1) // 2
