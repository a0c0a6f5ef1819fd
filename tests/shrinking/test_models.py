"""What holds for every model on a frontier."""

import pickle
import subprocess
import sys

import numpy as np
import pytest
from sklearn.base import is_regressor
from sklearn.metrics import accuracy_score, root_mean_squared_error

from ensprune.shrinking.strategies import STRATEGIES
from tests.shrinking.forests import KINDS, case, frontier


def largest(kind):
    found = frontier(kind)
    return found.contenders(found.whole.n_bytes // 5)


@pytest.mark.parametrize("kind", KINDS)
def test_sizes_and_scores_are_those_of_the_models_themselves(kind):
    X, y = case(kind).unseen
    score = root_mean_squared_error if "numbers" in kind else accuracy_score
    found = frontier(kind)
    assert {point.strategy for point in found.points} == set(STRATEGIES)
    for point in (*found.points, found.whole):
        content = pickle.dumps(point.model)
        assert point.n_bytes == len(content)
        assert point.score == pytest.approx(score(y, pickle.loads(content).predict(X)))


@pytest.mark.parametrize("kind", KINDS)
def test_trimming_fills_each_budget_and_exceeds_none(kind):
    found = frontier(kind)
    sizes = [point.n_bytes for point in found.points if point.strategy == "trim"]
    for size, budget in zip(sizes[:-1], found.budgets[: len(sizes) - 1], strict=True):
        assert 0.88 * budget - 300 < size <= budget


@pytest.mark.parametrize("kind", KINDS)
def test_every_strategy_learns_what_the_forest_knows(kind):
    forest, _, _, test = case(kind)
    for name, point in largest(kind).items():
        assert point.model.score(*test) > forest.score(*test) - (0.2 if name == "members" else 0.08)


@pytest.mark.parametrize("kind", [kind for kind in KINDS if "numbers" not in kind])
def test_labels_are_kept_and_probabilities_are_sound(kind):
    forest, _, _, (X, y) = case(kind)
    for point in largest(kind).values():
        shares = point.model.predict_proba(X)
        np.testing.assert_array_equal(point.model.classes_, forest.classes_, strict=True)
        np.testing.assert_array_equal(
            point.model.predict(X), forest.classes_[shares.argmax(axis=1)]
        )
        np.testing.assert_allclose(shares.sum(axis=1), 1)
    trimmed = largest(kind)["trim"].model
    confidence = trimmed.predict_proba(X).max(axis=1)
    assert confidence.max() < 1
    assert confidence.mean() == pytest.approx(trimmed.score(X, y), abs=0.1)


@pytest.mark.parametrize("kind", ["three", "text", "numbers"])
def test_the_last_stage_of_a_small_model_is_its_prediction(kind):
    model, (X, _) = largest(kind)["trim"].model, case(kind).test
    booster, rows = (model[-1], model[:-1].transform(X)) if kind == "text" else (model, X)
    np.testing.assert_array_equal(list(booster.staged_predict(rows))[-1], model.predict(X))


def test_columns_are_still_checked_by_name():
    X, _ = case("three").test
    with pytest.raises(ValueError, match="feature names"):
        largest("three")["trim"].model.predict(X[X.columns[::-1]])


def test_the_models_load_without_this_package(tmp_path):
    models = [(p.model, case(kind).test[0]) for kind in KINDS for p in largest(kind).values()]
    (tmp_path / "models").write_bytes(pickle.dumps([(m, X, m.predict(X)) for m, X in models]))
    code = (
        "import pickle, sys; sys.modules['ensprune'] = sys.modules['numba'] = None\n"
        "for model, X, expected in pickle.load(open('models', 'rb')):\n"
        "    assert (model.predict(X) == expected).all()"
    )
    subprocess.run([sys.executable, "-W", "error", "-c", code], cwd=tmp_path, check=True)


@pytest.mark.parametrize("kind", ["two", "three", "gaps", "pipeline", "numbers"])
def test_onnx_predicts_the_same(kind):
    pytest.importorskip("onnxruntime")
    from ensprune.ensembles.model_files import model_bytes, reload_model

    X, _ = case(kind).test
    for point in largest(kind).values():
        converted = reload_model(model_bytes(point.model, ".onnx", X), ".onnx")
        if is_regressor(point.model):
            np.testing.assert_allclose(converted.predict(X), point.model.predict(X), rtol=1e-5)
        else:
            np.testing.assert_array_equal(converted.predict(X), point.model.predict(X))
            expected = point.model.predict_proba(X)
            np.testing.assert_allclose(converted.predict_proba(X), expected, atol=1e-5)
