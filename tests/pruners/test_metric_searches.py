"""The methods under a named metric, on probabilities, on numbers and on weighted rows."""

from itertools import combinations

import numpy as np
import pytest
from sklearn.datasets import load_wine
from sklearn.ensemble import RandomForestClassifier

from ensprune import Predictions, Pruner, Votes, get_pruner
from ensprune.ensembles.committee import Committee
from ensprune.optimizers import OPTIMIZERS
from ensprune.pruners import check_pruner, recommended_pruner
from ensprune.pruners.base import MetricPruner, with_metric
from ensprune.pruners.registry import BUILT_IN, pruner_class
from ensprune.scoring.metrics import METRICS
from ensprune.scoring.objective import Objective
from tests.helpers import random_numbers, random_probabilities, random_votes
from tests.pruners.test_contract import quick
from tests.reference import metrics as reference

SEARCHES = [name for name in BUILT_IN if issubclass(pruner_class(name), MetricPruner)]
ON_VOTES = [name for name in BUILT_IN if name not in SEARCHES]
NEED_VOTES = ["sbafdep", "adp", "divp", "weighted_vote", "distill"]


def table_for(metric, n_members=7):
    make = random_numbers if metric in reference.ON_NUMBERS else random_probabilities
    return make(0, 60, n_members)


def same(one, other):
    return (one.members.tolist(), one.weights.tolist()) == (
        other.members.tolist(),
        other.weights.tolist(),
    )


@pytest.mark.parametrize("metric", ["f1", "roc_auc", "log_loss", "rmse"])
@pytest.mark.parametrize("name", SEARCHES)
def test_a_search_reports_the_score_of_its_blend(name, metric):
    p = table_for(metric)
    if metric == "rmse" and name in NEED_VOTES:
        with pytest.raises(ValueError, match=f"{quick(name).title}.*predict numbers"):
            quick(name).prune(p)
        return
    result = quick(name, metric=metric).prune(p)
    blend = p.blend(result.member_names, result.weights)
    assert result.metric == metric
    assert result.selection_score == pytest.approx(reference.score(metric, p.truth, blend))
    accuracy = np.nan if metric == "rmse" else reference.score("accuracy", p.truth, blend)
    assert result.selection_accuracy == pytest.approx(accuracy, nan_ok=True)


@pytest.mark.parametrize("name", SEARCHES)
def test_blending_finds_what_counting_does(name):
    """Equal weights take the general path to the papers' objective."""
    votes = random_votes(3, 80, 9, 3)
    weighted = Votes(votes.codes, votes.truth, sample_weight=np.ones(80))
    expected, found = quick(name).prune(votes), quick(name).prune(weighted)
    assert found.selection_accuracy == pytest.approx(votes.accuracy(found.members, found.weights))
    if name != "gsosen":  # its glow depends on the scale of fitness, not only on its order
        assert same(found, expected) and found.n_evaluations == expected.n_evaluations


@pytest.mark.parametrize("sizes", ["all", "odd"])
@pytest.mark.parametrize("metric", METRICS)
def test_the_exact_search_finds_the_best_of_each_size(metric, sizes, monkeypatch):
    monkeypatch.setattr("ensprune.pruners.exact.TAILS_AT_ONCE", 4)
    p, best = table_for(metric, 5), max if METRICS[metric].greater_is_better else min
    expected = [
        best(p.score(subset, metric=metric) for subset in combinations(range(5), size))
        for size in range(1, 6, 1 + (sizes == "odd"))
    ]
    result = get_pruner("exact", metric=metric, sizes=sizes).prune(p)
    assert [point.score for point in result.details["frontier"]] == pytest.approx(expected)
    assert result.selection_score == pytest.approx(best(expected))


def test_the_exact_search_names_its_limit_for_blends():
    with pytest.raises(ValueError, match="limit of 27 members, and there are 30"):
        get_pruner("exact", metric="roc_auc").prune(table_for("roc_auc", 30))


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_every_optimiser_lowers_a_loss(optimizer):
    p = table_for("log_loss", 5)
    result = quick("sbafdep", metric="log_loss", optimizer=optimizer).prune(p)
    assert same(result, get_pruner("exact", metric="log_loss").prune(p))


@pytest.mark.parametrize("metric", ["log_loss", "roc_auc", "brier", "mae", "r2"])
def test_caruana_picks_as_the_obvious_loop_does(metric):
    p, sign = table_for(metric), 1 if METRICS[metric].greater_is_better else -1

    def merit(picks):
        return round(sign * p.score(picks, metric=metric), 10)

    picks, best_first = [], sorted(range(7), key=lambda member: -merit([member]))
    for _ in range(12):
        options = [m for m in best_first if len({*picks, m}) <= 3]
        picks.append(max(options, key=lambda member: merit([*picks, member])))
    result = get_pruner("caruana", metric=metric, rounds=12, max_size=3).prune(p)
    assert result.details["order"].tolist() == max((picks[: n + 1] for n in range(12)), key=merit)


def test_bags_spread_the_weight_follow_the_seed_and_keep_to_max_size():
    p = table_for("log_loss", 20)

    def bagged(**params):
        return get_pruner("caruana", metric="log_loss", rounds=10, **params).prune(p)

    result = bagged(n_bags=8, random_state=0)
    assert result.size > bagged().size and result.weights.sum() == pytest.approx(1)
    assert same(result, bagged(n_bags=8, random_state=0))
    assert not same(result, bagged(n_bags=8, random_state=1))
    assert bagged(n_bags=8, max_size=3).size == 3


@pytest.mark.parametrize("name", ["exact", "caruana", "adp"])
def test_the_score_found_on_a_forest_is_the_saved_models(name):
    X, y = load_wine(return_X_y=True)
    forest = RandomForestClassifier(9, max_depth=1, random_state=0).fit(X[::2], y[::2])
    votes = Votes.from_pool(forest, X[1::2], y[1::2])
    result = get_pruner(name, metric="accuracy").prune(votes)
    saved = Committee.of(votes.source.members, result.members, result.weights).to_sklearn()
    assert result.selection_score == result.selection_accuracy == saved.score(X[1::2], y[1::2])


@pytest.mark.parametrize("name", ON_VOTES)
def test_a_method_on_votes_reads_implied_labels_and_refuses_numbers(name):
    p = random_probabilities(0, 60, 7, 3)
    result = quick(name).prune(p)
    assert same(result, quick(name).prune(p.votes))
    rescored = result.rescored(Objective.of(p, "brier"))
    assert rescored.selection_score == p.score(result.members, result.weights, "brier")
    if name not in ("bagging", "random"):
        with pytest.raises(ValueError, match="predict numbers") as refusal:
            quick(name).prune(table_for("rmse"))
        assert quick(name).label in str(refusal.value)
    else:
        assert quick(name).prune(table_for("rmse")).metric == "rmse"


@pytest.mark.parametrize("name", sorted(set(BUILT_IN) - {"gsosen", "distill"}))
def test_whole_weights_choose_as_repeated_rows_do(name):
    votes, times = random_votes(1, 40, 7, 3), np.arange(40) % 4 * (np.arange(40) % 3)
    result = quick(name).prune(Votes(votes.codes, votes.truth, sample_weight=times))
    expected = quick(name).prune(votes.take(np.arange(40).repeat(times)))
    assert same(result, expected)
    assert result.selection_accuracy == pytest.approx(expected.selection_accuracy)


@pytest.mark.parametrize("name", ["caruana", "exact", "sdacc", "complementariness", "distill"])
def test_fractional_weights_decide_who_is_best(name):
    # Four members are right on the many light rows, and three on the few heavy ones.
    heavy = np.arange(40) < 10
    y = np.arange(40) % 2
    right = np.column_stack([~heavy] * 4 + [heavy] * 3)
    weights = np.where(heavy, 9.7, 0.13)
    votes = Votes(np.where(right, y[:, None], 1 - y[:, None]), y, sample_weight=weights)
    assert quick(name).prune(votes).selection_accuracy > 0.9


def test_a_users_pruner_takes_probabilities_and_keeps_its_own_metric_parameter():
    class Nearest(Pruner):
        def __init__(self, metric="cosine"):
            self.metric = metric

        def select(self, votes, rng):
            return [votes.correct.sum(axis=0).argmax()]

    p = table_for("log_loss")
    pruner, metric = with_metric(Nearest(), "log_loss")
    assert (pruner.metric, metric) == ("cosine", "log_loss")
    assert same(pruner.prune(p), pruner.prune(p.votes))


def test_a_metric_fills_a_none_and_a_conflict_is_an_error():
    pruner = get_pruner("caruana")
    assert with_metric(pruner, "f1")[0].metric == "f1" and pruner.metric is None
    assert with_metric(get_pruner("caruana", metric="f1"), None)[1] == "f1"
    with pytest.raises(ValueError, match="'f1', which conflicts with the metric 'mcc'"):
        with_metric(get_pruner("caruana", metric="f1"), "mcc")


def test_a_function_is_optimised_in_its_direction():
    def absolute(y_true, y_pred):
        return np.abs(y_true - y_pred).mean()

    absolute.greater_is_better, p = False, table_for("mae")
    result = get_pruner("caruana", metric=absolute, rounds=9).prune(p)
    assert result.metric == "absolute"
    assert same(result, get_pruner("caruana", metric="mae", rounds=9).prune(p))


def test_an_undefined_metric_is_refused():
    one_class = Predictions.from_probabilities([[0.2, 0.4], [0.3, 0.9]], [1, 1])
    with pytest.raises(ValueError, match="roc_auc is undefined on these 2 rows"):
        get_pruner("caruana", metric="roc_auc").prune(one_class)


@pytest.mark.parametrize(("name", "metric"), [("caruana", "roc_auc"), ("adp", "log_loss")])
def test_the_contract_holds_under_a_metric(name, metric):
    check_pruner(quick(name, metric=metric))


@pytest.mark.parametrize("mode", ["unfitted", "frozen", "predictions"])
@pytest.mark.parametrize("metric", ["f1", "log_loss", "rmse"])
def test_the_recommended_method_runs_on_its_metric(mode, metric):
    p = table_for(metric)
    sized = get_pruner(recommended_pruner(mode, metric=metric), size=3)
    free = get_pruner(recommended_pruner(mode, metric=metric, sized=False))
    assert with_metric(sized, metric)[0].prune(p).size == 3
    result, objective = with_metric(free, metric)[0].prune(p), Objective.of(p, metric)
    score = result.rescored(objective).selection_score
    assert objective.metric.shortfall(score, objective.member_scores().mean()) < 0
