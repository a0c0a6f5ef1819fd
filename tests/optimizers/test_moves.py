from collections import Counter

import numpy as np
import pytest
from scipy.stats import norm

from ensprune.optimizers import moves
from tests.optimizers.landscapes import strings, texts


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def many(text, n=6000):
    return strings(text).repeat(n, axis=0)


def shares(values):
    return {value: count / len(values) for value, count in Counter(values).items()}


@pytest.mark.parametrize("n_bits", [1, 7, 25, 64, 65, 200])
def test_neighbourhoods_equal_their_definitions(rng, n_bits):
    bits, fitness = rng.random((12, n_bits)) < 0.5, rng.random(12)
    apart = (bits[:, None] != bits).sum(axis=2)
    assert np.array_equal(moves.distances(bits), apart)
    near = moves.neighbours(bits, n_bits // 2)
    centres, leaders = moves.centres(bits, near), moves.best_neighbours(fitness, near)
    for i in range(12):
        others = [j for j in range(12) if j != i and apart[i, j] <= n_bits // 2]
        assert np.flatnonzero(near[i]).tolist() == others
        twice_set = 2 * bits[others].sum(axis=0)
        majority = np.where(twice_set == len(others), bits[i], twice_set > len(others))
        assert np.array_equal(centres[i], majority)
        assert not others or leaders[i] == max(others, key=fitness.__getitem__)


def test_a_step_copies_any_of_the_differing_bits_equally_often(rng):
    start, target = many("10001"), many("11111")
    assert shares(texts(moves.step_toward(start, target, 2, rng))) == pytest.approx(
        {"11101": 1 / 3, "11011": 1 / 3, "10111": 1 / 3}, abs=0.03
    )
    assert moves.step_toward(start, target, 9, rng).all()
    assert set(texts(start)) == {"10001"}


@pytest.mark.parametrize(("visual", "furthest"), [(3, 3), (99, 5)])
def test_a_place_in_sight_is_at_a_uniform_distance(rng, visual, furthest):
    apart = moves.flip_within(many("00000"), visual, rng).sum(axis=1).tolist()
    expected = dict.fromkeys(range(1, furthest + 1), 1 / furthest)
    assert shares(apart) == pytest.approx(expected, abs=0.03)


def test_roulette_is_proportional(rng):
    drawn = moves.roulette(np.tile([0, 1, 0, 3.0], (6000, 1)), rng).tolist()
    assert shares(drawn) == pytest.approx({1: 0.25, 3: 0.75}, abs=0.03)


def test_lambda_is_the_variance_of_a_childs_distance_not_its_deviation(rng):
    apart = moves.BitMoves(1, rng).scatter(many("0" * 25), 4.0).sum(axis=1)
    assert apart.min() == 1
    assert (apart == 1).mean() == pytest.approx(2 * norm.cdf(1.5 / 2) - 1, abs=0.02)
    assert (apart > 4).mean() == pytest.approx(2 * norm.sf(4.5 / 2), abs=0.01)


def test_equation_6_redraws_every_bit(rng):
    moved = moves.SigmoidMoves(4, rng).toward(many("011100"), many("010011"))
    # Four bits differ, so each moves by U(0, 2). The mean sigmoid is a difference of softplus.
    rising = (np.log1p(np.e**2) - np.log(2)) / 2
    expected = [0.5, 0.7311, 0.5, 0.5, rising, rising]
    assert moved.mean(axis=0) == pytest.approx(expected, abs=0.02)
