"""Sentences that hold on most runs, on the runs where they might not."""

from itertools import combinations

import pytest

from ensprune import Pruner, PruneResult, Votes, get_pruner
from ensprune.dashboard.runtime import methods
from ensprune.dashboard.runtime.methods import Choice
from ensprune.dashboard.runtime.work import shared_trial
from ensprune.dashboard.widgets.remarks import why_nothing_to_find
from ensprune.diversity import pairwise
from tests.dashboard.driving import open_page, page_text
from tests.helpers import random_votes

SMALL = {"dataset": "vehicle", "pool_size": 12, "seed": 2}


@pytest.mark.parametrize("details", [{"frontier": []}, {"survivors": 3}])
def test_a_users_details_may_have_any_name(details):
    result = PruneResult.of(random_votes(0, 20, 9), [0], **details)
    assert Choice(Pruner(), result, None, 9).scope == "all 9"


def test_a_cut_of_a_part_of_the_pool_is_not_called_all_of_it():
    pruner = get_pruner("sbafdep", keep=3, iterations=1, random_state=0)
    result = pruner.prune(random_votes(0, 20, 5))
    scope = Choice(pruner, result, (0, 2, 4, 6, 8), 9).scope
    assert scope == "the 5 of least double fault, which it first cut to 3"


def test_one_member_is_not_said_to_agree_with_others():
    assert "single member" in why_nothing_to_find(Votes([[0], [0]], [0, 1]))


@pytest.mark.parametrize(("pool_size", "is_drawn"), [(12, False), (30, True)])
def test_the_grey_line_is_named_only_where_it_is_drawn(pool_size, is_drawn):
    app = open_page("diversity", **SMALL | {"pool_size": pool_size}, view="ordering")
    assert ("the grey line" in page_text(app)) == is_drawn


def test_pairs_that_tie_with_the_last_diverse_one_are_owned_up_to():
    q = pairwise(shared_trial("iris", "trees", 5, 0).selection, "q")
    values = sorted(q[pair] for pair in combinations(range(5), 2))
    n_tied = values[5:].count(values[4])
    assert n_tied > 1
    app = open_page("lattice", dataset="iris", pool="trees", pool_size=5, seed=0, level="pairs")
    assert f"leaves out {n_tied} pairs with just the same Q" in page_text(app)


def test_the_regions_say_when_a_budget_stopped_the_method(monkeypatch):
    monkeypatch.setattr(methods, "page_budget", lambda trial: 10)
    app = open_page("regions", pool_size=9, method="adp")
    assert "its budget of evaluations ran out" in page_text(app)


def test_the_swarms_shortfall_is_in_rows_so_that_it_never_rounds_to_nothing():
    votes, search = (
        shared_trial("vehicle", "elm", 12, 2).selection,
        {"iterations": 1, "population": 2},
    )
    found = get_pruner("sbafdep", **search, random_state=2).prune(votes)
    hits = [
        votes.accuracy(r.members) * votes.n_rows for r in (get_pruner("exact").prune(votes), found)
    ]
    n_short = round(hits[0] - hits[1])
    assert n_short > 1
    assert f"ended {n_short} rows short" in page_text(open_page("swarm", **SMALL, **search))
