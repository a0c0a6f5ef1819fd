from itertools import combinations

import pytest

from ensprune.pruners.running_vote import RunningVote
from tests.helpers import random_votes
from tests.reference.voting import hits


@pytest.mark.parametrize(("n_rows", "n_classes"), [(1, 2), (64, 2), (65, 3), (200, 10)])
@pytest.mark.parametrize("copies", [1, 150])
def test_every_change_scores_as_a_fresh_vote(n_rows, n_classes, copies):
    votes = random_votes(n_rows, n_rows, 7, n_classes)
    members = [0, 3, 5] + [2] * copies
    running = RunningVote(votes, [6, *members])
    running.remove(6)

    def without(*gone):
        rest = list(members)
        for member in gone:
            rest.remove(member)
        return hits(votes, rest)

    assert running.hits == hits(votes, members)
    assert running.hits_if_added().tolist() == [hits(votes, [*members, i]) for i in range(7)]
    assert running.hits_if_removed()[[0, 2]].tolist() == [without(0), without(2)]
    for i, j in combinations(range(7), 2):
        assert running.hits_if_pair_added()[i, j] == hits(votes, [*members, i, j])
    assert running.hits_if_pair_removed()[5, 2] == without(5, 2)


def test_the_first_addition_scores_each_member_alone():
    votes = random_votes(0, 100, 9, 4)
    assert RunningVote(votes).hits_if_added().tolist() == votes.member_hits.tolist()
