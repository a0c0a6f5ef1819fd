"""Every fast way to score subsets agrees with blending each one and asking the metric."""

import pickle
from itertools import product

import numpy as np
import pytest
from scipy.special import expit
from sklearn.datasets import load_wine
from sklearn.ensemble import BaggingClassifier, RandomForestClassifier, VotingClassifier
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.tree import DecisionTreeClassifier

from ensprune import Predictions, Votes, get_pruner
from ensprune._generators import completed
from ensprune.ensembles.adapters import members_of
from ensprune.ensembles.committee import Committee
from ensprune.scoring import palette, shortcuts
from ensprune.scoring.asking import ask_members
from ensprune.scoring.objective import Objective
from ensprune.scoring.running import start_from
from tests.helpers import random_numbers, random_probabilities, random_votes
from tests.reference.metrics import OF_CLASSES, ON_NUMBERS

MASKS = np.array(list(product([False, True], repeat=5))[1:])


def tables(name, weights):
    if name in ON_NUMBERS:
        return [random_numbers(0, 50, 5, sample_weight=weights)]
    two, votes = random_probabilities(0, 50, 5), random_votes(0, 50, 5, 3)
    first_class = np.column_stack([two.blend([member])[:, 0] for member in range(5)])
    options = {"sample_weight": weights, "pos_label": 0}
    return [
        random_probabilities(1, 50, 5, 2, **options),
        random_probabilities(2, 50, 5, 4, **options),
        Predictions.from_probabilities(first_class, two.truth, **options),
        Votes(votes.codes, votes.truth, **options),
    ]


def assert_same_order(objective, merits, scores):
    scores = np.array(scores) * (1 if objective.metric.greater_is_better else -1)
    assert (np.diff(scores[np.argsort(merits)]) > -1e-6).all()


@pytest.mark.parametrize("weights", [None, np.arange(50) / 7], ids=["plain", "weighted"])
@pytest.mark.parametrize("name", [*OF_CLASSES, *ON_NUMBERS])
def test_batches_and_changes_score_as_fresh_blends(name, weights):
    for table in tables(name, weights):
        objective = Objective.of(table, name)
        scores = [objective.score(mask) for mask in MASKS]
        np.testing.assert_allclose(objective.score_masks(MASKS), scores, atol=1e-12)
        assert np.isnan(objective.score_masks([[False] * 5])).all()
        alone = [objective.score([member]) for member in range(5)]
        np.testing.assert_allclose(objective.member_scores(), alone, atol=1e-12)
        fitness = objective.fitness(MASKS)
        assert_same_order(objective, fitness, scores)
        assert 0 <= fitness.min() <= fitness.max() <= 1

        running, everyone = start_from(objective, [0, 1, 1, 3]), np.arange(5)
        merits = [
            running.merit,
            *running.if_changed(everyone, 1),
            *running.if_changed(np.array([0, 1]), -1),
            completed(running.if_pair_changed(everyone, 1))[2, 4],
            completed(running.if_pair_changed(everyone, -1))[0, 3],
        ]
        subsets = [[0, 1, 1, 3, *more] for more in [[], *everyone[:, None]]]
        subsets += [[1, 1, 3], [0, 1, 3], [0, 1, 1, 3, 2, 4], [1, 1]]
        assert_same_order(objective, merits, [objective.score(subset) for subset in subsets])


@pytest.mark.parametrize("large", [False, True])
@pytest.mark.parametrize("share_wrong", [0, 0.1, 1])
def test_the_log_loss_of_many_confident_errors_does_not_underflow(share_wrong, large, monkeypatch):
    monkeypatch.setattr(shortcuts, "LARGE_TABLE", 0 if large else shortcuts.LARGE_TABLE)
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=9001)
    wrong = rng.random((9001, 5)) < share_wrong
    objective = Objective.of(Predictions.from_probabilities(y[:, None] ^ wrong, y), "log_loss")
    np.testing.assert_allclose(-objective.merits(MASKS), objective.score_masks(MASKS), atol=1e-9)


@pytest.mark.parametrize("large", [False, True])
@pytest.mark.parametrize("decimals", [0, 1, 9])
def test_the_log_loss_rules_out_no_member_that_is_best_or_tied(decimals, large, monkeypatch):
    monkeypatch.setattr(shortcuts, "LARGE_TABLE", 0 if large else shortcuts.LARGE_TABLE)
    rng, everyone, n_ruled_out = np.random.default_rng(decimals), np.arange(24), 0
    for n_rows in (3, 255, 700):
        y = np.arange(n_rows) % 2
        logits = (2 * y[:, None] - 1) * rng.uniform(0, 4, 12) + rng.normal(size=(n_rows, 12))
        twins = np.tile(expit(logits).round(decimals), 2)
        objective = Objective.of(Predictions.from_probabilities(twins, y), "log_loss")
        running = start_from(objective, rng.choice(24, 2))
        for _ in range(15):
            merits = running.if_changed(everyone, 1)
            left = objective.contenders(np.bincount(running.members, minlength=24), everyone)
            assert set(np.flatnonzero(merits == merits.max())) <= set(left)
            assert running.add_best(everyone) == merits.max()
            assert running.members[-1] == merits.argmax()
            n_ruled_out += 24 - len(left)
    assert n_ruled_out > 100


@pytest.fixture(scope="module")
def forest_rows():
    X, y = load_wine(return_X_y=True)
    return RandomForestClassifier(5, max_depth=1, random_state=0).fit(X[::2], y[::2]), X, y


def test_the_table_is_the_rule_whether_or_not_the_metric_is_named(forest_rows):
    forest, X, y = forest_rows
    votes, means = Votes.from_pool(forest, X, y), Predictions.from_pool(forest, X, y)
    for metric in (None, "accuracy"):
        assert Objective.of(means, metric).score() == forest.score(X, y) != votes.accuracy()
        assert Objective.of(votes, metric).score() == votes.accuracy() == means.votes.accuracy()
    assert votes.source.members.voting == means.votes.source.members.voting == "hard"


def stumps(n):
    return [(f"s{i}", DecisionTreeClassifier(max_depth=1, max_features=1)) for i in range(n)]


MODELS = {
    "grown forest": RandomForestClassifier(7, max_features=1),
    "shallow forest": RandomForestClassifier(7, max_depth=1),
    "weighted vote": VotingClassifier(stumps(7), weights=[5, 1, 1, 2, 1, 3, 1]),
    "threshold": FixedThresholdClassifier(RandomForestClassifier(7, max_depth=2), threshold=0.25),
}


@pytest.mark.parametrize("kind", MODELS)
def test_every_kind_of_method_reports_the_score_of_the_saved_model(forest_rows, kind):
    _, X, y = forest_rows
    np.random.seed(0)  # noqa: NPY002
    model, y = MODELS[kind].fit(X[::4], y[::4] == 1), y == 1
    table = ask_members(members_of(model), X, y)
    assert Objective.of(table).counts_rows == (kind == "grown forest")
    assert Objective.of(table).score() == np.mean(model.predict(X) == y)
    for name in ("sdacc", "kappa", "distill", "reduce_error", "caruana", "adp", "exact"):
        for step in get_pruner(name, random_state=0).steps(table):
            kept = Committee.of(table.source.members, step.best.members, step.best.weights)
            assert step.best.selection_score == np.mean(kept.predict(X) == y), name


@pytest.mark.parametrize("name", ["accuracy", "log_loss", "roc_auc", "brier"])
@pytest.mark.parametrize(("depth", "n_classes"), [(None, 3), (2, 3), (2, 2)])
def test_a_palette_holds_a_large_forest_exactly(forest_rows, name, depth, n_classes, monkeypatch):
    X, y = forest_rows[1], forest_rows[2] % n_classes
    trees = BaggingClassifier(DecisionTreeClassifier(max_depth=depth), 6, random_state=0)
    trees.fit(X[:120:2], y[:120:2])  # which lack the third class

    def scores():
        table = Predictions.from_pool(trees, X, y).take(np.arange(3, 178), [5, 0, 1, 2, 3])
        objective = Objective.of(pickle.loads(pickle.dumps(table)), name)
        found = [objective.blend([4, 1]), objective.score_masks(MASKS), objective.merits(MASKS)]
        return [*found, table.votes.codes], table._by_member.nbytes

    expected, _ = scores()
    monkeypatch.setattr(palette, "MAX_CELLS_IN_FULL", 0)
    found, n_bytes = scores()
    for one, other in zip(found, expected, strict=True):
        np.testing.assert_array_equal(one, other)
    assert n_bytes == 5 * 175


def test_a_table_pickles_its_state_and_not_its_caches():
    for table in (random_votes(0, 50, 5), random_probabilities(0, 50, 5)):
        fresh = len(pickle.dumps(table))
        get_pruner("adp").prune(table)
        assert len(pickle.dumps(table)) == fresh


def test_weighted_votes_score_as_repeated_rows():
    plain, times = random_votes(0, 30, 5, 3), np.arange(30) % 4
    weighted = Votes(plain.codes, plain.truth, sample_weight=times)
    repeated = plain.take(np.arange(30).repeat(times))
    np.testing.assert_allclose(weighted.score_masks(MASKS), repeated.score_masks(MASKS))
    np.testing.assert_allclose(weighted.member_accuracies, repeated.member_accuracies)


@pytest.mark.parametrize("positive", [0, 1])
@pytest.mark.parametrize("decimals", [1, 3, 12], ids=["crowded", "some ties", "no ties"])
def test_the_auc_without_a_sort_is_exact(decimals, positive):
    rng = np.random.default_rng(decimals)
    for n_rows, share, spread in [(2, 0.5, 1), (40, 0.9, 1), (900, 0.5, 3), (900, 0.2, 12)]:
        y = rng.permutation(np.arange(n_rows) < n_rows * share)
        values = expit(y[:, None] + rng.normal(-1, spread, (n_rows, 5))).round(decimals)
        table = Predictions.from_probabilities(values, y, pos_label=positive)
        objective = Objective.of(table, "roc_auc")
        np.testing.assert_allclose(objective.merits(MASKS), objective.score_masks(MASKS), 1e-11)
