import numpy as np
import pytest

from ensprune.optimizers.behaviours import look, prey, swim
from ensprune.optimizers.moves import BitMoves
from ensprune.optimizers.records import Behaviour
from tests.optimizers.landscapes import Spy, board_for, flat, ones, strings, table, texts

# The centre of the first fish's neighbours is 11000, one bit from it, as is its neighbour 10100.
SCHOOL = strings("10000", "10100", "11010", "11001")


def first_fish(objective, crowding=0.9, tries=0):
    moves = BitMoves(1, np.random.default_rng(0))
    bits, fitness, used = swim(
        SCHOOL, objective(SCHOOL), board_for(objective, 5), moves,
        visual=2, crowding=crowding, tries=tries,
    )  # fmt: skip
    assert np.array_equal(fitness, objective(bits))
    return texts(bits)[0], used[0]


def test_a_fish_takes_the_better_of_swarming_and_following():
    assert first_fish(table(s10000=0.1, s11000=0.6, s10100=0.5)) == ("11000", Behaviour.SWARM)
    assert first_fish(table(s10000=0.1, s11000=0.5, s10100=0.6)) == ("10100", Behaviour.FOLLOW)


def test_a_step_toward_a_better_place_is_taken_even_downhill():
    place, used = first_fish(table(s10000=0.5, s11010=0.9))
    assert used == Behaviour.FOLLOW
    assert place in ("11000", "10010")


def test_a_crowded_fish_neither_swarms_nor_follows():
    rich = table(1.0, s10000=0.1)
    assert first_fish(rich, crowding=0.76, tries=1)[1] == Behaviour.SWARM
    assert first_fish(rich, crowding=0.75, tries=1)[1] == Behaviour.PREY


def test_a_fish_that_sees_nothing_strictly_better_wanders_one_bit():
    place, used = first_fish(flat, tries=5)
    assert used == Behaviour.WANDER
    assert (strings(place) != SCHOOL[0]).sum() == 1


def test_a_lone_fish_is_not_uncrowded():
    assert look(strings("1100", "1000", "0011"), 1, 0.9).uncrowded.tolist() == [0, 1]


@pytest.mark.parametrize(("fitness", "batches"), [([0, 0], [2]), ([0, 1], [2, 1, 1, 1])])
def test_preying_stops_at_the_first_better_place_or_after_its_tries(fitness, batches):
    spy, rng = Spy(ones), np.random.default_rng(0)
    food = prey(SCHOOL[2:], np.array(fitness, float), np.arange(2), 2, 4, board_for(spy, 5), rng)
    assert [len(batch) for batch in spy.batches] == batches
    assert food.who.tolist() == [i for i in range(2) if fitness[i] == 0]
    assert np.array_equal(food.bits, spy.batches[0][food.who])
