import pickle

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy.stats import rankdata
from sklearn.datasets import load_iris
from sklearn.ensemble import RandomForestClassifier, VotingClassifier
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier

from ensprune import Predictions, Votes, get_pruner
from ensprune.scoring import packing
from tests.helpers import random_numbers, random_probabilities

YES = np.array([[0.9, 0.6, 0.5], [0.2, 0.7, 0.0], [1.0, 0.1, 0.3], [0.4, 0.4, 0.8]])
BOTH = np.stack([1 - YES, YES], axis=2)
Y = np.array(["yes", "no", "yes", "no"])

FORMS = {
    "cube": (BOTH, {}),
    "nested lists": (BOTH.tolist(), {}),
    "columns in another order": (BOTH[..., ::-1], {"classes": ["yes", "no"]}),
    "one column": (YES, {"pos_label": "yes"}),
    "the first class's column": (1 - YES, {"pos_label": "no"}),
    "frame": (pd.DataFrame(YES, columns=list("abc")), {"pos_label": "yes"}),
    "dictionary": (dict(zip("abc", BOTH.swapaxes(0, 1), strict=True)), {}),
    "dictionary of columns": (dict(zip("abc", YES.T, strict=True)), {"pos_label": "yes"}),
    "rounded": (BOTH * 0.999, {}),
}


@pytest.mark.parametrize("large", [False, True])
@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_blend(form, large, monkeypatch):
    monkeypatch.setattr(packing, "LARGE_TABLE", 0 if large else packing.LARGE_TABLE)
    values, options = FORMS[form]
    p = Predictions.from_probabilities(values, Y, **options)
    assert p.classes.tolist() == ["no", "yes"]
    np.testing.assert_allclose(p.blend([2, 0], [1, 3]), (BOTH[:, 2] + 3 * BOTH[:, 0]) / 4)
    assert p.predict([1]).tolist() == ["yes", "yes", "no", "no"]
    np.testing.assert_array_equal(p.votes.codes, YES > 0.5)


def test_the_given_array_is_neither_changed_nor_shared():
    values = BOTH * 0.999
    p = Predictions.from_probabilities(values, Y)
    np.testing.assert_array_equal(values, BOTH * 0.999)
    values[:] = 0
    np.testing.assert_allclose(p.blend(), BOTH.mean(axis=1))


def spoilt(value):
    values = BOTH.copy()
    values[2, 1] = value
    return values


@pytest.mark.parametrize(
    ("values", "options", "message"),
    [
        (spoilt(np.nan), {}, "'member_1' has no prediction on row 2"),
        (spoilt(0), {}, "'member_1' add up to 0 on row 2"),
        (spoilt(-2.5), {}, "-2.5 on row 2.*logits"),
        (BOTH * 100, {}, "percentages"),
        (YES, {}, "pos_label"),
        (YES, {"pos_label": "Yes"}, "'Yes' is not among"),
        (YES[:3], {"pos_label": "yes"}, "one label for each of the 3 rows"),
        (YES[:, 0], {}, "shape"),
        (np.ones((4, 2, 3)) / 3, {}, "of 3 classes, but y has 2"),
        (BOTH, {"classes": ["no", "maybe"]}, "'yes', which is not among"),
        (BOTH, {"classes": ["no", "no"]}, "each column once"),
        ({"a": YES[:, 0], "b": YES[:3, 0]}, {}, r"'b' has \(3,\)"),
        ({}, {}, "at least one"),
        ([["yes"]] * 4, {}, "use Votes"),
        (BOTH, {"sample_weight": [1, -1, 1, 1]}, "sample_weight.*-1.0 for row 1"),
        (BOTH, {"sample_weight": [0] * 4}, "zero"),
        (BOTH, {"costs": [1, 2]}, "each of the 3 members"),
        (BOTH, {"costs": {"member_0": 1}}, "no entry for the member 'member_1'"),
    ],
)
def test_what_is_not_a_probability_or_is_ambiguous_is_named(values, options, message):
    with pytest.raises(ValueError, match=message):
        Predictions.from_probabilities(values, Y, **options)


def test_an_absent_class_is_inferred_only_among_labels_that_count_from_0():
    thirds = np.full((2, 1, 3), 1 / 3)
    assert Predictions.from_probabilities(thirds, [0, 2]).classes.tolist() == [0, 1, 2]
    with pytest.raises(ValueError, match="name each column"):
        Predictions.from_probabilities(thirds, [1, 2])


def test_numbers_must_be_finite():
    with pytest.raises(ValueError, match="'b' has inf on row 1"):
        Predictions.from_values({"a": [1, 2], "b": [1, np.inf]}, [1, 2])
    with pytest.raises(ValueError, match="y has 1 missing"):
        Predictions.from_values([[1], [2]], [1, np.nan])


def test_a_table_past_the_limit_is_refused_before_it_is_copied():
    huge = np.broadcast_to(0.5, (300_000, 1000))
    with pytest.raises(ValueError, match="at most 250,000 rows"):
        Predictions.from_probabilities(huge, None)


def test_new_rows_are_blended_by_name_and_cannot_be_scored():
    new = Predictions.from_values({"b": [2, 4], "a": [0, 0], "c": [9, 9]}, None)
    assert new.blend(("a", "b"), [3, 1]).tolist() == [0.5, 1]
    with pytest.raises(ValueError, match="no y"):
        new.score()
    with pytest.raises(ValueError, match="Unknown member 'd'"):
        new.blend(["d"])


@pytest.mark.parametrize("make", [random_probabilities, random_numbers])
def test_a_part_keeps_its_weights_and_costs_and_survives_pickling(make):
    whole = make(0, 10, 4, sample_weight=np.arange(10), costs=[5, 6, 7, 8])
    part = pickle.loads(pickle.dumps(whole.take([7, 2, 3], [3, 1])))
    assert (part.sample_weight.tolist(), part.costs.tolist()) == ([7, 2, 3], [8, 6])
    np.testing.assert_array_equal(part.blend(), whole.blend([3, 1])[[7, 2, 3]])


def test_a_pool_blends_as_its_model_does():
    X, y = load_iris(return_X_y=True)
    forest = RandomForestClassifier(7, max_depth=2, random_state=0).fit(X, y)
    p = Predictions.from_pool(forest, X, y)
    np.testing.assert_array_equal(p.blend(), forest.predict_proba(X))
    np.testing.assert_array_equal(p.votes.codes, Votes.from_pool(forest, X, y).codes)
    assert p.costs.tolist() == [len(pickle.dumps(tree)) for tree in forest.estimators_]

    members = [("bayes", GaussianNB()), ("tree", DecisionTreeClassifier(max_depth=1))]
    voting = VotingClassifier(members, voting="soft", weights=[1, 3]).fit(X, y)
    np.testing.assert_allclose(Predictions.from_pool(voting, X).blend(), voting.predict_proba(X))


def test_a_class_that_the_pool_never_saw_gets_no_probability():
    X, y = load_iris(return_X_y=True)
    p = Predictions.from_pool([GaussianNB().fit(X[50:], y[50:])], X, y)
    assert p.classes.tolist() == [0, 1, 2] and not p.blend()[:, 0].any()


def test_a_models_threshold_decides_the_labels_with_or_without_the_truth():
    X, y = load_iris(return_X_y=True)
    forest = RandomForestClassifier(9, max_depth=1, random_state=0)
    model = FixedThresholdClassifier(forest, threshold=0.2).fit(X, y == 1)
    assert (model.predict(X) != model.estimator_.predict(X)).any()
    for truth in (None, y == 1):
        assert (Predictions.from_pool(model, X, truth).predict() == model.predict(X)).all()


@pytest.mark.parametrize("y", [Y, None, ["yes"] * 4], ids=["truth", "new rows", "one class"])
@pytest.mark.parametrize("frame", [pd.DataFrame, pa.table])
def test_columns_that_are_named_for_classes_are_matched_by_name(frame, y):
    a, b, c = YES.T
    members = {
        "a": frame({"yes": a, "no": 1 - a}),
        "b": frame({"P(No)": 1 - b, "P(Yes)": b}),
        "c": frame({"yes_prob": c, "no_prob": 1 - c}),
    }
    p = Predictions.from_probabilities(members, y)
    assert p.classes.tolist() == ["no", "yes"]
    np.testing.assert_allclose(p.blend(None, [1, 2, 4])[:, 1], YES @ [1, 2, 4] / 7)


def test_a_number_in_a_columns_name_is_matched_whole():
    frame = pd.DataFrame([[0.5, 0.3, 0.2]] * 3, columns=["class_11", "class_1", "class_10"])
    assert Predictions.from_probabilities({"a": frame}, [1, 10, 11]).blend()[0].tolist() == [
        0.3,
        0.2,
        0.5,
    ]


@pytest.mark.parametrize(
    ("columns", "message"), [(["yes", "other"], "only some"), (["no"], "not the positive class")]
)
def test_columns_that_contradict_the_classes_are_refused(columns, message):
    frame = pd.DataFrame(0.5, range(4), columns)
    with pytest.raises(ValueError, match=message):
        Predictions.from_probabilities({"a": frame}, Y, pos_label="yes")


def test_any_librarys_frame_keeps_its_members_names():
    frame, y = pa.table({"b": [0, 1], "a": [1, 1]}), [0, 1]
    for make in (Votes, Predictions.from_probabilities, Predictions.from_values):
        assert make(frame, y).member_names == ["b", "a"]


def test_a_blend_of_certain_members_is_never_above_1():
    p, rng = Predictions.from_probabilities(np.ones((1, 30)), [1]), np.random.default_rng(0)
    assert max(p.blend(None, weights).max() for weights in rng.random((50, 30))) == 1


@pytest.mark.parametrize("positive", ["yes", "no"])
def test_ranks_ignore_a_members_scale_and_serve_new_rows(positive):
    def table(yes, y=None):
        both = np.stack([1 - yes, yes], axis=2)
        return Predictions.from_probabilities(both, y, classes=["no", "yes"], pos_label=positive)

    yes = np.vstack([YES, YES[0]])
    whole = table(yes, [*Y, "no"])
    ranks, squashed = whole.ranks(), table(yes ** [9, 1, 0.1]).ranks()
    np.testing.assert_allclose(ranks.blend()[:, 1], (rankdata(yes, axis=0) - 0.5).mean(axis=1) / 5)
    np.testing.assert_array_equal(ranks.blend(), squashed.blend())
    np.testing.assert_array_equal(table(yes[2:3]).ranks(among=whole).blend(), ranks.blend()[2:3])
    result = get_pruner("caruana").prune(pickle.loads(pickle.dumps(ranks.take(slice(4)))))
    assert (result.metric, ranks.score([0])) == ("roc_auc", whole.score([0], metric="roc_auc"))
    with pytest.raises(ValueError, match="no probability"):
        ranks.score(metric="log_loss")
    with pytest.raises(ValueError, match="two classes"):
        random_probabilities(0, 9, 2, 3).ranks()
