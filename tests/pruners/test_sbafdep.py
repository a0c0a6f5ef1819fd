import numpy as np
import pytest

from ensprune import Votes, get_pruner
from ensprune.optimizers import OPTIMIZERS
from ensprune.pruners.sbafdep import SBAFDEP
from tests.helpers import random_votes
from tests.reference import voting

VOTES = random_votes(3, 150, 40, 3)


def test_the_survivors_fail_together_least_whatever_their_accuracy():
    # Members 0 to 2 share their one mistake. Member 3 makes three, all its own.
    wrong = np.array([[1, 1, 1, 0], [0, 0, 0, 1], [0, 0, 0, 1], [0, 0, 0, 1], [0, 0, 0, 0]])
    votes = Votes(wrong, np.zeros(5, dtype=int))
    assert SBAFDEP(keep=2).survivors(votes).tolist() == [3, 0]
    assert SBAFDEP(keep=1, iterations=1).prune(votes).members.tolist() == [3]
    assert len(SBAFDEP().survivors(votes)) == 4


def test_the_measure_decides_who_survives():
    right = VOTES.correct
    disagreement = (right[:, :, None] != right[:, None]).sum(axis=(0, 1))
    survivors = SBAFDEP(keep=5, measure="disagreement").survivors(VOTES)
    assert disagreement[survivors].tolist() == sorted(disagreement, reverse=True)[:5]


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_each_optimiser_finds_the_optimum_of_six_survivors(optimizer):
    pruner = get_pruner("sbafdep", keep=6, optimizer=optimizer, iterations=40, random_state=0)
    result, survivors = pruner.prune(VOTES), pruner.survivors(VOTES)
    best, members = max(voting.frontier(VOTES.take(members=survivors)), key=lambda x: x[0])
    assert (voting.hits(VOTES, result.members), result.size) == (best, len(members))
    assert result.selection_accuracy == best / 150
    assert set(result.members) <= set(result.details["survivors"]) == set(survivors)


def test_steps_name_each_fishs_members_in_the_pool():
    steps = list(SBAFDEP(keep=9, population=4, iterations=6, random_state=0).steps(VOTES))
    assert [step.index for step in steps] == list(range(7))
    for step in steps:
        fish = step.swarm.fish
        assert [VOTES.accuracy(step.survivors[bits]) for bits in fish.bits] == fish.fitness.tolist()
        assert step.best.selection_accuracy == VOTES.accuracy(step.best.members)
        assert step.best.selection_accuracy >= step.mean_accuracy


@pytest.mark.parametrize(
    "change",
    [
        {"optimizer": "iafsa"}, {"population": 9}, {"visual": 5}, {"crowding": 0.3}, {"step": 2},
        {"tries": 2}, {"patience": 2}, {"nutrition_start": 5}, {"nutrition_breed": 4},
        {"nutrition_starve": 3}, {"min_children": 4}, {"max_children": 2}, {"spread": 0.1},
        {"moves": "sigmoid"}, {"random_state": 1},
    ],
    ids=str,
)  # fmt: skip
def test_every_parameter_reaches_the_search(change):
    def means(**params):
        pruner = SBAFDEP(**{"iterations": 12, "random_state": 0, **params})
        return [step.mean_accuracy for step in pruner.steps(VOTES)]

    assert means() == means() != means(**change)


def test_a_budget_ends_the_search_and_says_so():
    *_, last = SBAFDEP(max_evaluations=500, random_state=0).steps(VOTES)
    assert (last.n_evaluations, last.best.stop_reason, last.swarm) == (500, "budget", None)
    assert SBAFDEP(iterations=2, max_evaluations=9999).prune(VOTES).stop_reason == "completed"


@pytest.mark.parametrize(
    "bad",
    [
        {"keep": 0}, {"measure": "df"}, {"optimizer": "pso"}, {"population": 2.5}, {"visual": 0},
        {"iterations": -1}, {"crowding": 1.1}, {"spread": float("nan")}, {"moves": "eq6"},
        {"min_children": 6}, {"nutrition_start": 9}, {"max_evaluations": 0},
        {"step": 0, "optimizer": "ga"},
    ],
    ids=str,
)  # fmt: skip
def test_a_bad_parameter_is_named(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        SBAFDEP(**bad).prune(VOTES)
