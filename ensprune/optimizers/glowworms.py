"""Glowworm swarms on bit strings: each worm drifts toward a brighter one in its sight."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.random import Generator

from ensprune.optimizers.base import Optimizer, SightedOptimizer, accept, replace, within
from ensprune.optimizers.board import Board
from ensprune.optimizers.moves import cross, distances, flip, mutate, random_strings, roulette
from ensprune.optimizers.records import Iteration


@dataclass(frozen=True, kw_only=True)
class Glowworms(Optimizer):
    """The classic loop of Krishnanand and Ghose, with their customary constants.

    `fading` is ρ, `gain` is γ, `adaptation` is β and `company` is the wanted number of brighter
    neighbours. A subclass says where the worms start and how they move.
    """

    within_radius: ClassVar[np.ufunc]

    fading: float = within(0.4, 0, 1)
    gain: float = within(0.6, 0)
    adaptation: float = within(0.08, 0)
    company: int = within(5, 0)
    first_luciferin: float = within(5.0, 0)

    def search(self, board: Board, rng: Generator) -> Iterator[Iteration]:
        bits = self.start(board.n_bits, rng)
        fitness = board.score(bits)
        yield board.report(0, fitness)
        first_radius, max_radius = self.radii(board.n_bits)
        radius = np.full(self.population, float(first_radius))
        luciferin = np.full(self.population, float(self.first_luciferin))
        for t in range(1, self.iterations + 1):
            luciferin = self.glow(luciferin, fitness)
            pull = self.attraction(bits, luciferin, radius)
            n_brighter = (pull > 0).sum(axis=1)
            self.move(bits, fitness, np.where(n_brighter, roulette(pull, rng), -1), board, rng)
            radius = self.adapt(radius, n_brighter, max_radius)
            yield board.report(t, fitness)

    def glow(self, luciferin: np.ndarray, fitness: np.ndarray) -> np.ndarray:
        return (1 - self.fading) * luciferin + self.gain * fitness

    def attraction(self, bits: np.ndarray, luciferin: np.ndarray, radius: np.ndarray) -> np.ndarray:
        """`[i, j]` is how much brighter j is than i, or 0 if it is dimmer or out of sight."""
        seen = self.within_radius(distances(bits), radius[:, None])
        return np.maximum(luciferin - luciferin[:, None], 0) * seen

    def adapt(self, radius: np.ndarray, n_brighter: np.ndarray, max_radius: float) -> np.ndarray:
        """A worm with too little company looks further, and one with too much looks nearer."""
        radius = radius + self.adaptation * (self.company - n_brighter)
        # Rounded, so that a radius that should be a whole number of bits is one.
        return np.minimum(np.maximum(radius.round(9), 0), max_radius)

    @abstractmethod
    def start(self, n_bits: int, rng: Generator) -> np.ndarray:
        """The first population."""

    @abstractmethod
    def radii(self, n_bits: int) -> tuple[float, float]:
        """The first and the largest radius."""

    @abstractmethod
    def move(
        self, bits: np.ndarray, fitness: np.ndarray, guide: np.ndarray, board: Board, rng: Generator
    ) -> None:
        """Move every worm in place. `guide` is the row of each one's chosen neighbour, or -1."""


@dataclass(frozen=True, kw_only=True)
class IDGSO(Glowworms, SightedOptimizer):
    """A guided worm copies, redraws or keeps each bit. A worm with no guide tries one flip."""

    title = "IDGSO"
    label = "IDGSO (after Ni et al. 2016)"
    citation = "Ni, Zhang and Ni (2016)"
    fidelity = "reconstructed"
    departures = (
        "The abstract gives only a discrete glowworm search; what its improvement is, is unknown.",
        "Luciferin and radius follow the classic algorithm. The moves and their rates are ours.",
    )

    within_radius = np.less_equal

    copy_rate: float = within(0.8, 0, 1)
    redraw_rate: float = within(0.05, 0, 1)

    def start(self, n_bits: int, rng: Generator) -> np.ndarray:
        return random_strings(self.population, n_bits, rng)

    def radii(self, n_bits: int) -> tuple[float, float]:
        return self.scope(n_bits), self.scope(n_bits)

    def move(
        self, bits: np.ndarray, fitness: np.ndarray, guide: np.ndarray, board: Board, rng: Generator
    ) -> None:
        guided, draw = guide >= 0, rng.random(bits.shape)
        moved = np.where(draw < self.copy_rate, bits[guide], bits)
        fresh = random_strings(len(bits), board.n_bits, rng)
        moved = np.where(draw >= 1 - self.redraw_rate, fresh, moved)
        replace(bits, fitness, np.flatnonzero(guided), moved[guided], board)
        accept(bits, fitness, np.flatnonzero(~guided), flip(bits[~guided], 1, rng), board)


@dataclass(frozen=True, kw_only=True)
class SparseGlowworms(Glowworms):
    """GSOSEN's search: worms start with few bits set, copy a little and always mutate."""

    within_radius = np.less

    copy_rate: float = within(0.2, 0, 1)

    def start(self, n_bits: int, rng: Generator) -> np.ndarray:
        density = rng.uniform(0.05, 0.5, (self.population, 1))
        return rng.random((self.population, n_bits)) < density

    def radii(self, n_bits: int) -> tuple[float, float]:
        return n_bits / 2, n_bits

    def move(
        self, bits: np.ndarray, fitness: np.ndarray, guide: np.ndarray, board: Board, rng: Generator
    ) -> None:
        guided = guide >= 0
        bits[guided] = cross(bits[guided], bits[guide[guided]], rng, self.copy_rate)
        bits[:] = mutate(bits, 1 / board.n_bits, rng)
        fitness[:] = board.score(bits)
