"""What all optimisers share: their parameters' limits, the budget and their provenance."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field, fields
from typing import Any, ClassVar

import numpy as np
from numpy.random import Generator

from ensprune._checks import check_number
from ensprune.optimizers.board import Board, BudgetSpent, Objective
from ensprune.optimizers.records import Iteration

MAX_POPULATION = 2000  # neighbourhoods take the square of this in memory and time


def within(default: float | None, low: float, high: float = math.inf) -> Any:
    """A parameter with limits. It takes fractions only if its default is a float."""
    return field(default=default, metadata={"limits": (low, high)})


@dataclass(frozen=True, kw_only=True)
class Optimizer(ABC):
    """Maximises a function of non-empty bit strings, which it calls on a batch at a time."""

    title: ClassVar[str]
    citation: ClassVar[str]
    fidelity: ClassVar[str]
    departures: ClassVar[tuple[str, ...]]
    label: ClassVar[str]
    """The name to show: a reconstruction is only "after" its authors."""

    population: int = within(25, 1, MAX_POPULATION)
    iterations: int = within(500, 0)

    def __post_init__(self) -> None:
        for parameter in fields(self):
            value = getattr(self, parameter.name)
            if parameter.metadata and not (value is None and parameter.default is None):
                whole = not isinstance(parameter.default, float)
                check_number(parameter.name, value, *parameter.metadata["limits"], whole=whole)

    def run(
        self,
        objective: Objective,
        n_bits: int,
        random_state: int | Generator | None = None,
        max_evaluations: int | None = None,
    ) -> Iterator[Iteration]:
        """Yield a record of the first population and of each iteration after it.

        No more than `max_evaluations` strings are scored. The iteration that runs out is
        reported as a plain Iteration with `out_of_budget` set, and is the last.
        """
        check_number("n_bits", n_bits, 1)
        if max_evaluations is not None:
            check_number("max_evaluations", max_evaluations, 1)
        rng = np.random.default_rng(random_state)
        board = Board(objective, n_bits, rng, max_evaluations)
        index, mean = 0, math.nan
        try:
            for record in self.search(board, rng):
                index, mean = record.index + 1, record.mean_fitness
                yield record
        except BudgetSpent:
            yield Iteration(index, board.bits, board.fitness, mean, board.n_evaluations, True)

    @abstractmethod
    def search(self, board: Board, rng: Generator) -> Iterator[Iteration]:
        """The algorithm itself. It scores strings only through `board`."""


@dataclass(frozen=True, kw_only=True)
class SightedOptimizer(Optimizer):
    """An optimiser whose individuals see those within `visual` bits; None is half of the bits."""

    visual: int | None = within(None, 1)

    def scope(self, n_bits: int) -> int:
        return max(1, n_bits // 2) if self.visual is None else int(self.visual)


def accept(
    bits: np.ndarray,
    fitness: np.ndarray,
    who: np.ndarray,
    trials: np.ndarray,
    board: Board,
    *,
    ties: bool = True,
) -> None:
    """Score a trial for each of `who` and, in place, adopt those that are better or tie."""
    scores = board.score(trials)
    taken = scores >= fitness[who] if ties else scores > fitness[who]
    bits[who[taken]], fitness[who[taken]] = trials[taken], scores[taken]


def replace(
    bits: np.ndarray, fitness: np.ndarray, who: np.ndarray, successors: np.ndarray, board: Board
) -> None:
    """Score a successor for each of `who` and, in place, adopt it whatever its fitness."""
    fitness[who] = board.score(successors)
    bits[who] = successors
