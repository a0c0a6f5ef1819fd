"""The classic fish behaviours (Li et al. 2002), which the SBAFDEP paper takes as read.

Every fish acts at once, on one snapshot of the population. A behaviour answers: which fish see a
place better than their own, and where?
"""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from ensprune.optimizers.board import Board
from ensprune.optimizers.moves import (
    BitMoves,
    best_neighbours,
    centres,
    flip,
    flip_within,
    neighbours,
)
from ensprune.optimizers.records import Behaviour


class Targets(NamedTuple):
    """For the fish in `who`, the place that each heads for and its fitness."""

    who: np.ndarray
    bits: np.ndarray
    fitness: np.ndarray


class Sight(NamedTuple):
    """Who sees whom, and which fish have company but no crowd."""

    near: np.ndarray
    uncrowded: np.ndarray


def look(bits: np.ndarray, visual: int, crowding: float) -> Sight:
    """A fish is uncrowded if it sees someone, but less than the share δ of the population."""
    near = neighbours(bits, visual)
    share = near.sum(axis=1) / len(bits)
    return Sight(near, ((share > 0) & (share < crowding)).nonzero()[0])


def swarm(bits: np.ndarray, fitness: np.ndarray, sight: Sight, board: Board) -> Targets:
    """Head for the centre of the neighbours, if it is better."""
    who = sight.uncrowded
    centre = centres(bits, sight.near).take(who, axis=0)
    centre_fitness = board.score(centre)
    better = centre_fitness > fitness[who]
    return Targets(who[better], centre.compress(better, axis=0), centre_fitness[better])


def follow(bits: np.ndarray, fitness: np.ndarray, sight: Sight) -> Targets:
    """Head for the best neighbour, if it is better."""
    who = sight.uncrowded
    leader = best_neighbours(fitness, sight.near)
    who = who[fitness[leader[who]] > fitness[who]]
    return Targets(who, bits.take(leader[who], axis=0), fitness[leader[who]])


def prey(
    bits: np.ndarray,
    fitness: np.ndarray,
    hungry: np.ndarray,
    visual: int,
    tries: int,
    board: Board,
    rng: Generator,
) -> Targets:
    """Taste up to `tries` random places in sight, and head for the first that is better."""
    place, place_fitness = bits.copy(), fitness.copy()
    for _ in range(tries):
        if not len(hungry):
            break
        tasted = flip_within(bits.take(hungry, axis=0), visual, rng)
        place_fitness[hungry] = taste = board.score(tasted)
        place[hungry] = tasted
        hungry = hungry[taste <= fitness[hungry]]
    who = (place_fitness > fitness).nonzero()[0]
    return Targets(who, place.take(who, axis=0), place_fitness[who])


def swim(
    bits: np.ndarray,
    fitness: np.ndarray,
    board: Board,
    moves: BitMoves,
    *,
    visual: int,
    crowding: float,
    tries: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Move every fish once. Returns the new bits, their fitness and the Behaviour of each.

    A fish tries a step by swarming and by following, and preys if neither step gains. It takes
    the best step that it tried, even downhill. With nowhere to head for, it wanders.
    """
    new_bits, new_fitness = bits.copy(), np.full(len(bits), -np.inf)
    used = np.full(len(bits), Behaviour.WANDER, dtype=np.int8)

    def try_step(behaviour: Behaviour, who: np.ndarray, targets: np.ndarray) -> None:
        if len(who):
            stepped = moves.toward(bits.take(who, axis=0), targets)
            scores = board.score(stepped)
            best = scores > new_fitness[who]
            who = who[best]
            new_bits[who], new_fitness[who] = stepped.compress(best, axis=0), scores[best]
            used[who] = behaviour.value

    sight = look(bits, visual, crowding)
    centre = swarm(bits, fitness, sight, board)
    try_step(Behaviour.SWARM, centre.who, centre.bits)
    leader = follow(bits, fitness, sight)
    try_step(Behaviour.FOLLOW, leader.who, leader.bits)
    hungry = (new_fitness <= fitness).nonzero()[0]
    food = prey(bits, fitness, hungry, visual, tries, board, moves.rng)
    try_step(Behaviour.PREY, food.who, food.bits)
    idle = (new_fitness == -np.inf).nonzero()[0]
    try_step(Behaviour.WANDER, idle, flip(bits.take(idle, axis=0), 1, moves.rng))
    return new_bits, new_fitness, used
