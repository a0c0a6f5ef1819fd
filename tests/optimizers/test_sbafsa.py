from itertools import pairwise

import numpy as np
import pytest

from ensprune.optimizers import SBAFSA
from ensprune.optimizers.records import Behaviour, Fate
from tests.helpers import random_votes
from tests.optimizers.landscapes import board_for, flat

VOTES = random_votes(1, 300, 25, 3)


@pytest.fixture(scope="module")
def run():
    return list(SBAFSA(iterations=200).run(VOTES.score_masks, 25, 0))


def test_the_defaults_are_the_papers():
    swarm = SBAFSA()
    assert (swarm.population, swarm.iterations, swarm.scope(25)) == (25, 500, 12)
    assert (swarm.crowding, swarm.step, swarm.spread) == (0.9, 1, 1.5)
    assert (swarm.min_children, swarm.max_children) == (1, 5)
    assert (swarm.nutrition_starve, swarm.nutrition_breed) == (1, 5)


def test_equation_7_counts_a_tie_as_a_loss():
    fed = SBAFSA.feed(np.array([4, 4, 4]), np.array([0.5, 0.5, 0.5]), np.array([0.6, 0.5, 0.4]))
    assert fed.tolist() == [5, 3, 3]


def test_equation_8_rounds_down_and_needs_nutrition_above_the_limit():
    fitness = np.array([0.7, 0.9, 0.8, 0.845, 0.9])  # broods of 1, 5, 3, 3.9 and none
    parents = SBAFSA().breed(fitness, np.array([6, 6, 6, 6, 5]))
    assert np.bincount(parents, minlength=5).tolist() == [1, 5, 3, 3, 0]
    assert SBAFSA(min_children=2).breed(np.full(2, 0.8), np.array([0, 6])).tolist() == [1, 1]


def test_equation_9_is_in_radians_and_narrows():
    spreads = [SBAFSA().variance(t, 12) for t in (0, 250, 500)]
    assert spreads == pytest.approx([18 * 1.197422, 18 * 0.467730, 0], abs=1e-4)


def test_selection_starves_first_and_then_keeps_the_best():
    fate = SBAFSA(population=2).select(np.array([0.9, 0.6, 0.8, 0.6]), np.array([0, 1, 4, 4]))
    assert fate.tolist() == [Fate.STARVED, Fate.ALIVE, Fate.ALIVE, Fate.CULLED]


def test_every_behaviour_and_fate_occurs(run):
    assert {b for step in run for b in step.fish.behaviour.tolist()} == set(Behaviour)
    assert {fate for step in run for fate in step.fate.tolist()} == set(Fate)
    assert run[-1].best_fitness > run[0].best_fitness


def test_the_record_tells_each_fishs_life(run):
    ever = set(run[0].fish.ids.tolist())
    for before, step in pairwise(run):
        alive = before.fish.take(np.flatnonzero(before.fate == Fate.ALIVE))
        moved, new = step.fish.take(np.arange(25)), step.fish.ids[25:].tolist()
        assert np.array_equal(moved.ids, alive.ids)
        assert np.array_equal(moved.previous_fitness, alive.fitness)
        assert new == [child for child, _ in step.births] + step.refills
        assert ever.isdisjoint(new)
        ever.update(new)

        swam = moved.behaviour != Behaviour.LEAP
        assert ((moved.bits != alive.bits).sum(axis=1)[swam] == 1).all()
        gain = np.where(moved.fitness > alive.fitness, 1, -1)
        carried = np.where(alive.nutrition > 5, 4, alive.nutrition)
        assert np.array_equal(moved.nutrition[swam], (carried + gain)[swam])
        assert (step.fish.nutrition[25:] == 4).all()
        assert {parent for _, parent in step.births} == set(moved.ids[moved.nutrition > 5].tolist())
        assert step.starved == moved.ids[moved.nutrition < 1].tolist()
        assert not (step.culled and step.refills)

        assert np.array_equal(step.fish.fitness, VOTES.score_masks(step.fish.bits))
        assert step.mean_fitness == pytest.approx(step.fish.fitness[step.fate == Fate.ALIVE].mean())


def test_the_worst_fish_leaps_near_the_record_after_each_stall(run):
    stalled = list(SBAFSA(iterations=10, patience=3, visual=2).run(flat, 25, 0))
    assert [step.index for step in stalled if step.leaps] == [3, 6, 9]

    leaps = [step for step in run if step.leaps]
    assert len(leaps) > 5
    assert all(run[s.index - 1].best_fitness == run[s.index - 10].best_fitness for s in leaps)

    bits = np.eye(3, 9, dtype=bool)
    fitness, board = np.array([0.9, 0.1, 0.3]), board_for(flat, 9)
    board.score(np.ones((1, 9), dtype=bool))
    SBAFSA.leap(bits, fitness, 1, board, np.random.default_rng(0))
    assert bits.sum(axis=1).tolist() == [1, 8, 1]
    assert fitness.tolist() == [0.9, 0.5, 0.3]


def test_a_swarm_that_starves_at_once_is_refilled():
    steps = list(SBAFSA(iterations=5).run(flat, 25, 0))
    assert [len(step.starved) for step in steps] == [0, 0, 0, 0, 25, 0]
    assert len(steps[4].refills) == 25


@pytest.mark.parametrize(("moves", "low", "high"), [("bits", 3, 3), ("sigmoid", 8, 11)])
def test_how_far_a_move_goes(moves, low, high):
    swarm = SBAFSA(iterations=1, step=3, moves=moves)
    first, second = swarm.run(VOTES.score_masks, 25, 0)
    assert low <= np.median((second.fish.bits[:25] != first.fish.bits).sum(axis=1)) <= high
