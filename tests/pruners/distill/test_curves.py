import numpy as np
import pytest

from ensprune._generators import completed
from ensprune.pruners.distill import curves
from ensprune.scoring.metrics import METRICS
from ensprune.scoring.target import Target
from tests.helpers import random_probabilities


def test_labels_are_drawn_in_proportion_to_the_shares_and_keep_their_rows_weight():
    shares = np.array([[0.99, 0.01, 0], [0, 2, 6], [0, 0, 0]])
    target = Target.of([0, 1, 2], classes=[0, 1, 2], sample_weight=[1, 2, 3])
    drawn, rows = curves.drawn(target, shares, np.random.default_rng(0))
    found = [np.bincount(drawn.y[rows == row], minlength=3) / (rows == 0).sum() for row in range(3)]
    assert np.allclose(found, [[0.99, 0.01, 0], [0, 0.25, 0.75], [1 / 3] * 3], atol=0.001)
    assert (drawn.sample_weight == rows + 1).all()


def test_a_loss_falls_short_by_a_share_of_the_whole_pools():
    table, order = random_probabilities(0, 60, 5, 3), np.array([3, 0, 4, 1, 2])
    parts = [(table.take(rows=rows), order) for rows in (slice(25), slice(25, None))]
    found = completed(curves.shortfalls(METRICS["brier"], parts, [(table.target, slice(None))]))
    scores = np.array([table.score(order[:size], metric="brier") for size in range(1, 6)])
    assert found[0] == pytest.approx(np.minimum(scores / scores[-1] - 1, 1))
