import pickle
import re
from dataclasses import replace

import numpy as np
import pytest
from sklearn import ensemble
from sklearn.calibration import CalibratedClassifierCV
from sklearn.frozen import FrozenEstimator
from sklearn.metrics import f1_score, mean_absolute_error
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB

from ensprune import shrink
from ensprune._errors import NeedsAnswer
from ensprune._words import in_bytes
from ensprune.ensembles.model_files import model_bytes
from ensprune.pools import make_pool
from ensprune.shrinking import search
from ensprune.shrinking.report import Cost
from ensprune.shrinking.sizes import as_bytes
from ensprune.shrinking.strategies import STRATEGIES
from tests.shrinking.forests import case


@pytest.fixture(autouse=True)
def short_ladder(monkeypatch):
    monkeypatch.setattr(search, "RATIOS", (20, 8))


def shrunk(kind="two", **options):
    forest, train, unseen, _ = case(kind)
    return shrink(forest, *unseen, **{"train": train, "random_state": 0, **options})


def test_the_result_is_within_budget_and_its_report_is_true():
    forest, _, unseen, test = case("three")
    before, shares = pickle.dumps(forest), []
    small = shrunk("three", max_bytes="9kB", progress=lambda stage, share: shares.append(share))
    assert 8_000 < small.n_bytes == len(pickle.dumps(small.model)) <= 9_000
    assert (small.full_n_bytes, pickle.dumps(forest)) == (len(before), before)
    assert set(small.frontier.strategy) == set(STRATEGIES)
    assert shares == sorted(shares) and shares[0] < 0.1 and shares[-1] == 1

    report = pickle.loads(pickle.dumps(small)).report(*test)
    for difference, rows in ((report.selection, unseen), (report.test, test)):
        scores = small.model.score(*rows), forest.score(*rows)
        assert (difference.score, difference.baseline) == pytest.approx(scores)
    assert report.contenders.test_score[small.strategy] == report.test.score
    assert in_bytes(small.n_bytes) in str(report)

    def alone(tree, X, y):
        return np.mean(forest.classes_[tree.predict(X.to_numpy()).astype(int)] == y)

    best, found = max(forest.estimators_, key=lambda tree: alone(tree, *unseen)), report.to_dict()
    assert found["best_member"] == f"tree_{forest.estimators_.index(best)}"
    assert found["best_member_test_score"] == pytest.approx(alone(best, *test))
    for seconds, is_slower in ((0.9, False), (3, True)):
        timed = replace(report, small=Cost(1, 1, seconds), whole=Cost(9, 1, 1))
        assert ("slower than the forest: 3.0 times on 150 rows" in timed.verdict) == is_slower


@pytest.mark.parametrize(("file_format", "budget"), [(".onnx", 6_000), (".skops", 75_000)])
def test_the_budget_is_that_of_the_file_in_its_format(file_format, budget):
    small = shrunk("three", max_bytes=budget, file_format=file_format, strategy="trim")
    content = model_bytes(small.model, file_format, case("three").test[0])
    assert 0.8 * budget < small.n_bytes == len(content) <= budget
    with pytest.raises(ValueError, match=f"takes [\\d,]+ bytes as {file_format}"):
        shrunk("three", max_bytes=budget // 10, file_format=file_format, progress=pytest.fail)


def test_no_floating_point_error_is_raised():
    with np.errstate(all="raise"):
        assert shrunk("text", max_bytes="20kB").report(*case("text").test).test.score > 0.7


def test_one_seed_gives_one_model():
    first, again, other = (
        shrunk(max_bytes=5000, strategy="trim", random_state=s) for s in (1, 1, 2)
    )
    assert pickle.dumps(first.model) == pickle.dumps(again.model) != pickle.dumps(other.model)


@pytest.mark.parametrize("strategy", ["auto", *STRATEGIES])
def test_a_refusal_names_the_least_budget_that_is_met(strategy):
    with pytest.raises(ValueError, match="fits in 100 bytes") as refusal:
        shrunk(max_bytes=100, strategy=strategy)
    least = int(re.search(r"takes ([\d,]+) bytes", str(refusal.value))[1].replace(",", ""))
    assert shrunk(max_bytes=least, strategy=strategy).n_bytes == least


def test_a_tolerance_is_in_the_units_of_the_metric():
    forest, _, (X, y), _ = case("numbers")
    small = shrunk("numbers", max_loss=10, metric="mae")
    errors = [mean_absolute_error(y, model.predict(X)) for model in (small.model, forest)]
    assert small.n_bytes < small.full_n_bytes and errors[0] <= 1.1 * errors[1]


def test_the_positive_class_reaches_the_metric():
    X, y = case("gaps").test
    small = shrunk("gaps", max_bytes=4000, strategy="trim", metric="f1", pos_label=3)
    expected = f1_score(y, small.model.predict(X), pos_label=3)
    assert small.report(X, y).test.score == pytest.approx(expected)


@pytest.mark.parametrize("kind", ["two", "numbers"])
def test_without_training_rows_candidates_learn_from_other_rows_than_compare_them(
    kind, monkeypatch
):
    seen = {}
    for name in ("make_examples", "_Judge.of"):
        real = search.make_examples if name == "make_examples" else search._Judge.of

        def spy(members, X, *rest, name=name, real=real):
            seen[name] = set(X[:, 0])
            return real(members, X, *rest)

        monkeypatch.setattr(f"ensprune.shrinking.search.{name}", spy)
    small = shrunk(kind, max_bytes=9000, train=None)
    learnt, compared = seen.values()
    assert len(learnt) == len(compared) == 75 and not learnt & compared
    assert "retrain" not in set(small.frontier.strategy)


def test_training_rows_give_no_score_unless_the_user_insists():
    forest, train, *_ = case("gaps")
    options = {"max_bytes": 9000, "strategy": "trim"}
    with pytest.raises(NeedsAnswer, match="seems to have been trained on"):
        shrink(forest, *train, **options, train=train)
    small = shrink(forest, *train, **options, assume_unseen=True)
    with pytest.raises(NeedsAnswer, match="seems to have been trained on"):
        pickle.loads(pickle.dumps(small)).report(*train)
    assert small.report(*train, assume_unseen=True).test_rows == 300


def test_the_rows_that_chose_the_model_do_not_judge_it_and_are_not_stored():
    forest, _, (X, y), test = case("two")
    small = shrink(forest, X, y, max_bytes=9000, strategy="trim")
    with pytest.raises(ValueError, match="Every row of the new data is also in the earlier data"):
        small.report(X, y)
    mixed = small.report(np.concatenate([X[:60], test[0]]), np.concatenate([y[:60], test[1]]))
    assert mixed.test.score == pytest.approx(small.model.score(*test))
    assert "60 of the" in str(mixed) and X[5].tobytes() not in pickle.dumps(small)


def test_the_rows_of_a_group_either_teach_or_compare_and_weights_reach_the_scores(monkeypatch):
    forest, _, (X, y), _ = case("two")
    groups, weights, taught, real = np.arange(150) // 5, 1.0 + 3 * y, [], search.make_examples
    monkeypatch.setattr(search, "make_examples", lambda *a: taught.append(a[1]) or real(*a))
    small = shrink(forest, X, y, 5000, strategy="trim", groups=groups, sample_weight=weights)
    compared = ~np.isin(X[:, 0], taught[0][:, 0])
    assert not set(groups[compared]) & set(groups[~compared])
    report = small.report(X, y, sample_weight=weights, assume_unseen=True)
    assert report.to_dict()["split"] == "groups"
    assert report.test.score == pytest.approx(small.model.score(X, y, weights))
    expected = small.model.score(X[compared], y[compared], weights[compared])
    assert report.selection.score == pytest.approx(expected)


def test_a_label_that_the_forest_never_met_counts_as_a_mistake():
    forest, _, (X, y), _ = case("three")
    y = np.where(np.arange(150) < 12, "date", y)
    small = shrink(forest, X, y, max_bytes=9000, strategy="trim")
    report = small.report(X, y, assume_unseen=True)
    assert report.test.score == pytest.approx(small.model.score(X, y))


@pytest.mark.parametrize(
    "wrap", [FrozenEstimator, lambda forest: GridSearchCV(forest, {}, cv=2), None]
)
def test_a_forest_inside_something_else(wrap):
    forest, train, unseen, test = case("three")
    fitted = wrap(forest) if wrap else make_pool("forest", 10, random_state=0)
    small = shrink(fitted.fit(*train), *unseen, max_bytes=10**8, strategy="members")
    assert small.model.score(*test) == fitted.score(*test)
    assert b"ensprune" not in pickle.dumps(small.model)


def test_monotonic_constraints_are_kept():
    _, train, unseen, _ = case("numbers")
    forest = ensemble.RandomForestRegressor(10, monotonic_cst=[0, 0, 0, 1, 0, 0]).fit(*train)
    small = shrink(forest, *unseen, max_loss=50, train=train)
    assert set(small.frontier.strategy) == {"members"} and "monotonic" in small.notes[0]


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (ensemble.GradientBoostingClassifier(n_estimators=2), "Train it again with fewer"),
        (ensemble.HistGradientBoostingClassifier(max_iter=2), "Train it again with fewer"),
        (ensemble.BaggingClassifier(n_estimators=2), "Only a forest"),
        (GaussianNB(), "are averaged. Give a fitted random forest or extra trees, alone"),
        (CalibratedClassifierCV(FrozenEstimator(case("two").forest)), "inside a calibration"),
    ],
)
def test_other_models_are_refused(model, message):
    _, train, unseen, _ = case("two")
    with pytest.raises(ValueError, match=message):
        shrink(model.fit(*train), *unseen, max_loss=1)


def test_only_a_boosted_model_is_told_to_train_again():
    with pytest.raises(ValueError, match="has no `predict`"):
        shrink({"boosting model": None}, *case("two").test, max_loss=1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "either a budget"),
        ({"max_bytes": 9000, "max_loss": 1}, "either a budget"),
        ({"max_bytes": "small"}, "not a size"),
        ({"max_bytes": 0}, "at least 1"),
        ({"max_loss": -1}, "at least 0"),
        ({"max_loss": 1, "strategy": "trimm"}, "Did you mean 'trim'"),
        ({"max_loss": 1, "strategy": "retrain", "train": None}, "needs the forest's training rows"),
        ({"max_loss": 1, "train": np.zeros((20, 6))}, "must be the pair"),
        ({"max_loss": 1, "train": (np.zeros((3, 6)), [True] * 3)}, "at least 10 training rows"),
        ({"max_loss": 1, "metric": "rmse"}, "scores numbers"),
    ],
)
def test_bad_arguments_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        shrunk(**options)


def test_sizes_as_text():
    texts = ["50kB", " 50 KB", "1.5MB", "64KiB", "2g", "700", "700B"]
    assert [*map(as_bytes, texts)] == [50_000, 50_000, 1_500_000, 65_536, 2 * 10**9, 700, 700]
    sizes = [999, 999_499, 999_500, 12_345_678_901]
    assert [*map(in_bytes, sizes)] == ["999 B", "999 kB", "1 MB", "12.3 GB"]
