"""Genetic algorithms: one on bit strings, and one on real genes for the pruners that need it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from ensprune._checks import check_number
from ensprune.optimizers.base import MAX_POPULATION, Optimizer, within
from ensprune.optimizers.board import Board
from ensprune.optimizers.moves import cross, mutate, random_strings
from ensprune.optimizers.records import Iteration


def tournaments(fitness: np.ndarray, size: int, n_pairs: int, rng: Generator) -> np.ndarray:
    """Two rows of parents, each the fittest of `size` random entrants; the earlier wins a tie."""
    ranking = np.argsort(-fitness, kind="stable")
    return ranking[rng.integers(len(fitness), size=(size, 2, n_pairs)).min(axis=0)]


@dataclass(frozen=True, kw_only=True)
class GA(Optimizer):
    """Tournaments, uniform crossover, a mutation of one bit on average, and one elite."""

    title = "GA"
    label = "GA (after Zhou et al. 2002)"
    citation = "Zhou, Wu and Tang (2002)"
    fidelity = "reconstructed"
    departures = (
        "The source evolves real weights. This evolves bits, as its rivals do; the SBAFDEP paper "
        "does not say which it compared.",
        "The operators and their rates are ours. The elite replaces the worst child.",
    )

    tournament: int = within(2, 1, MAX_POPULATION)
    crossover_rate: float = within(0.8, 0, 1)

    def search(self, board: Board, rng: Generator) -> Iterator[Iteration]:
        bits = random_strings(self.population, board.n_bits, rng)
        fitness = board.score(bits)
        yield board.report(0, fitness)
        for t in range(1, self.iterations + 1):
            mothers, fathers = bits[tournaments(fitness, self.tournament, len(bits), rng)]
            crossed = rng.random((len(bits), 1)) < self.crossover_rate
            children = np.where(crossed, cross(mothers, fathers, rng), mothers)
            children = mutate(children, 1 / board.n_bits, rng)
            scores = board.score(children)
            worst, elite = scores.argmin(), fitness.argmax()
            children[worst], scores[worst] = bits[elite], fitness[elite]
            bits, fitness = children, scores
            yield board.report(t, fitness)


class Generation(NamedTuple):
    """The best chromosome so far; of equally fit ones, the earliest."""

    genes: np.ndarray
    fitness: float
    n_evaluations: int
    out_of_budget: bool


def check_evolution(population: int, generations: int, max_evaluations: int | None) -> None:
    check_number("population", population, 2, MAX_POPULATION)
    check_number("generations", generations, 0)
    if max_evaluations is not None:
        check_number("max_evaluations", max_evaluations, 1)


def evolve_genes(
    objective: Callable[[np.ndarray], np.ndarray],
    n_genes: int,
    population: int,
    generations: int,
    rng: Generator,
    max_evaluations: int | None = None,
) -> Iterator[Generation]:
    """Maximise a batch function of genes in [0, 1]. The best chromosome always survives."""
    check_evolution(population, generations, max_evaluations)
    needed = population + generations * (population - 1)
    budget = max_evaluations or needed

    genes = rng.random((population, n_genes))[:budget]
    fitness = objective(genes)
    spent = len(genes)
    while True:
        elite = fitness.argmax()
        yield Generation(genes[elite], float(fitness[elite]), spent, spent == budget < needed)
        if spent == min(budget, needed):
            return
        children = offspring(genes, fitness, population - 1, rng)[: budget - spent]
        genes = np.vstack([genes[elite], children])
        fitness = np.append(fitness[elite], objective(children))
        spent += len(children)


def offspring(genes: np.ndarray, fitness: np.ndarray, n: int, rng: Generator) -> np.ndarray:
    """Children of parents that won tournaments of 3.

    Four in five are a random blend of their parents, and the rest copy one. One gene on average
    is then redrawn.
    """
    mothers, fathers = genes[tournaments(fitness, 3, n, rng)]
    blended = rng.random((n, 1)) < 0.8
    children = mothers + blended * rng.random((n, 1)) * (fathers - mothers)
    redrawn = rng.random(children.shape) < 1 / genes.shape[1]
    children[redrawn] = rng.random(np.count_nonzero(redrawn))
    return children
