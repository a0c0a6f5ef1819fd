import numpy as np
import pytest

from ensprune.optimizers import OPTIMIZERS
from tests.helpers import random_votes
from tests.optimizers.landscapes import Spy, board_for, flat, ones, strings, texts

VOTES = random_votes(2, 60, 12)
each_optimizer = pytest.mark.parametrize("kind", OPTIMIZERS.values(), ids=OPTIMIZERS)


@each_optimizer
def test_the_board_holds_the_best_of_everything_scored(kind):
    spy = Spy(VOTES.score_masks)
    steps = list(kind(iterations=30).run(spy, 12, 0))
    assert [step.index for step in steps] == list(range(31))
    assert steps[-1].n_evaluations == len(spy.seen)
    assert spy.seen.any(axis=1).all()
    scores, sizes = VOTES.score_masks(spy.seen), spy.seen.sum(axis=1)
    for step in steps:
        best = np.lexsort((sizes[: step.n_evaluations], -scores[: step.n_evaluations]))[0]
        assert np.array_equal(step.best_bits, spy.seen[best])
        assert step.best_fitness == scores[best]


@each_optimizer
@pytest.mark.parametrize("budget", [1, 25, 333])
def test_a_budget_is_spent_exactly_on_the_start_of_the_same_search(kind, budget):
    free, capped = Spy(VOTES.score_masks), Spy(VOTES.score_masks)
    list(kind(iterations=20).run(free, 12, 3))
    steps = list(kind(iterations=20).run(capped, 12, 3, budget))
    assert np.array_equal(capped.seen, free.seen[:budget])
    assert [step.out_of_budget for step in steps] == [False] * (len(steps) - 1) + [True]
    assert steps[-1].n_evaluations == budget


@each_optimizer
def test_it_climbs_a_smooth_hill_further_than_chance_would(kind):
    *_, last = kind(iterations=60).run(ones, 60, 0)
    assert last.best_fitness >= 50 / 60  # a random string is this good less than once in 10⁷


@each_optimizer
@pytest.mark.parametrize(("population", "n_bits"), [(1, 1), (1, 5), (2, 2), (5, 1)])
def test_the_smallest_searches_end(kind, population, n_bits):
    *_, last = kind(population=population, iterations=12).run(flat, n_bits, 0)
    assert last.index == 12
    assert last.best_bits.any()


def test_the_board_prefers_fitness_then_fewer_bits_then_the_first_seen():
    board = board_for(lambda bits: bits[:, 0] * 1.0, 3)
    board.score(strings("010", "111", "110", "101"))
    board.score(strings("101"))
    assert texts([board.bits]) == ["110"]
