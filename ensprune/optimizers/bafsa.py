"""A plain binary fish swarm: fish swim in real space, and their bits are drawn from it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from ensprune.optimizers.base import SightedOptimizer, within
from ensprune.optimizers.behaviours import follow, look, prey, swarm
from ensprune.optimizers.board import Board
from ensprune.optimizers.moves import sample_bits
from ensprune.optimizers.records import Iteration


@dataclass(frozen=True, kw_only=True)
class BAFSA(SightedOptimizer):
    """A fish moves a random part of the way to the corner of the box that its target names.

    The box is ±`bound` in each coordinate. A fish with no target drifts by up to ±`noise`.
    """

    title = "BAFSA"
    label = "BAFSA (after Singhal et al. 2015)"
    citation = "Singhal, Naresh and Sharma (2015)"
    fidelity = "reconstructed"
    departures = (
        "The source was not available: a plain binary fish swarm stands in for it, and every "
        "constant is ours.",
        "A fish heads for the better of its neighbours' centre and its best neighbour, and preys "
        "if neither beats it. Neighbours and crowding are SBAFSA's.",
        "The repairs that are specific to unit commitment are left out.",
    )

    crowding: float = within(0.9, 0, 1)
    tries: int = within(5, 0, 100)
    bound: float = within(4.0, 0)
    noise: float = within(1.0, 0)

    def search(self, board: Board, rng: Generator) -> Iterator[Iteration]:
        positions = rng.uniform(-self.bound, self.bound, (self.population, board.n_bits))
        bits = sample_bits(positions, rng)
        fitness = board.score(bits)
        yield board.report(0, fitness)
        for t in range(1, self.iterations + 1):
            positions = self.move(positions, *self.aim(bits, fitness, board, rng), rng)
            bits = sample_bits(positions, rng)
            fitness = board.score(bits)
            yield board.report(t, fitness)

    def aim(
        self, bits: np.ndarray, fitness: np.ndarray, board: Board, rng: Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each fish's target, and whether it found one."""
        visual = self.scope(board.n_bits)
        sight = look(bits, visual, self.crowding)
        target, promise = bits.copy(), fitness.copy()
        for seen in swarm(bits, fitness, sight, board), follow(bits, fitness, sight):
            better = seen.fitness > promise[seen.who]
            who = seen.who[better]
            target[who], promise[who] = seen.bits[better], seen.fitness[better]
        hungry = np.flatnonzero(promise == fitness)
        food = prey(bits, fitness, hungry, visual, self.tries, board, rng)
        target[food.who], promise[food.who] = food.bits, food.fitness
        return target, promise > fitness

    def move(
        self, positions: np.ndarray, target: np.ndarray, aimed: np.ndarray, rng: Generator
    ) -> np.ndarray:
        corner = np.where(target, self.bound, -self.bound)
        pull = rng.random((len(positions), 1)) * (corner - positions)
        drift = rng.uniform(-self.noise, self.noise, positions.shape)
        return np.clip(positions + np.where(aimed[:, None], pull, drift), -self.bound, self.bound)
