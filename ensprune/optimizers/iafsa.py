"""A fish swarm whose sight and step shrink, joined to a small genetic algorithm."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from ensprune.optimizers.base import SightedOptimizer, within
from ensprune.optimizers.behaviours import swim
from ensprune.optimizers.board import Board
from ensprune.optimizers.moves import BitMoves, mutate, random_strings, roulette
from ensprune.optimizers.records import Iteration


@dataclass(frozen=True, kw_only=True)
class IAFSA(SightedOptimizer):
    """Sight shrinks along a normal curve and the step along a Cauchy curve, from `first_step`.

    Over the run both curves are followed from 0 to `decay`. After each swim one family breeds.
    """

    title = "IAFSA"
    label = "IAFSA (after Luan et al. 2016)"
    citation = "Luan, Li and Liu (2016)"
    fidelity = "reconstructed"
    departures = (
        "The abstract names the ingredients: normal and Cauchy functions, multi-parent crossover, "
        "mutation and a minimal generation gap. How they are used, and every constant, is ours.",
        "Swarming, following and preying are SBAFSA's.",
    )

    crowding: float = within(0.9, 0, 1)
    tries: int = within(5, 0, 100)
    first_step: int = within(3, 1)
    decay: float = within(3.0, 0, 100)
    n_parents: int = within(3, 2)
    n_children: int = within(6, 1, 1000)

    def search(self, board: Board, rng: Generator) -> Iterator[Iteration]:
        bits = random_strings(self.population, board.n_bits, rng)
        fitness = board.score(bits)
        yield board.report(0, fitness)
        for t in range(self.iterations):
            visual, step = self.reach(t, board.n_bits)
            bits, fitness, _ = swim(
                bits, fitness, board, BitMoves(step, rng),
                visual=visual, crowding=self.crowding, tries=self.tries,
            )  # fmt: skip
            self.breed(bits, fitness, board, rng)
            yield board.report(t + 1, fitness)

    def reach(self, t: int, n_bits: int) -> tuple[int, int]:
        """The visual scope and the step at iteration t, in bits."""
        s = self.decay * t / self.iterations
        visual = self.scope(n_bits) * math.exp(-(s**2) / 2)
        return max(1, round(visual)), max(1, round(self.first_step / (1 + s**2)))

    def breed(self, bits: np.ndarray, fitness: np.ndarray, board: Board, rng: Generator) -> None:
        """In place: the family's best, and another drawn by fitness, replace two parents."""
        parents = rng.permutation(len(bits))[: self.n_parents]
        donors = parents[rng.integers(len(parents), size=(self.n_children, board.n_bits))]
        children = mutate(bits[donors, np.arange(board.n_bits)], 1 / board.n_bits, rng)
        scores = np.concatenate([fitness[parents], board.score(children)])
        family = np.concatenate([bits[parents], children])
        odds = np.maximum(scores, 0)
        odds[scores.argmax()] = 0
        heirs = [scores.argmax(), roulette(odds[None], rng)[0]][: len(parents)]
        bits[parents[:2]], fitness[parents[:2]] = family[heirs], scores[heirs]
