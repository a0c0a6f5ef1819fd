"""From an optimiser's bit strings to a pruner's results."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from ensprune.optimizers.records import Iteration
from ensprune.pruners.base import PruneResult, StopReason


def stop_reason(out_of_budget: bool) -> StopReason:
    return "budget" if out_of_budget else "completed"


def with_results(
    search: Iterable[Iteration], candidates: np.ndarray, /, **details: Any
) -> Iterator[tuple[Iteration, PruneResult]]:
    """Each iteration of a search for accuracy, with its best string as members of the pool."""
    record = None
    for iteration in search:
        if iteration.best_bits is not record:
            record = iteration.best_bits
            members = np.sort(candidates[record])
            weights = np.ones(len(members))
        reason = stop_reason(iteration.out_of_budget)
        yield (
            iteration,
            PruneResult(
                members, weights, iteration.best_fitness, iteration.n_evaluations, reason, details
            ),
        )
