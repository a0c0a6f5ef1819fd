"""The choice among points whose rows right and wrong are set by hand."""

import numpy as np
import pytest

from ensprune.scoring.metrics import METRICS
from ensprune.scoring.target import Target
from ensprune.shrinking.choice import Shrunk
from ensprune.shrinking.frontier import Frontier, Point

N_ROWS = 200


def point(strategy, n_bytes, n_wrong, n_trees=5):
    outputs = np.eye(2)[(np.arange(N_ROWS) >= n_wrong).astype(int)]
    return Point(strategy, None, n_bytes, n_trees, 1, outputs, 1 - n_wrong / N_ROWS)


def frontier(*points):
    whole = point("members", 1000, 20, n_trees=100)
    target = Target.of(np.ones(N_ROWS, dtype=int), classes=[0, 1])
    budgets = (*sorted({point.n_bytes for point in points}), 1000)
    return Frontier(points, whole, budgets, METRICS["accuracy"], target, n_given=N_ROWS)


def said(found, budget):
    return Shrunk(found, found.choose(budget), budget).reason


def test_a_lead_within_noise_does_not_unseat_trimming():
    found = frontier(point("trim", 10, 30), point("retrain", 10, 27), point("members", 10, 28))
    assert found.choose(10).strategy == "trim"
    assert "Training afresh does as well" in said(found, 10)


def test_a_strategy_that_was_named_is_not_called_the_winner():
    found = frontier(point("trim", 10, 30), point("retrain", 10, 60))
    named = found.choose(10, "retrain")
    assert named.strategy == "retrain" and "wins" not in Shrunk(found, named, 10).reason
    assert Shrunk(found, named, 10).reason.startswith("You named another strategy")


def test_the_best_of_those_with_a_clear_lead_wins_and_is_named_plainly():
    found = frontier(point("trim", 10, 40), point("student", 10, 25), point("retrain", 10, 22))
    assert found.choose(10).strategy == "retrain"
    assert said(found, 10).startswith("Training afresh wins")


def test_a_clear_loser_never_wins():
    assert frontier(point("trim", 10, 22), point("student", 10, 60)).choose(10).strategy == "trim"


def test_enough_whole_members_are_the_usual_choice():
    found = frontier(
        point("trim", 10, 21), point("members", 100, 22, 10), point("members", 400, 22, 40)
    )
    assert [found.choose(size).n_bytes for size in (100, 400, 5000)] == [10, 400, 1000]


def test_a_tolerance_is_not_met_by_one_lucky_dip():
    wrong = {10: 20, 20: 34, 30: 30, 40: 21, 50: 20}
    found = frontier(*(point("trim", size, n_wrong) for size, n_wrong in wrong.items()))
    assert [found.budget_for(loss) for loss in (1, 2, 6)] == [50, 40, 10]


def test_a_tolerance_must_be_shown_and_the_rows_that_would_show_it_are_counted():
    found = frontier(point("trim", 10, 21))  # it loses half a point, give or take one
    assert found.budget_for(2) == 10 and found.choose(found.budget_for(1)) is found.whole
    said = Shrunk(found, found.whole, 1000, 1).reason
    assert "The 200 rows are too few to show it, and about 960 would do" in said


def test_a_tolerance_that_nothing_meets_keeps_the_forest_or_is_refused():
    found = frontier(point("trim", 10, 30))
    assert found.choose(found.budget_for(1)) is found.whole
    with pytest.raises(
        ValueError, match="No model of the strategy 'trim' surely loses at most 1 point"
    ):
        found.budget_for(1, "trim")
