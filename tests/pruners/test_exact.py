import threading

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ensprune.diversity import rank_members
from ensprune.pruners import Exact, exact
from tests.helpers import random_votes
from tests.reference import voting


@given(
    seed=st.integers(0, 10**6),
    n_rows=st.sampled_from([1, 20, 63, 64, 65, 129]),
    n_members=st.integers(1, 11),
    n_classes=st.integers(2, 10),
    sizes=st.sampled_from(["all", "odd"]),
    n_jobs=st.sampled_from([1, 3]),
    tails=st.sampled_from([4, 512]),
)
def test_equals_the_obvious_version(seed, n_rows, n_members, n_classes, sizes, n_jobs, tails):
    votes = random_votes(seed, n_rows, n_members, n_classes)
    expected = voting.frontier(votes, odd_only=sizes == "odd")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(exact, "_DUELS_PER_CHUNK", 300)
        patch.setattr(exact, "TAILS_AT_ONCE", tails)
        result = Exact(sizes=sizes, n_jobs=n_jobs).prune(votes)
    assert [(point.accuracy, point.members) for point in result.details["frontier"]] == [
        (hits / n_rows, members) for hits, members in expected
    ]
    assert tuple(result.members) == max(expected, key=lambda point: point[0])[1]
    assert result.n_evaluations == (2**n_members - 1 if sizes == "all" else 2 ** (n_members - 1))
    assert result.stop_reason == "completed"


@pytest.mark.parametrize("sizes", ["all", "odd"])
@pytest.mark.parametrize(("n_rows", "n_classes"), [(256, 2), (700, 2), (300, 7)])
def test_a_wider_frontier_equals_scoring_every_mask(sizes, n_rows, n_classes):
    votes = random_votes(1, n_rows, 17, n_classes)
    masks = np.arange(2**17)[::-1, None] >> np.arange(17)[::-1] & 1 == 1
    scores, size_of = votes.score_masks(masks), masks.sum(axis=1)
    for point in Exact(sizes=sizes).prune(votes).details["frontier"]:
        best = np.where(size_of == point.size, scores, -1).argmax()
        assert (point.accuracy, point.members) == (scores[best], tuple(np.flatnonzero(masks[best])))


@pytest.mark.parametrize("n_members", [63, 64, 65, 130])
def test_keep_searches_the_double_fault_survivors_of_a_large_pool(n_members):
    votes = random_votes(n_members, 65, n_members, 4)
    survivors = sorted(rank_members(votes)[:8])
    _, members = max(voting.frontier(votes.take(members=survivors)), key=lambda point: point[0])
    result = Exact(keep=8).prune(votes)
    assert result.members.tolist() == [survivors[index] for index in members]
    assert result.details["candidates"].tolist() == survivors


def test_a_large_pool_is_refused_with_the_fix():
    with pytest.raises(ValueError, match=r"limit of 32 members.*keep=25"):
        Exact().prune(random_votes(0, 10, 33))


@pytest.mark.parametrize("sizes", ["all", "odd"])
@pytest.mark.parametrize("budget", [1, 2, 5, 1000])
def test_a_budget_is_kept(sizes, budget):
    votes = random_votes(0, 50, 32)
    result = Exact(sizes=sizes, max_evaluations=budget).prune(votes)
    assert budget / 2 <= result.n_evaluations <= budget
    assert result.stop_reason == "budget"
    assert result.selection_accuracy == votes.accuracy(result.members)


def test_closing_the_steps_stops_the_threads():
    before = set(threading.enumerate())
    steps = Exact(n_jobs=2).steps(random_votes(0, 2000, 32))
    assert 0 < next(steps).share_done < 0.01
    steps.close()
    assert set(threading.enumerate()) <= before
