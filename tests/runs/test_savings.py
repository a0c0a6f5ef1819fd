"""Early exit and prices in the report of a pruning."""

import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn.datasets import load_wine

from ensprune import ExitPolicy, early_exit, get_pruner, prune
from ensprune.cli import main
from ensprune.scoring.panels import OpenAnswers
from tests.helpers import random_votes

COSTS = np.array([4, 1, 2, 8, 1, 3.0])
VOTES = random_votes(1, 300, 6, 4, gaps=0.1, costs=COSTS)


@pytest.fixture(scope="module")
def run():
    return prune(VOTES, early_exit=0.05, folds=2)


def test_each_fold_is_replayed_by_a_policy_that_never_saw_it(run):
    asked, right = [], []
    for part in run.report.folds.parts:
        assert not set(part.choosing[1]) & set(part.judging[1])
        result = get_pruner("weighted_vote").prune(part.selection)
        labels, n_asked = early_exit(part.selection, result, 0.05).apply(part.test)
        asked, right = [*asked, *n_asked], [*right, *(labels == part.test.truth)]
    found = run.report.to_dict()
    assert found["method"] == "weighted_vote"
    assert found["early_exit"]["mean_asked"] == pytest.approx(np.mean(asked))
    assert found["early_exit"]["test_score"] == pytest.approx(np.mean(right))


def test_each_price_buys_at_least_its_best_member(run):
    offers = run.report.prices.offers
    assert (offers[0].price, offers[-1].member_names) == (1, run.result.member_names)
    for offer in offers:
        alone = np.where(offer.price >= COSTS, VOTES.member_accuracies, 0)
        assert offer.best_member == VOTES.member_names[alone.argmax()]
        assert offer.selection_score >= alone.max()
        assert VOTES.take(members=offer.member_names).costs.sum() <= offer.price


def test_a_trained_pool_settles_its_policy_on_rows_that_it_did_not_see():
    X, y = load_wine(return_X_y=True)
    run = prune((X, y), pool_size=9, early_exit=0)
    assert not run.report.trial.selects_on_training_rows
    assert run.policy.predict(X).tolist() == run.model.predict(X).tolist()


def test_open_answers_are_judged_by_accuracy_alone():
    said = np.where(VOTES.correct, "a", "z")  # the truth always sorts first, and is no class
    found = prune(OpenAnswers(said, ["a"] * 300), folds=2).report.to_dict()
    assert (found["metric"], found["after"]["recall"]) == ("accuracy", {})


def test_the_command_saves_the_policy(run, tmp_path):
    table = pd.DataFrame(VOTES.labels(VOTES.codes), columns=VOTES.member_names)
    table.assign(truth=VOTES.truth).to_csv(tmp_path / "panel.csv", index=False)
    flags = ["--predictions", "--early-exit", "0.05", "--json", "--save-policy"]
    done = CliRunner().invoke(
        main, ["prune", f"{tmp_path}/panel.csv", *flags, f"{tmp_path}/p.json"]
    )
    assert json.loads(done.stdout)["member_names"] == list(run.result.member_names)
    assert sorted(ExitPolicy.load(tmp_path / "p.json").weights) == sorted(run.result.weights)
