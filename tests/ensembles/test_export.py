import io
import pickle
import subprocess
import sys

import numpy as np
import pytest
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier, VotingClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.metrics import log_loss
from sklearn.naive_bayes import GaussianNB
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.tree._tree import Tree

from ensprune import PrunedEnsembleClassifier
from ensprune.datasets import load_dataset
from ensprune.ensembles.adapters import members_of
from ensprune.ensembles.committee import Committee
from ensprune.pools import make_pool
from tests.estimator.models import RECIPES, X_NEW, X_TRAIN, Y_TRAIN, Fixed, fitted, forest, prune

KEPT = [0, 1, 2, 3]  # an even number, so that there are ties
WEIGHTS = [None, [3, 1, 1, 1], [0.1, 0.2, 0.3, 0.6], [2, 1, 2, -1]]

LOAD_WITHOUT_THE_PACKAGE = """
import pickle, sys

class Uninstalled:
    def find_spec(name, path, target=None):
        if name in ("ensprune", "numba", "pandas", "pyarrow", "tests"):
            raise ModuleNotFoundError(name)

sys.meta_path.insert(0, Uninstalled)
for model, X, expected in pickle.load(sys.stdin.buffer):
    print(model.predict(X).tolist() == expected)
"""


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("voting", ["hard", "soft"])
@pytest.mark.parametrize("name", RECIPES)
def test_the_export_predicts_identically(name, voting):
    model = fitted(name)
    before = model.predict(X_NEW)
    for weights in WEIGHTS if voting == "hard" else WEIGHTS[::2]:
        pruned = prune(model, KEPT, weights, voting=voting)
        exported = pruned.to_sklearn()
        assert exported.predict(X_NEW).tolist() == pruned.predict(X_NEW).tolist()
        assert exported.classes_.tolist() == pruned.classes_.tolist()
        if voting == "soft" or hasattr(exported, "predict_proba"):
            assert np.allclose(exported.predict_proba(X_NEW), pruned.predict_proba(X_NEW))
    assert np.array_equal(model.predict(X_NEW), before)


@pytest.mark.parametrize("weights", WEIGHTS)
@pytest.mark.parametrize(
    ("name", "kind"), [("forest", RandomForestClassifier), ("extra trees", ExtraTreesClassifier)]
)
def test_a_forest_stays_a_forest(name, kind, weights):
    before = fitted(name).predict_proba(X_NEW)
    exported = prune(fitted(name), KEPT, weights, voting="hard").to_sklearn()
    assert type(exported) is kind
    assert exported.n_estimators == len(exported.estimators_) == len(KEPT)
    assert not hasattr(exported, "oob_decision_function_")
    probabilities = exported.predict_proba(X_NEW)
    assert probabilities.min() >= 0
    assert np.allclose(probabilities.sum(axis=1), 1)
    assert np.array_equal(fitted(name).predict_proba(X_NEW), before)


@pytest.mark.parametrize("name", ["forest", "half the columns"])
def test_no_probability_passes_one_whatever_the_weights(name):
    rng = np.random.default_rng(0)
    members = members_of(fitted(name)).take(np.zeros(11, int))  # so that they agree on every row
    for weights in [*rng.integers(1, 9, (8, 11)), *rng.random((12, 11))]:
        committee = Committee.of(members, None, weights)
        for shares in (committee.outputs(X_NEW), committee.to_sklearn().predict_proba(X_NEW)):
            assert 1 - 1e-9 < shares.max() <= 1


def test_a_hard_vote_gives_probabilities_that_beat_guessing():
    data = load_dataset("german")
    model = PrunedEnsembleClassifier(make_pool("elm", 9, 0), pruner=Fixed(), random_state=0)
    shares = model.fit(data.X[:700], data.y[:700]).predict_proba(data.X[700:])
    assert log_loss(data.y[700:], shares) < np.log(2)
    assert shares.max() == pytest.approx(0.95)


def test_a_forest_leaves_its_training_rows_weights_behind():
    weights = np.linspace(1, 2, len(Y_TRAIN))
    exported = prune(forest(3).fit(X_TRAIN, Y_TRAIN, weights), [0]).to_sklearn()
    assert weights.tobytes() not in pickle.dumps(exported)


def test_an_elm_pool_becomes_a_vote_of_networks():
    vote = prune(fitted("elm pool"), KEPT).to_sklearn()[-1]
    assert type(vote) is VotingClassifier
    assert [type(member) for member in vote.estimators_] == [MLPClassifier] * len(KEPT)


@pytest.mark.parametrize("name", ["forest", "half the columns", "trees pool"])
def test_the_dropped_members_are_not_in_the_file(name):
    saved = []

    class Witness(pickle.Pickler):
        def reducer_override(self, part):
            if isinstance(part, Tree):
                saved.append(part.threshold.tolist())
            return NotImplemented

    Witness(io.BytesIO()).dump(prune(fitted(name), [1, 4]).to_sklearn())
    members = members_of(fitted(name)).items
    assert saved == [members[index].estimator.tree_.threshold.tolist() for index in (1, 4)]


@pytest.mark.parametrize("name", ["forest", "half the columns", "hard voting"])
def test_columns_in_another_order_are_not_silently_misread(name):
    with pytest.raises(ValueError, match="same order"):
        prune(fitted(name), KEPT).to_sklearn().predict(X_NEW[X_NEW.columns[::-1]])


def test_loads_where_only_scikit_learn_is_installed():
    cases = []
    for name in RECIPES.keys() - {"search"}:  # which picks its columns by name, from a frame
        for voting in ("hard", "soft"):
            pruned = prune(fitted(name), KEPT, voting=voting)
            cases.append((pruned.to_sklearn(), X_NEW.to_numpy(), pruned.predict(X_NEW).tolist()))
    data = load_dataset("credit-approval")  # categories and gaps
    pruned = PrunedEnsembleClassifier(make_pool("mixed", 5, 0), pruner=Fixed()).fit(data.X, data.y)
    cases.append((pruned.to_sklearn(), data.X.to_numpy(), pruned.predict(data.X).tolist()))

    command = [sys.executable, "-c", LOAD_WITHOUT_THE_PACKAGE]
    run = subprocess.run(command, input=pickle.dumps(cases), capture_output=True)
    assert run.stdout.split() == [b"True"] * len(cases), run.stderr.decode()[-2000:]


class HomeMade(GaussianNB):
    pass


def test_a_foreign_member_is_refused_by_name_only_if_it_is_kept():
    members = [FrozenEstimator(kind().fit(X_TRAIN, Y_TRAIN)) for kind in (GaussianNB, HomeMade)]
    assert len(prune(members, [0]).to_sklearn().estimators_) == 1
    with pytest.raises(ValueError, match="HomeMade, which is not part of scikit-learn"):
        prune(members).to_sklearn()


def test_a_foreign_function_in_the_preprocessing_is_refused_by_name():
    model = make_pipeline(FunctionTransformer(lambda X: X * 2), forest(3)).fit(X_TRAIN, Y_TRAIN)
    pruned = prune(model, [0, 1], [2, 1])
    assert len(pruned.predict(X_NEW)) == len(X_NEW)
    with pytest.raises(ValueError, match="<lambda>"):
        pruned.to_sklearn()


@pytest.mark.parametrize(("voting", "weights"), [("soft", [2, -1]), ("hard", [1, -1])])
def test_negative_weights_that_a_vote_cannot_express_are_refused(voting, weights):
    with pytest.raises(ValueError, match="negative weights"):
        prune(fitted("soft voting"), [0, 1], weights, voting=voting).to_sklearn()


def test_probabilities_of_different_classes_are_refused_by_member():
    some, every = GaussianNB().fit(X_TRAIN[2:], Y_TRAIN[2:]), GaussianNB().fit(X_TRAIN, Y_TRAIN)
    members = [("some", FrozenEstimator(some)), ("every", FrozenEstimator(every))]
    hard = prune(members)
    assert np.array_equal(hard.to_sklearn().predict(X_NEW), hard.predict(X_NEW))
    with pytest.raises(ValueError, match="'some' was fitted without some of the classes"):
        prune(members, voting="soft").to_sklearn()
