"""On any pool, an answer's finding is the one that the obvious routines reach."""

from itertools import combinations, product

import numpy as np
import pytest

from ensprune._generators import completed
from ensprune.dashboard.lessons.answers import good_against_bad, lead_that_lasts, vote_against_best
from ensprune.dashboard.lessons.fish_answer import one_life
from ensprune.dashboard.lessons.lattice_answers import price_of_the_optimum, subsets_scored
from ensprune.evaluation.overfitting import sweep
from ensprune.players.swarm_trace import trace_swarm
from ensprune.pruners.adp.climb import Climb
from ensprune.pruners.adp.method import ADP
from ensprune.pruners.sbafdep import SBAFDEP
from ensprune.runs.trial import Trial
from ensprune.scoring.votes import Votes
from tests.helpers import random_votes
from tests.reference.voting import adp, hits

RELAXED = {"cut": {"subset_share": 1}, "pair rule": {"pair_share": 1}, "stop rule": {"patience": 9}}


def random_trial(seed, n_members, n_classes=2):
    votes = random_votes(seed, 60, n_members, n_classes)
    return Trial(None, None, None, votes.take(rows=range(30)), votes.take(rows=range(30, 60)))


def climb_of(trial, **parameters):
    return Climb.of(list(ADP(**parameters).steps(trial.selection)))


def test_the_vote_is_said_to_win_only_when_it_does():
    seen = set()
    for seed in range(40):
        trial = random_trial(seed, 3, 2 + seed % 2)
        votes = trial.selection
        lead = np.sign(hits(votes, range(3)) - max(hits(votes, [m]) for m in range(3)))
        assert {1: "vote wins", 0: "only ties", -1: "loses to"}[lead] in vote_against_best(trial)
        seen.add(lead)
    assert len(seen) == 3


def test_the_lattice_answers_tell_a_miss_from_a_find():
    blamed = set()
    # Halving seldom loses the optimum of so few, so the last runs cut harder.
    for seed, share in [*product(range(20), [0.5]), *product(range(20), [0.01])]:
        trial = random_trial(seed, 7, 2 + seed % 2)
        votes, climb = trial.selection, climb_of(trial, subset_share=share)
        best = [max(hits(votes, s) for s in combinations(range(7), n)) for n in range(1, 8)]
        found, optimum = hits(votes, adp(votes, subset_share=share)[0]), max(best[::2])
        assert ("finds the best" in subsets_scored(trial, climb)) == (found == optimum)
        assert ("An even subset" in subsets_scored(trial, climb)) == (max(best) > optimum)

        answer = price_of_the_optimum(trial, climb)
        assert ("nothing to gain" in answer) == (found == optimum)
        for shortcut, parameters in RELAXED.items():
            if f"The {shortcut} loses it" in answer:
                blamed.add(shortcut)
                is_mended = hits(votes, adp(votes, **parameters)[0]) == optimum
                assert ("reaches the optimum" in answer) == is_mended
    assert blamed == set(RELAXED)


@pytest.mark.parametrize("rows", ["selection", "test"])
def test_worse_members_are_praised_only_when_they_vote_better(rows):
    seen = set()
    for seed in range(20):
        trial = random_trial(seed, 7, 2 + seed % 2)
        votes, climb = getattr(trial, rows), climb_of(trial)
        first, last = climb.path[0], climb.path[-1]
        is_worse = np.mean([hits(votes, [member]) for member in last]) < hits(votes, first)
        holds = bool(is_worse) and hits(votes, last) > hits(votes, first)
        assert ("Worse members do" in good_against_bad(trial, climb, rows)) == holds
        seen.add(holds)
    assert len(seen) == 2


def test_a_fish_s_moves_add_up_to_its_nutrition_through_leaps_and_broods():
    trial = random_trial(0, 15)
    pruner = SBAFDEP(population=4, iterations=25, patience=1, random_state=0)
    steps = list(pruner.steps(trial.selection))
    trace = trace_swarm(pruner, steps, trial.selection, trial.test)
    assert any(step.swarm.leaps for step in steps) and any(step.swarm.births for step in steps)
    for fish, life in trace.fish.groupby("id"):
        n_resets = (life["nutrition"][:-1] > pruner.nutrition_breed).sum()
        net = life["nutrition"].iloc[-1] - pruner.nutrition_start + 2 * n_resets
        answer = one_life(trace, fish, None)
        assert f": {(len(life) - 1 + net) // 2} raised" in answer
        assert ("It starved" in answer) == any(fish in step.swarm.starved for step in steps)


def test_identical_members_show_none_of_the_effects():
    votes = Votes(np.tile([[0], [1], [1], [0]], (5, 5)), [0, 1, 0, 0] * 5)
    trial = Trial(None, None, None, votes, votes)
    assert "only ties" in vote_against_best(trial)
    assert "Not here" in good_against_bad(trial, climb_of(trial), "selection")
    assert "nothing to gain" in price_of_the_optimum(trial, climb_of(trial))
    assert "no lead" in lead_that_lasts(completed(sweep(votes, votes, 3, 0)), 10)
