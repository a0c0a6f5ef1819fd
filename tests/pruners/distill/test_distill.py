import itertools
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.compose import make_column_transformer
from sklearn.datasets import make_classification
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier, VotingClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import threadpool_limits

from ensprune import PrunedEnsembleClassifier, Votes, get_pruner
from ensprune.datasets import load_dataset
from ensprune.pools import make_pool
from ensprune.pruners.distill import method as distill
from ensprune.pruners.distill.method import Distill
from tests.helpers import random_votes
from tests.reference import distill as reference

X, y = make_classification(240, 6, n_informative=4, n_classes=3, random_state=0)
TEXTS = [" ".join(f"c{i}{'p' if value > 0 else 'n'}" for i, value in enumerate(row)) for row in X]


def forest(size=12, **settings):
    return RandomForestClassifier(size, random_state=0, **settings)


def fit(pool, X, y, **settings):
    return PrunedEnsembleClassifier(pool, pruner=Distill(**settings), random_state=0).fit(X, y)


@pytest.fixture(scope="module")
def car():
    """A mixed pool of 40, with its votes on its 400 training rows and on the other rows."""
    data, rows = load_dataset("car"), np.random.default_rng(0).permutation(1728)
    train, test = ((data.X.iloc[part], data.y.iloc[part]) for part in (rows[:400], rows[400:]))
    pool = make_pool("mixed", 40, 0).fit(*train)
    return Votes.from_pool(pool, *train, training_rows=True), Votes.from_pool(pool, *test)


def test_each_mode_names_itself_and_an_unfitted_pool_trains_on_every_row():
    model = fit(forest(), X, y, size=5)
    assert model.result_.details["mode"] == "unfitted" and model.selected_on_ == "training rows"
    assert model.result_.details["made_up_rows"] == distill.N_SYNTHETIC_ROWS
    assert len(model.pool_.estimators_samples_[0]) == len(X)

    frozen = forest().fit(X[:120], y[:120])
    details = fit(FrozenEstimator(frozen), X[120:], y[120:], size=5).result_.details
    assert details == {"mode": "frozen", "made_up_rows": 0, "labelled_rows": 120}
    bare = get_pruner("distill", size=5).prune(random_votes(0, 30, 9))
    assert bare.details["mode"] == "predictions"


def test_in_every_mode_it_beats_chance_and_with_held_out_rows_an_uneven_pool(car):
    training, unseen = car
    selection, test = unseen.take(rows=slice(300)), unseen.take(rows=slice(300, None))
    masks = np.random.default_rng(0).permuted(np.tile(np.arange(40) < 9, (200, 1)), axis=1)
    for votes in (training, selection, selection.bare()):
        members = Distill(size=9, random_state=0).prune(votes).members
        assert test.accuracy(members) > test.score_masks(masks).mean() + 0.01
        assert votes is training or test.accuracy(members) > test.accuracy()


@pytest.mark.parametrize("tolerance", [None, 0.01])
def test_the_answer_is_the_same_on_any_number_of_threads(car, tolerance):
    pruner = Distill(size=None if tolerance else 9, tolerance=tolerance or 0, random_state=3)
    for votes in (car[0], car[1].take(rows=slice(200))):
        results = []
        for n_threads in (1, 2):
            with threadpool_limits(n_threads):
                results.append(pruner.prune(votes))
        assert results[0].members.tolist() == results[1].members.tolist()
        assert results[0].details == results[1].details


def with_gaps_and_categories():
    table = pd.DataFrame(X).add_prefix("x").mask(np.random.default_rng(0).random(X.shape) < 0.1)
    return table.assign(kind=pd.Categorical(np.where(X[:, 0] > 0, "up", None)), flag=X[:, 1] > 0)


def years(table):
    return table.assign(day=table["day"].dt.year)


INPUTS = {
    "frame": lambda: (make_pool("mixed", 10), with_gaps_and_categories()),
    "lists": lambda: (make_pool("elm", 10), with_gaps_and_categories().to_numpy().tolist()),
    "gaps": lambda: (forest(), np.where(X > 2, np.nan, X)),
    "constant": lambda: (forest(), np.ones((len(X), 2))),
    "sparse": lambda: (forest(), sparse.coo_matrix(np.maximum(X, 0))),
    "wide sparse": lambda: (forest(), sparse.random_array((len(X), 50_000), density=2e-4)),
    "no bootstrap": lambda: (ExtraTreesClassifier(8), X),
    "text": lambda: (make_pipeline(CountVectorizer(), forest()), TEXTS),
    "text column": lambda: (
        make_pipeline(make_column_transformer((CountVectorizer(), "text")), forest()),
        pd.DataFrame({"text": TEXTS}),
    ),
    "dates": lambda: (
        make_pipeline(FunctionTransformer(years), forest()),
        pd.DataFrame({"x": X[:, 0], "day": pd.date_range("2000", periods=len(X), freq="MS")}),
    ),
}


@pytest.mark.parametrize("kind", INPUTS)
def test_rows_are_synthesised_for_any_input_that_is_or_becomes_a_table(kind, monkeypatch):
    monkeypatch.setattr(distill, "N_SYNTHETIC_ROWS", 300)
    monkeypatch.setattr(distill, "MAX_TEACHER_ROWS", 150)
    result = fit(*INPUTS[kind](), y, size=3).result_
    assert result.size == 3 and result.details["made_up_rows"] == 300
    assert "note" not in result.details


def test_it_says_so_when_members_read_raw_text():
    pool = [make_pipeline(CountVectorizer(), DecisionTreeClassifier(max_depth=d)) for d in (1, 6)]
    result = fit(pool, TEXTS, y, size=1).result_
    assert result.details["made_up_rows"] == 0 and "not a table" in result.details["note"]
    assert result.members.tolist() == [1]


@pytest.mark.parametrize("size", [None, 1])
@pytest.mark.parametrize(("n_rows", "n_members"), [(1, 1), (1, 4), (2, 2), (4, 3)])
def test_tiny_pools_on_their_training_rows(n_rows, n_members, size):
    result = fit(forest(n_members), X[:n_rows], y[:n_rows], size=size).result_
    assert result.size == 1 if size else 1 <= result.size <= n_members
    assert "note" not in result.details


def test_a_soft_voting_model_is_chosen_for_by_its_probabilities_and_weights():
    trees = [
        (f"t{seed}", DecisionTreeClassifier(max_depth=2, max_features=2, random_state=seed))
        for seed in range(9)
    ]
    weights = np.array([1, 4, 1, 2, 9, 1, 3, 1, 5.0])
    model = VotingClassifier(trees, voting="soft", weights=weights).fit(X[:120], y[:120])
    kept = fit(FrozenEstimator(model), X[120:], y[120:], size=3).members_
    outputs = np.array([tree.predict_proba(X[120:]) for tree in model.estimators_])

    def distance(members):
        return reference.distance(outputs, np.eye(3)[y[120:]], members, weights)

    assert distance(kept) == pytest.approx(min(map(distance, itertools.combinations(range(9), 3))))


def test_a_member_without_weight_is_never_kept_alone():
    trees = [(f"t{depth}", DecisionTreeClassifier(max_depth=depth)) for depth in (6, 1, 2)]
    model = VotingClassifier(trees, voting="soft", weights=[0, 1, 1]).fit(X[:120], y[:120])
    for settings in ({"size": 1}, {"tolerance": 1}):
        assert fit(FrozenEstimator(model), X[120:], y[120:], **settings).members_.tolist() != [0]


def test_selection_rows_may_hold_a_class_that_the_pool_never_saw():
    known = y > 0
    model = forest(max_depth=2).fit(X[known], y[known])
    with_unseen, without = (
        Distill(size=3).prune(Votes.from_pool(model, X[rows], y[rows]))
        for rows in (slice(None), known)
    )
    assert with_unseen.selection_accuracy <= known.mean()
    assert Votes.from_pool(model, X[known], y[known]).accuracy(with_unseen.members) > (
        without.selection_accuracy - 0.1
    )


def test_a_wider_tolerance_keeps_fewer_and_each_is_met():
    votes = random_votes(0, 2000, 60, 3)
    selection, test = votes.take(rows=slice(1000)), votes.take(rows=slice(1000, None))
    sizes = []
    for tolerance in (0, 0.02, 0.1, 1):
        result = Distill(tolerance=tolerance, random_state=0).prune(selection)
        assert result.selection_accuracy >= selection.accuracy() - tolerance
        assert result.details["estimated_loss"] <= tolerance + 1e-9
        assert test.accuracy(result.members) >= test.accuracy() - tolerance - 0.02
        sizes.append(result.size)
    assert sizes[0] > sizes[1] > sizes[2] > sizes[3] == 1


def test_a_member_that_is_perfect_by_luck_is_not_trusted_alone():
    rng = np.random.default_rng(0)
    truth = rng.integers(2, size=20)
    votes = Votes(truth[:, None] ^ (rng.random((20, 400)) < 0.22), truth)
    assert votes.member_accuracies.max() == votes.accuracy() == 1
    assert Distill(tolerance=0.01, random_state=0).prune(votes).size >= 3


def test_a_long_table_is_sampled_and_read_in_many_small_steps():
    rng = np.random.default_rng(0)
    votes = Votes(rng.integers(4, size=(100_000, 200), dtype=np.uint8), rng.integers(4, size=10**5))
    Distill(size=1).prune(votes.take(rows=[0]))  # compiling is not the method's memory
    tracemalloc.start()
    steps = list(Distill(size=5, random_state=0).steps(votes))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100e6  # one-hot votes alone would take 320 MB
    assert steps[-1].best.details["labelled_rows"] == distill.MAX_LABELLED_ROWS
    assert [step.index for step in steps] == list(range(len(steps))) and len(steps) > 5
    assert {step.best.size for step in steps} == {5}


@pytest.mark.parametrize(
    ("settings", "message"),
    [({"size": 0}, "size"), ({"size": 6}, "only 5"), ({"tolerance": 2}, "tolerance")],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(ValueError, match=message):
        Distill(**settings).prune(random_votes(0, 10, 5))


def test_too_many_members_are_refused():
    with pytest.raises(ValueError, match="at most 5,000 members"):
        Distill().prune(random_votes(0, 3, 5001))
