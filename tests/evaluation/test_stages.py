import pytest

from ensprune.diversity import good_bad
from ensprune.evaluation.stages import change, in_points
from tests.helpers import random_votes


def test_rounded_terms_add_up_and_stay_near_the_true_ones():
    for seed in range(100):
        votes = random_votes(seed, 37, 7, 3)
        lone, seven = good_bad(votes, [0]), good_bad(votes)
        assert (in_points(lone).good, in_points(lone).bad) == (0, 0)
        moved, before = vars(change(lone, seven)), vars(in_points(lone))
        after = {term: before[term] + moved[term] for term in moved}
        assert after == pytest.approx(vars(in_points(seven)))
        for terms in (seven, lone):
            shown = in_points(terms)
            assert shown.error == pytest.approx(shown.mean_error - shown.good + shown.bad)
            assert f"{shown.error:z.1f}%" == f"{terms.error:z.1%}"
            assert [shown.good, shown.bad] == pytest.approx(
                [100 * terms.good, 100 * terms.bad], abs=0.1
            )
