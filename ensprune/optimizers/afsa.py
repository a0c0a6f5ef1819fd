"""The constructive fish swarm that Chen, Zhu and Xu made to find rough set reducts."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from ensprune.optimizers.base import SightedOptimizer, within
from ensprune.optimizers.behaviours import look
from ensprune.optimizers.board import Board
from ensprune.optimizers.moves import best_neighbours, centres, flip, step_toward
from ensprune.optimizers.records import Iteration


@dataclass(frozen=True, kw_only=True)
class AFSA(SightedOptimizer):
    """Fish start from one bit and grow until they match the string of all ones, then retire.

    They compare places by merit: fitness and shortness, the latter weighted by `size_weight`.
    """

    title = label = "AFSA"
    citation = "Chen, Zhu and Xu (2015)"
    fidelity = "secondary source"
    departures = (
        "Fitness stands in for the quality of a reduct, and the crowding test is SBAFSA's.",
        "A fish retires on matching the string of all ones, or after as many moves as there are "
        "bits. When all have retired, the next iteration starts new fish.",
        "The weights of quality and size, 0.9 and 0.1, come from a third party's code.",
    )

    crowding: float = within(0.9, 0, 1)
    size_weight: float = within(0.1, 0, 1)

    def search(self, board: Board, rng: Generator) -> Iterator[Iteration]:
        n_bits = board.n_bits
        goal = board.score(np.ones((1, n_bits), dtype=bool))[0]
        active = np.empty(0, dtype=np.int64)
        for t in range(self.iterations + 1):
            if not len(active):
                bits = flip(np.zeros((self.population, n_bits), dtype=bool), 1, rng)
                fitness = board.score(bits)
                active, age = np.arange(self.population), 0
            else:
                bits[active], fitness[active] = self.move(bits, fitness, active, board, rng)
                age += 1
            active = active[(fitness[active] < goal) & (age < n_bits)]
            yield board.report(t, fitness)

    def merit(self, bits: np.ndarray, fitness: np.ndarray) -> np.ndarray:
        shortness = 1 - bits.mean(axis=-1)
        return (1 - self.size_weight) * fitness + self.size_weight * shortness

    def move(
        self,
        bits: np.ndarray,
        fitness: np.ndarray,
        active: np.ndarray,
        board: Board,
        rng: Generator,
    ) -> tuple[np.ndarray, np.ndarray]:
        """The best of three places for each active fish: by searching, swarming and following."""
        near, uncrowded = look(bits, self.scope(board.n_bits), self.crowding)
        who = np.intersect1d(active, uncrowded, assume_unique=True)
        merit = self.merit(bits, fitness)
        centre = centres(bits, near)[who]
        leader = best_neighbours(merit, near)[who]
        jumps = [(centre, board.score(centre)), (bits[leader], fitness[leader])]

        places, scores = np.stack([bits] * 3), np.stack([fitness] * 3)
        searching = np.zeros(scores.shape, dtype=bool)
        searching[:, active] = True
        for option, (target, target_fitness) in enumerate(jumps, start=1):
            better = self.merit(target, target_fitness) > merit[who]
            slot = option, who[better]
            places[slot], scores[slot] = target[better], target_fitness[better]
            searching[slot] = False
        places[searching], scores[searching] = grow(
            places[searching], scores[searching], board, rng
        )

        best = self.merit(places, scores).argmax(axis=0)[active]
        return places[best, active], scores[best, active]


def grow(
    bits: np.ndarray, fitness: np.ndarray, board: Board, rng: Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Searching: set random bits, one at a time, until fitness rises or none are left."""
    grown, grown_fitness = bits.copy(), fitness.copy()
    while len(who := np.flatnonzero((grown_fitness <= fitness) & ~grown.all(axis=1))):
        larger = step_toward(grown[who], np.ones((len(who), board.n_bits), dtype=bool), 1, rng)
        grown[who], grown_fitness[who] = larger, board.score(larger)
    return grown, grown_fitness
