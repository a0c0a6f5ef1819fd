"""The improved binary fish swarm of Azad, Rocha and Fernandes."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from ensprune.optimizers.base import SightedOptimizer, accept, replace, within
from ensprune.optimizers.behaviours import Sight, follow, swarm
from ensprune.optimizers.board import Board
from ensprune.optimizers.moves import cross, mutate, neighbours, random_strings, roulette
from ensprune.optimizers.records import Iteration


@dataclass(frozen=True, kw_only=True)
class IBAFSA(SightedOptimizer):
    """A fish's trial is a uniform crossover with a partner that its neighbourhood decides."""

    title = label = "IBAFSA"
    citation = "Azad, Rocha and Fernandes (2014), the improved binary fish swarm"
    fidelity = "secondary source"
    departures = (
        "The order of the behaviours is reconstructed: an uncrowded fish chases a better "
        "neighbour, or else a better centre; any other fish with company crosses with a random "
        "neighbour; a lone fish tries a random string. A trial that is no worse is kept.",
        "The crowding limit, the mutation rate and both periods are ours.",
        "The knapsack decoder and its step that adds items are left out.",
    )

    crowd_limit: float = within(0.8, 0, 1)
    mutate_every: int = within(25, 1)
    mutation_rate: float = within(0.1, 0, 1)
    restart_every: int = within(100, 1)

    def search(self, board: Board, rng: Generator) -> Iterator[Iteration]:
        everyone = np.arange(self.population)
        bits = random_strings(self.population, board.n_bits, rng)
        fitness = board.score(bits)
        yield board.report(0, fitness)
        for t in range(1, self.iterations + 1):
            accept(bits, fitness, everyone, self.trials(bits, fitness, board, rng), board)
            if t % self.mutate_every == 0:
                who = rng.integers(self.population, size=1)
                replace(bits, fitness, who, mutate(bits[who], self.mutation_rate, rng), board)
            if t % self.restart_every == 0:
                who = np.delete(everyone, fitness.argmax())
                replace(bits, fitness, who, random_strings(len(who), board.n_bits, rng), board)
            yield board.report(t, fitness)

    def trials(
        self, bits: np.ndarray, fitness: np.ndarray, board: Board, rng: Generator
    ) -> np.ndarray:
        near = neighbours(bits, self.scope(board.n_bits))
        share = near.mean(axis=1)
        uncrowded = np.flatnonzero((share > 0) & (share <= self.crowd_limit))
        leader = follow(bits, fitness, Sight(near, uncrowded))
        leaderless = np.setdiff1d(uncrowded, leader.who, assume_unique=True)
        centre = swarm(bits, fitness, Sight(near, leaderless), board)

        partner = bits[roulette(near, rng)]
        partner[leader.who], partner[centre.who] = leader.bits, centre.bits
        fresh = random_strings(len(bits), board.n_bits, rng)
        return np.where(share[:, None] == 0, fresh, cross(bits, partner, rng))
