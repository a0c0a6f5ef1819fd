"""What makes each rival itself, on cases small enough to work out by hand."""

from collections import Counter

import numpy as np
import pytest

from ensprune.optimizers.afsa import AFSA, grow
from ensprune.optimizers.bafsa import BAFSA
from ensprune.optimizers.genetic import GA, evolve_genes, offspring, tournaments
from ensprune.optimizers.glowworms import IDGSO, SparseGlowworms
from ensprune.optimizers.iafsa import IAFSA
from ensprune.optimizers.ibafsa import IBAFSA
from ensprune.optimizers.sb_afsa import SimplifiedBAFSA, swap
from tests.optimizers.landscapes import Spy, board_for, flat, ones, strings, table, texts


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def batch_sizes(optimizer, objective=flat, n_bits=10):
    spy = Spy(objective)
    list(optimizer.run(spy, n_bits, 0))
    return [len(batch) for batch in spy.batches]


def test_afsa_weighs_quality_against_size():
    assert AFSA().merit(strings("1000"), np.array([0.8])) == pytest.approx(0.72 + 0.075)


def test_afsa_adds_bits_until_fitness_rises_or_none_are_left(rng):
    board = board_for(lambda bits: (bits.sum(axis=1) >= 3) * 0.5, 5)
    grown, fitness = grow(strings("10000", "01110"), np.array([0, 0.5]), board, rng)
    assert grown.sum(axis=1).tolist() == [3, 5]
    assert grown[0, 0]
    assert (fitness.tolist(), board.n_evaluations) == ([0.5, 0.5], 4)


def test_afsa_jumps_all_the_way_to_a_better_neighbour(rng):
    objective, bits = table(s1000=0.5, s0100=0.9), strings("1000", "0100")
    board = board_for(objective, 4)
    places, _ = AFSA().move(bits, objective(bits), np.array([0]), board, rng)
    assert texts(places) == ["0100"]


def test_afsa_starts_new_single_bit_fish_once_all_match_the_full_string():
    means = [step.mean_fitness for step in AFSA(population=1, iterations=5).run(ones, 3, 0)]
    assert means == pytest.approx([1 / 3, 2 / 3, 1] * 2)


def test_bafsa_moves_straight_for_its_targets_corner_or_drifts(rng):
    positions = np.array([[0.0, 2.0, -1.0], [4.0, -4.0, 0.0]])
    moved = BAFSA().move(positions, strings("101", "000"), np.array([True, False]), rng)
    part = (moved[0] - positions[0]) / [4, -6, 5]
    assert 0 < part[0] < 1
    assert part == pytest.approx(part[0])
    assert np.abs(moved).max() <= 4
    assert 0 < np.abs(moved[1] - positions[1]).max() <= 1


def test_bafsa_aims_at_the_better_of_centre_and_leader(rng):
    bits = strings("10000", "10100", "11010", "11001")
    for centre, expected in (0.7, "11000"), (0.3, "10100"):
        objective = table(s10000=0.1, s11000=centre, s10100=0.5)
        target, aimed = BAFSA(tries=0).aim(bits, objective(bits), board_for(objective, 5), rng)
        assert (texts(target)[0], aimed[0], aimed[1]) == (expected, True, False)


def test_sb_afsa_mixes_its_three_behaviours(rng):
    bits, fitness = np.zeros((3000, 200), dtype=bool), np.zeros(3000)
    bits[7, :100], fitness[7] = True, 1
    trials = SimplifiedBAFSA(random_rate=0.1, chase_rate=0.3).trials(bits, fitness, rng)
    fresh = trials[:, 100:].any(axis=1)
    chased = trials.any(axis=1) & ~fresh
    assert (fresh.mean(), chased.mean()) == pytest.approx((0.1, 0.3), abs=0.03)
    assert trials[chased, :100].mean() == pytest.approx(0.5, abs=0.02)


def test_sb_afsa_swaps_a_tenth_and_restarts_half(rng):
    swapped = swap(strings(*["1100"] * 99, "1111"), rng)
    assert set(texts(swapped)) == {"1010", "1001", "0110", "0101", "1111"}
    swarm = SimplifiedBAFSA(population=30, iterations=2, restart_every=2)
    assert batch_sizes(swarm) == [30, 30, 3, 30, 3, 15]


@pytest.mark.parametrize(
    ("limit", "fitness", "reachable"),
    [
        (0.8, {"s10100": 0.6, "s11000": 0.9}, {"10000", "10100"}),  # a leader comes first
        (0.8, {"s11000": 0.9}, {"10000", "11000"}),  # then the centre
        (0.7, {"s10100": 0.6}, {"10000", "10100", "11000", "10010", "11010", "10001", "11001"}),
    ],
)
def test_ibafsa_chooses_a_partner_by_its_neighbourhood(rng, limit, fitness, reachable):
    bits, objective = strings("10000", "10100", "11010", "11001"), table(s10000=0.5, **fitness)
    swarm, board = IBAFSA(crowd_limit=limit), board_for(objective, 5)
    trials = [swarm.trials(bits, objective(bits), board, rng)[0] for _ in range(80)]
    assert set(texts(trials)) == reachable


def test_ibafsa_mutates_one_fish_and_restarts_all_but_the_best():
    swarm = IBAFSA(population=5, iterations=4, crowd_limit=0.0, mutate_every=2, restart_every=3)
    assert batch_sizes(swarm) == [5, 5, 5, 1, 5, 4, 5, 1]


def test_iafsa_narrows_its_sight_normally_and_its_step_by_cauchy():
    # s = 0, 0.9, 1.5 and 2.97: sight 12, 8.004, 3.896 and 0.146; step 3, 1.657, 0.923 and 0.305.
    reaches = [IAFSA(iterations=100).reach(t, 25) for t in (0, 30, 50, 99)]
    assert reaches == [(12, 3), (8, 2), (4, 1), (1, 1)]


def test_iafsa_replaces_two_parents_and_one_by_the_familys_best(rng):
    bits, fitness, spy = rng.random((8, 40)) < 0.5, np.zeros(8), Spy(ones)
    before = bits.copy()
    IAFSA().breed(bits, fitness, board_for(spy, 40), rng)
    replaced = (bits != before).any(axis=1)
    assert (len(spy.seen), replaced.sum()) == (6, 2)
    assert fitness.max() == ones(spy.seen).max()
    assert np.array_equal(fitness[replaced], ones(bits[replaced]))


def test_glowworms_equations():
    worms = IDGSO()
    assert worms.glow(np.array([5.0]), np.array([0.8])) == pytest.approx(3.48)
    radius = worms.adapt(np.array([6, 6, 11.9, 0.1]), np.array([0, 10, 0, 10]), 12)
    assert radius.tolist() == [6.4, 5.6, 12, 0]


def test_only_idgso_sees_a_worm_at_exactly_its_radius():
    world = strings("0000", "1000", "1100"), np.array([1.0, 2.0, 4.0]), np.array([2.0, 2.0, 2.0])
    assert IDGSO().attraction(*world).tolist() == [[0, 1, 3], [0, 0, 2], [0, 0, 0]]
    assert SparseGlowworms().attraction(*world).tolist() == [[0, 1, 0], [0, 0, 2], [0, 0, 0]]


def test_idgso_copies_most_of_its_guide_and_alone_keeps_no_worse_flips(rng):
    bits = np.zeros((4, 20_000), dtype=bool)
    bits[1:, :5] = bits[3] = True
    fitness = np.array([0.9, 0.5, 0.6, 1.0])
    IDGSO().move(bits, fitness, np.array([3, -1, -1, -1]), board_for(flat, 20_000), rng)
    assert bits[0].mean() == pytest.approx(0.8 + 0.05 / 2, abs=0.01)
    assert bits[1:].sum(axis=1).tolist() == [6, 5, 20_000]
    assert fitness.tolist() == [0.5, 0.5, 0.6, 1.0]


def test_gsosens_worms_start_sparse_copy_a_fifth_and_flip_one_bit(rng):
    worms = SparseGlowworms(population=1000)
    density = worms.start(400, rng).mean(axis=1)
    assert np.quantile(density, [0.1, 0.9]) == pytest.approx([0.095, 0.455], abs=0.02)
    guided = np.arange(1000) < 500
    bits = guided[:, None].repeat(400, axis=1)
    worms.move(bits, np.zeros(1000), np.where(guided, 999, -1), board_for(flat, 400), rng)
    assert bits[guided].mean() == pytest.approx(0.8, abs=0.01)
    # An empty worm flips one bit on average, and is given one when it flips none.
    assert bits[~guided].sum(axis=1).mean() == pytest.approx(1 + 1 / np.e, abs=0.1)


def test_a_tournament_of_two_favours_the_fit(rng):
    wins = Counter(tournaments(np.array([0.5, 0.9, 0.1]), 2, 4500, rng).ravel().tolist())
    assert [wins[i] / 1000 for i in range(3)] == pytest.approx([3, 5, 1], abs=0.2)


def test_the_ga_scores_each_child_once_and_keeps_its_elite():
    assert batch_sizes(GA(population=6, iterations=3)) == [6] * 4
    means = [step.mean_fitness for step in GA(population=1, iterations=30).run(ones, 20, 0)]
    assert means == sorted(means)


def test_real_children_lie_between_their_parents_but_for_one_gene(rng):
    children = offspring(np.array([[0.4] * 50, [0.6] * 50]), np.array([1, 0]), 4000, rng)
    blend = np.median(children, axis=1, keepdims=True)
    assert (children != blend).sum(axis=1).mean() == pytest.approx(1, abs=0.06)
    assert (blend.min(), blend.max()) == (0.4, 0.6)
    unlike_parents = 2 * (7 / 8) * (1 / 8)
    assert ((blend > 0.4) & (blend < 0.6)).mean() == pytest.approx(0.8 * unlike_parents, abs=0.02)


@pytest.mark.parametrize(
    ("budget", "spent", "cut"),
    [(None, [5, 9, 13], False), (13, [5, 9, 13], False), (11, [5, 9, 11], True), (2, [2], True)],
)
def test_real_genes_keep_the_best_ever_scored_within_the_budget(rng, budget, spent, cut):
    spy = Spy(ones)
    steps = list(evolve_genes(spy, 4, 5, 2, rng, budget))
    assert [step.n_evaluations for step in steps] == spent
    assert (len(spy.seen), steps[-1].out_of_budget) == (spent[-1], cut)
    assert np.array_equal(steps[-1].genes, spy.seen[ones(spy.seen).argmax()])
