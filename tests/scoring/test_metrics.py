import numpy as np
import pytest
from sklearn import metrics
from sklearn.datasets import load_wine
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.metrics import cohen_kappa_score, make_scorer, roc_auc_score

from ensprune import Predictions, get_pruner
from ensprune.scoring.metrics import METRICS, as_metric, load_metric
from ensprune.scoring.target import Target
from tests.helpers import random_numbers, random_probabilities
from tests.reference import metrics as reference

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")  # scikit-learn's, on absent classes


def awkward_weights(rng, n_rows):
    """None, fractions, or whole numbers with many zeros."""
    whole = rng.integers(3, size=n_rows) + np.eye(n_rows)[0]
    return [None, rng.uniform(0.1, 5, n_rows), whole][rng.integers(3)]


def test_every_metric_has_a_reference():
    assert set(METRICS) == {*reference.OF_CLASSES, *reference.ON_NUMBERS}


@pytest.mark.parametrize("name", reference.OF_CLASSES)
def test_a_metric_of_classes_equals_scikit_learns(name):
    rng = np.random.default_rng(0)
    for _ in range(40):
        n_rows, n_classes = rng.choice([1, 3, 8, 40]), rng.choice([2, 2, 3, 5])
        y = rng.choice(rng.integers(n_classes, size=4), n_rows)  # often with absent classes
        blend = rng.multinomial(4, np.full(n_classes, 1 / n_classes), n_rows) / 4  # ties and zeros
        weights, positive = awkward_weights(rng, n_rows), rng.integers(2)
        target = Target.of(y, classes=range(n_classes), pos_label=positive, sample_weight=weights)
        expected = reference.score(name, y, blend, weights, positive)
        assert METRICS[name].score(target, blend) == pytest.approx(expected, abs=1e-12, nan_ok=True)


@pytest.mark.parametrize("name", reference.ON_NUMBERS)
def test_a_metric_of_numbers_equals_scikit_learns(name):
    rng = np.random.default_rng(0)
    for _ in range(40):
        n_rows = rng.choice([1, 2, 30])
        y, blend = rng.integers(3, size=(2, n_rows)) * rng.integers(2, size=(2, 1)) * 1.5
        weights = awkward_weights(rng, n_rows)
        found = METRICS[name].score(Target.of(y, sample_weight=weights), blend)
        assert found == pytest.approx(reference.score(name, y, blend, weights), nan_ok=True)


@pytest.mark.parametrize(
    ("name", "score", "whole", "shortfall"),
    [("roc_auc", 0.89, 0.9, 1), ("r2", 0.6, 0.5, -10), ("rmse", 210, 200, 5), ("brier", 0, 0, 0)],
)
def test_a_shortfall_is_in_points_for_a_score_and_per_cent_for_a_loss(
    name, score, whole, shortfall
):
    assert METRICS[name].shortfall(score, whole) == pytest.approx(shortfall)


def test_a_metric_refuses_the_other_kind_of_prediction():
    with pytest.raises(ValueError, match=r"roc_auc scores classes.*rmse, mae, r2"):
        random_numbers(0, 9, 2).score(metric="roc_auc")
    with pytest.raises(ValueError, match="rmse scores numbers"):
        random_probabilities(0, 9, 2).score(metric="rmse")
    with pytest.raises(ValueError, match="Did you mean 'log_loss'"):
        as_metric("logloss")


@pytest.mark.parametrize("name", ["f1", "average_precision"])
@pytest.mark.parametrize("y", [["no", "yes"], [1, 2]])
def test_labels_other_than_0_and_1_need_a_positive_class(name, y):
    values = np.eye(2)[:, np.newaxis]
    with pytest.raises(ValueError, match="pos_label"):
        Predictions.from_probabilities(values, y).score(metric=name)
    assert Predictions.from_probabilities(values, y, pos_label=y[0]).score(metric=name) == 1


def own(function, **attributes):
    def metric(y_true, y_pred, **weights):
        return function(y_true, y_pred, **weights)

    vars(metric).update(attributes)
    return metric


def test_a_function_gets_what_it_needs_and_the_weights():
    weights = np.arange(30.0)
    p = random_probabilities(0, 30, 3, sample_weight=weights)
    auc = own(roc_auc_score, greater_is_better=True)
    assert p.score(metric=auc) == pytest.approx(p.score(metric="roc_auc"))
    kappa = own(cohen_kappa_score, greater_is_better=True, needs="labels")
    assert p.score(metric=kappa) == cohen_kappa_score(p.truth, p.predict(), sample_weight=weights)


def test_a_function_must_say_which_way_is_better():
    with pytest.raises(ValueError, match=r"roc_auc_score does not say.*greater_is_better"):
        as_metric(roc_auc_score)


@pytest.fixture(scope="module")
def forests():
    X, y = load_wine(return_X_y=True)
    X, settings = X[:, :3], {"n_estimators": 4, "max_depth": 1, "random_state": 0}
    kinds = {"three": y, "two": y % 2, "text": np.array(["no", "yes"])[y % 2]}
    fitted = {k: (RandomForestClassifier(**settings).fit(X, y), X, y) for k, y in kinds.items()}
    return fitted | {"numbers": (RandomForestRegressor(**settings).fit(X, y + 1.5), X, y + 1.5)}


def test_every_named_scorer_gives_scikit_learns_score_with_a_loss_made_positive(forests):
    for name in metrics.get_scorer_names():
        scorer, metric = metrics.get_scorer(name), as_metric(name)
        assert metric == as_metric(scorer) == as_metric(metric.name)
        assert metric.greater_is_better != name.startswith("neg_")
        if name.endswith("_samples"):  # for several labels a row
            continue
        many = name.startswith(("top_k", "roc_auc_ov")) or name.endswith("weighted")
        model, X, y = forests[
            "numbers" if metric.needs == "numbers" else "three" if many else "two"
        ]
        found = Predictions.from_pool(model, X, y).score(metric=name)
        sign = 1 if metric.greater_is_better else -1
        assert sign * found == pytest.approx(scorer(model, X, y)), name


def mean_answer(y_true, y_pred, power=1, sample_weight=None):
    return np.average(y_pred**power, weights=sample_weight)


@pytest.mark.parametrize(
    ("kind", "scorer"),
    [
        ("text", make_scorer(metrics.fbeta_score, beta=2, pos_label="no")),
        ("text", make_scorer(roc_auc_score, response_method="predict_proba", max_fpr=0.3)),
        (
            "two",
            make_scorer(
                metrics.average_precision_score, response_method="predict_proba", pos_label=0
            ),
        ),
        ("two", make_scorer(roc_auc_score)),
        ("three", make_scorer(mean_answer, power=2)),
        ("numbers", make_scorer(mean_answer)),
    ],
    ids=str,
)
def test_a_scorer_keeps_its_response_method_and_keywords(forests, kind, scorer):
    model, X, y = forests[kind]
    weights = np.arange(len(y)) % 3
    table = Predictions.from_pool(model, X, y, sample_weight=weights)
    assert table.score(metric=scorer) == pytest.approx(scorer(model, X, y, sample_weight=weights))
    result = get_pruner("most_accurate", metric=as_metric(scorer), size=1).prune(table)
    assert result.selection_score == max(table.score([i], metric=scorer) for i in range(4))


def test_a_scorer_takes_the_tables_positive_class_and_our_formula_if_it_is_the_same(forests):
    model, X, y = forests["text"]
    found = Predictions.from_pool(model, X, y, pos_label="no").score(metric="recall")
    assert found == metrics.recall_score(y, model.predict(X), pos_label="no")
    assert as_metric(make_scorer(cohen_kappa_score, weights="quadratic")) is METRICS["qwk"]
    assert as_metric(make_scorer(metrics.f1_score, average="macro")) is METRICS["f1_macro"]
    assert as_metric("neg_log_loss") is METRICS["log_loss"]


@pytest.mark.parametrize(
    ("y", "metric", "message"),
    [
        (["no", "yes"], "precision", "needs a positive class"),
        (["low", "mid", "high"], "qwk", "Number the classes"),
        ([0, 1], make_scorer(metrics.hinge_loss, response_method="decision_function"), "has none"),
        ([0, 1], "rand_score", "takes no sample_weight"),
        ([0, 1], "os:getcwd", "Unknown metric"),
    ],
)
def test_a_metric_that_cannot_judge_a_table_says_why(y, metric, message):
    table = Predictions.from_probabilities(np.eye(len(y))[:, None], y, sample_weight=[2] * len(y))
    with pytest.raises(ValueError, match=message):
        table.score(metric=metric)


def test_a_command_may_name_a_function_in_a_file(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    file = tmp_path / "own_metrics.py"
    file.write_text("def gap(y, p):\n    return abs(y - p).max()\ngap.greater_is_better = False")
    assert Predictions.from_values([[1], [5]], [1, 2]).score(metric=load_metric(f"{file}:gap")) == 3
    assert load_metric("neg_log_loss") == "log_loss"
    with pytest.raises(ValueError, match="no function or scorer called 'gaps'"):
        load_metric(f"{file}:gaps")
