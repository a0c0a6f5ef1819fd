import subprocess
import sys

import numpy as np
import pytest
from click.testing import CliRunner
from sklearn.base import clone

from ensprune import (
    PrunedEnsembleClassifier,
    Pruner,
    PruneResult,
    Votes,
    diversity,
    get_pruner,
    list_pruners,
    pruners,
)
from ensprune.cli import main
from ensprune.pruners import registry
from tests.helpers import random_votes


def choosing(members):
    return type("Fixed", (Pruner,), {"select": lambda self, votes, rng: members})()


def test_every_method_is_an_attribute_and_is_listed_by_the_command():
    listed = CliRunner().invoke(main, ["pruners"]).output.split()
    for name in list_pruners():
        pruner = clone(get_pruner(name, random_state=3))
        assert getattr(pruners, type(pruner).__name__) is type(pruner)
        assert pruner.get_params()["random_state"] == 3
        assert name in listed


def test_a_slip_in_a_name_gets_the_fix():
    with pytest.raises(ValueError, match="Did you mean 'adp'"):
        get_pruner("ADP")
    with pytest.raises(ValueError, match=r"adp has no parameter 'size'.*max_width"):
        get_pruner("adp", size=5)


def test_the_baselines():
    votes = Votes([[0, 1, 1, 0, 1], [0, 0, 1, 1, 1]], [1, 1])
    assert get_pruner("bagging").prune(votes).members.tolist() == [0, 1, 2, 3, 4]
    assert get_pruner("most_accurate", size=3).prune(votes).members.tolist() == [1, 2, 4]
    drawn = {get_pruner("random", random_state=s).prune(votes).members.item() for s in range(40)}
    assert drawn == {0, 1, 2, 3, 4}


def test_a_result_is_sorted_with_its_weights():
    result = PruneResult.of(random_votes(0, 20, 5), [4, 0], [2, 1], note="kept")
    assert (result.members.tolist(), result.weights.tolist()) == ([0, 4], [1, 2])
    assert result.details == {"note": "kept"}


@pytest.mark.parametrize(
    ("members", "message"),
    [([1, 1], "chosen twice"), ([], "No member"), ([9], "no member 9"), (None, "not None")],
)
def test_a_faulty_pruner_is_told_what_is_wrong(members, message):
    with pytest.raises(ValueError, match=message):
        choosing(members).prune(random_votes(0, 20, 5))


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("json", "MODULE:CLASS"),
        ("json:JSONDecoder", "no subclass of ensprune.Pruner"),
        ("absent.py:X", "Cannot import absent.py"),
        ("broken_pruner:X", "ZeroDivisionError"),
    ],
)
def test_a_pruner_that_cannot_be_loaded_is_one_message(path, message, tmp_path, monkeypatch):
    (tmp_path / "broken_pruner.py").write_text("1 / 0")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    outcome = CliRunner().invoke(main, ["app", "--pruner", path])
    assert (outcome.exit_code, outcome.stdout) == (2, "")
    assert message in outcome.stderr


def test_a_users_pruner_cannot_replace_a_built_in_one():
    with pytest.raises(ValueError, match="built-in"):
        registry.register_pruner(type("ADP", (Pruner,), {}))


def test_the_package_loads_neither_streamlit_nor_plotly():
    code = (
        "import sys; from ensprune import *; from ensprune.pruners import *; "
        "from ensprune.studies import load_results; "
        "print({'streamlit', 'plotly'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


class Plain(Pruner):
    def __init__(self, size):
        self.size = size

    def select(self, votes, rng):
        return rng.permutation(votes.n_members)[: self.size]


class PlainChild(Plain):
    def __init__(self, size, **others):
        super().__init__(size, **others)


@pytest.mark.parametrize("cls", [Plain, PlainChild])
def test_a_constructor_that_leaves_out_the_seed_still_takes_one(cls):
    votes = random_votes(0, 20, 50)
    assert cls(5).get_params() == {"size": 5, "random_state": None}
    expected = get_pruner("random", size=5, random_state=3).prune(votes).members.tolist()
    for pruner in (cls(5, random_state=3), cls(5).set_params(random_state=3)):
        assert clone(pruner).prune(votes).members.tolist() == expected


def test_a_parameter_that_has_no_default_is_asked_for():
    with pytest.raises(ValueError, match=r"plain is missing .*'size'"):
        registry.build_pruner(Plain, "plain", {})


@pytest.mark.parametrize("yielded", [[], [[0, 1]]])
def test_steps_must_be_steps(yielded):
    pruner = type("Mine", (Pruner,), {"steps": lambda self, votes: iter(yielded)})()
    with pytest.raises(ValueError, match=r"Mine\.steps must yield"):
        pruner.prune(random_votes(0, 20, 5))


@pytest.mark.parametrize(
    "read",
    [
        get_pruner("bagging").prune,
        diversity.good_bad,
        diversity.label_agreement,
        diversity.rank_members,
        lambda table: diversity.pairwise(table, "q"),
        lambda table: diversity.ensemble_diversity(table, "entropy"),
    ],
)
def test_a_bare_table_in_place_of_votes_gets_the_fix(read):
    with pytest.raises(ValueError, match=r"Pass Votes\(predictions, y\)"):
        read([[0, 1], [1, 1]])


@pytest.mark.parametrize("mode", registry.MODES)
@pytest.mark.parametrize("budget", [False, True])
@pytest.mark.parametrize("sized", [False, True])
def test_the_recommended_method_takes_its_limits_whether_or_not_the_default_is_named(
    mode, sized, budget
):
    def recommended(**given):
        return registry.recommended_pruner(mode, sized=sized, budget=budget, **given)

    assert recommended() == recommended(metric="accuracy")
    assert recommended(regression=True) == recommended(metric="rmse")
    for metric in ("accuracy", "f1", "log_loss", "rmse", "neg_median_absolute_error"):
        takes = registry.get_pruner(recommended(metric=metric)).get_params()
        assert ("size" in takes or not sized) and ("max_cost" in takes or not budget)


@pytest.mark.parametrize("seed", [int, np.random.default_rng, np.random.RandomState])
def test_a_pruner_takes_any_kind_of_seed(seed):
    def kept(number):
        pruner = get_pruner("random", size=5, random_state=seed(number))
        return pruner.prune(random_votes(0, 10, 30)).members.tolist()

    assert kept(1) == kept(1) != kept(2)


def test_bare_predictions_are_pruned_without_importing_scikit_learn():
    code = (
        "import sys; from ensprune import Votes, get_pruner; "
        "get_pruner('caruana').prune(Votes([[0, 1]], [1])); print('sklearn' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


def test_a_pruners_parameters_are_reached_as_an_estimators_are():
    pruner = Plain(size=get_pruner("adp", patience=1))
    assert repr(pruner) == "Plain(size=ADP(patience=1))"
    model = clone(PrunedEnsembleClassifier(pruner=pruner)).set_params(pruner__size__patience=2)
    assert (model.get_params()["pruner__size__patience"], pruner.size.patience) == (2, 1)
    with pytest.raises(ValueError, match=r"no parameter 'sise'. It takes random_state, size"):
        pruner.set_params(sise=3)
