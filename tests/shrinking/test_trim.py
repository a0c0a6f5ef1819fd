"""The kernels against brute force, and the written trees against the forest's own."""

import numpy as np
import pytest
from scipy.special import softmax
from sklearn.ensemble import RandomForestRegressor
from sklearn.tree import DecisionTreeRegressor

from ensprune._generators import completed
from ensprune.ensembles.adapters import members_of
from ensprune.kernels.trimming import open_splits, plan_splits
from ensprune.scoring.target import Target
from ensprune.shrinking import trim
from ensprune.shrinking.boosters import Writer, top_of, unrounded
from ensprune.shrinking.examples import make_examples
from tests.shrinking.forests import case, frontier


def tops_of(tree, node=0):
    """Every top of a tree, as (its splits, its leaves)."""
    yield [], [node]
    if tree.children_left[node] > 0:
        for splits, leaves in tops_of(tree, tree.children_left[node]):
            for more_splits, more_leaves in tops_of(tree, tree.children_right[node]):
                yield [node, *splits, *more_splits], leaves + more_leaves


@pytest.mark.parametrize("seed", range(8))
def test_the_planned_top_is_the_best_of_all_tops(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(80, 3)).astype(np.float32)
    tree = DecisionTreeRegressor(max_depth=4, random_state=0).fit(X, rng.normal(size=80)).tree_
    slopes = np.column_stack([rng.normal(size=80), rng.random(80)])
    sums = tree.decision_path(X).T @ slopes
    merits, price = sums[:, 0] ** 2 / (sums[:, 1] + 2), 0.3
    profits = {
        frozenset(splits): merits[leaves].sum() - merits[0] - price * len(splits)
        for splits, leaves in tops_of(tree)
    }

    left, right = tree.children_left.astype(np.int32), tree.children_right.astype(np.int32)
    values, opened = np.zeros(len(left)), np.zeros(len(left), dtype=bool)
    ends = tree.apply(X).astype(np.uint32)
    profit, wanted, _ = plan_splits(left, right, ends, slopes, values, opened, price, 2.0)
    open_splits(left, right, wanted, 100, opened)
    assert profit == pytest.approx(max(profits.values()))
    assert set(np.flatnonzero(opened)) == max(profits, key=profits.get)


@pytest.mark.parametrize("kind", ["two", "three", "numbers"])
def test_refitting_ends_where_the_penalised_loss_is_flat(kind, monkeypatch):
    monkeypatch.setattr(trim, "SWEEPS", 150)
    monkeypatch.setattr(trim, "PRICE_FALL", 0.2)
    forest, (X, y), *_ = case(kind)
    members = members_of(forest)
    target = Target.of(y, classes=members.classes)
    examples = completed(make_examples(members, X, target, np.random.default_rng(0)))
    writer = Writer(members, X)
    (small,) = filter(None, trim.trim(members, examples, writer, [writer.least + 1500], 3))

    vars(small.model).pop("feature_names_in_", None)
    answer = small.model.predict if members.regression else small.model.predict_proba
    errors = answer(examples.X).reshape(examples.targets.shape) - examples.targets
    for top in small.tops:
        tree = forest.estimators_[top.tree].tree_
        kept = np.sort([0, *tree.children_left[top.splits], *tree.children_right[top.splits]])
        slopes = (tree.decision_path(examples.X).T @ errors[:, top.output])[kept]
        leaves = top.nodes["is_leaf"] == 1
        pull = trim.RIDGE * top.nodes["value"][leaves]
        np.testing.assert_allclose(slopes[leaves], -pull, atol=0.05 * np.abs(pull).max())


def test_a_trimmed_model_is_the_sum_of_its_tops():
    forest, _, _, (X, _) = case("three")
    point = frontier("three").contenders(20_000)["trim"]
    scores = np.zeros((len(X), 3))
    for top in point.tops:
        tree = forest.estimators_[top.tree].tree_
        kept = np.sort([0, *tree.children_left[top.splits], *tree.children_right[top.splits]])
        paths = tree.decision_path(X.to_numpy(np.float32))[:, kept]
        scores[:, top.output] += paths @ top.nodes["value"]
    constant = point.model.decision_function(X) - scores
    np.testing.assert_allclose(constant - constant[0], 0, atol=1e-12)
    np.testing.assert_allclose(point.model.predict_proba(X), softmax(scores + constant[0], axis=1))


def test_a_tree_left_whole_sends_every_row_where_the_forest_does():
    rng = np.random.default_rng(0)
    # Tenths and timestamps, which float32 rounds, and gaps in one column only.
    X = np.column_stack([rng.integers(40, size=300) / 10, 1.7e9 + 64 * rng.integers(40, size=300)])
    X[:30, 0] = np.nan
    forest = RandomForestRegressor(1, random_state=0).fit(X, rng.normal(size=300))
    tree = forest.estimators_[0].tree_
    nodes = top_of(tree, tree.children_left > 0, tree.value.ravel())
    model = Writer(members_of(forest), X).write(np.zeros(1), [[nodes]])
    new = np.column_stack(
        [rng.integers(80, size=999) / 20, 1.7e9 + 32 * rng.integers(80, size=999)]
    )
    new[rng.random(new.shape) < 0.1] = np.nan
    np.testing.assert_array_equal(model.predict(new), forest.predict(new))


def test_unrounded_thresholds_divide_rounded_and_unrounded_values_alike():
    rng = np.random.default_rng(0)
    thresholds = np.append(rng.normal(size=500) * 10.0 ** rng.integers(-5, 9, 500), [0, 0.5, -1])
    moved = unrounded(thresholds)
    for values in (thresholds, moved, np.nextafter(moved, np.inf)):
        expected = values.astype(np.float32) <= thresholds
        np.testing.assert_array_equal(values <= moved, expected)
        np.testing.assert_array_equal(values.astype("f4") <= moved.astype("f4"), expected)
