import numpy as np
import onnx
import onnxruntime
import pandas as pd
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import BaggingRegressor, HistGradientBoostingClassifier, RandomForestRegressor
from sklearn.impute import KNNImputer, SimpleImputer
from sklearn.model_selection import FixedThresholdClassifier, GridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier, NearestCentroid
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import (
    Binarizer,
    FunctionTransformer,
    MaxAbsScaler,
    MinMaxScaler,
    Normalizer,
    OneHotEncoder,
    OrdinalEncoder,
    RobustScaler,
    StandardScaler,
)
from sklearn.svm import LinearSVC

from ensprune.datasets import load_dataset
from ensprune.ensembles.adapters import members_of
from ensprune.ensembles.committee import Committee
from ensprune.ensembles.model_files import check_format, reload_model, to_onnx
from ensprune.ensembles.onnx_graph import Graph
from ensprune.pools import make_pool
from tests.estimator.models import RECIPES, X_NEW, X_TRAIN, Y_TRAIN, fitted, forest, prune


def converted(model, X, kept=None, weights=None, voting=None):
    """The ONNX model, once it is seen to predict as the kept members do."""
    committee = Committee.of(members_of(model), kept, weights, voting)
    content = to_onnx(committee.to_sklearn(), X)
    onnx.checker.check_model(content)
    loaded = reload_model(content, ".onnx")
    if committee.members.regression:
        assert np.allclose(loaded.predict(X), committee.predict(X), rtol=1e-9)
    else:
        assert loaded.predict(X).tolist() == committee.predict(X).tolist()
        assert np.allclose(loaded.predict_proba(X), committee.outputs(X), atol=1e-6)
    return loaded


@pytest.mark.parametrize("name", RECIPES)
def test_every_export_predicts_the_same_ties_included(name):
    converted(fitted(name), X_NEW, [0, 1, 2, 3], [2, 1, 2, -1], "hard")
    converted(fitted(name), X_NEW, [0, 1, 2, 3], [0.1, 0.2, 0.3, 0.6], "soft")


def test_a_forest_takes_one_matrix_of_floats_with_gaps():
    model = forest().fit(X_TRAIN.mask(X_TRAIN > 9), Y_TRAIN)
    X = X_NEW.mask(X_NEW > 9)
    session = onnxruntime.InferenceSession(to_onnx(model, X))
    labels, probabilities = session.run(None, {"X": X.to_numpy(np.float32)})
    assert labels.tolist() == model.predict(X).tolist()
    assert np.array_equal(probabilities, model.predict_proba(X))


@pytest.mark.parametrize("kind", ["elm", "forest", "mixed"])
def test_a_pool_takes_categories_and_gaps_as_an_input_a_column(kind):
    data = load_dataset("credit-approval")
    X = data.X.assign(code=pd.Categorical(np.arange(len(data.y)) % 3 / 10))
    loaded = converted(make_pool(kind, 5, 0).fit(X[::7], data.y[::7]), X)
    assert [wanted.name for wanted in loaded.session.get_inputs()] == list(X.columns)


def test_a_users_own_preprocessing_is_converted():
    rng = np.random.default_rng(0)
    words = rng.choice(
        np.array(["a", "b", "c", np.nan], dtype=object), (200, 3), p=[0.5, 0.3, 0.1, 0.1]
    )
    X = X_TRAIN.assign(u=words[:, 0], v=words[:, 1], w=words[:, 2], name="unused")
    X["value"] = X["g"].mask(Y_TRAIN == "ham")  # an output's name
    steps = make_column_transformer(
        (
            make_pipeline(SimpleImputer(strategy="most_frequent"), OneHotEncoder(drop="first")),
            ["u"],
        ),
        (OneHotEncoder(max_categories=3, handle_unknown="infrequent_if_exist"), ["v"]),
        (OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1), ["w"]),
        (PCA(2), slice("a", "d")),
        (SimpleImputer(add_indicator=True), ["value"]),
        ("passthrough", ["h"]),
    )
    model = make_pipeline(steps, forest()).fit(X, Y_TRAIN)
    converted(model, X.assign(v=X["v"].replace("a", "new"), w=X["w"].replace("a", "new")))


@pytest.mark.parametrize("labels", [[False, True], [-1, 1], [0.0, 5.0]])
def test_labels_and_a_threshold_are_kept(labels):
    y = np.array(labels)[(Y_TRAIN == "ham").astype(int)]
    model = FixedThresholdClassifier(forest(10), threshold=0.3, pos_label=labels[0]).fit(X_TRAIN, y)
    assert converted(model, X_NEW).predict(X_NEW).dtype == y.dtype


@pytest.mark.parametrize("y", [Y_TRAIN, Y_TRAIN == "ham"])
def test_a_boosted_member_is_exact_on_its_own_thresholds(y):
    X = X_TRAIN.round(1).mask(X_TRAIN > 9)
    model = HistGradientBoostingClassifier(max_iter=5).fit(X, y)
    converted([model], X + 0.05, voting="soft")


def test_neighbours_are_exact_unless_they_tie_and_are_then_refused():
    X, X_new = np.random.default_rng(0).integers(12, size=(2, 300, 2)).astype(float)
    member = KNeighborsClassifier(3, algorithm="kd_tree").fit(X, np.arange(300) % 2)
    distances, _ = member.kneighbors(X_new, 4)
    converted([member], X_new[distances[:, 2] < distances[:, 3]])
    members = {"bayes": GaussianNB().fit(X, np.arange(300) % 2), "near": member}
    with pytest.raises(ValueError, match="KNeighborsClassifier in the member 'near' answers other"):
        converted(members, X_new, voting="soft")


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize(
    "step",
    [
        Binarizer(threshold=1002),
        StandardScaler(),
        MinMaxScaler(clip=True),
        RobustScaler(),
        MaxAbsScaler(),
    ],
)
def test_a_step_is_exact_on_counts_that_fall_on_thresholds(step, dtype):
    X = (1000 + np.random.default_rng(0).poisson(2, (500, 5))).astype(dtype)
    model = make_pipeline(step, forest(5)).fit(X[:200], Y_TRAIN)
    converted(model, X[200:])


def test_a_discriminant_of_two_classes_keeps_its_probabilities():
    converted([LinearDiscriminantAnalysis().fit(X_TRAIN, Y_TRAIN == "ham")], X_NEW, voting="soft")


def test_a_step_that_converts_wrongly_is_refused_by_name(monkeypatch):
    model = make_pipeline(StandardScaler(), Normalizer(), forest(3)).fit(X_TRAIN, Y_TRAIN)
    monkeypatch.setattr(Graph, "borrow", lambda graph, _, columns: [graph.numbers(columns)])
    for attempt in (to_onnx, lambda model, X: check_format(model, ".onnx", X)):
        with pytest.raises(
            ValueError, match=r"step 'normalizer' \(Normalizer\) .* of the 300 rows"
        ):
            attempt(model, X_NEW)


def test_a_category_that_the_encoder_refuses_is_refused_by_the_file():
    X = pd.DataFrame({"town": np.resize(["a", "b"], 200)})
    loaded = converted(make_pipeline(OneHotEncoder(), forest(2)).fit(X, Y_TRAIN), X)
    assert loaded.known_categories == {0: ["a", "b"]}
    with pytest.raises(ValueError, match="a category that it never met"):
        loaded.predict(X.replace("a", "c"))


@pytest.mark.parametrize("name", ["forest", "pipeline"])
def test_the_documented_way_to_feed_a_file(name):
    model = prune(fitted(name), [0, 1, 2])
    session = onnxruntime.InferenceSession(to_onnx(model, X_NEW))
    types = {"tensor(float)": "float32", "tensor(double)": "float64", "tensor(string)": "str"}
    feed = {}
    for wanted in session.get_inputs():
        part = X_NEW if wanted.name == "X" else X_NEW[[wanted.name]]
        feed[wanted.name] = part.to_numpy(types[wanted.type])
    assert session.run(None, feed)[0].tolist() == model.predict(X_NEW).tolist()


def test_a_member_may_have_a_threshold_or_come_from_a_search():
    search = GridSearchCV(GaussianNB(), {"var_smoothing": [0.1]}, cv=2)
    for member in (FixedThresholdClassifier(GaussianNB(), threshold=0.2), search, LinearSVC()):
        converted([member.fit(X_TRAIN, Y_TRAIN == "ham")], X_NEW)


def test_members_of_a_list_read_their_own_columns():
    converted([GaussianNB().fit(X_TRAIN[list(own)], Y_TRAIN) for own in ("abc", "ca", "fd")], X_NEW)


@pytest.mark.parametrize(
    "model",
    [
        RandomForestRegressor(4),
        BaggingRegressor(n_estimators=4, max_features=0.5),
        make_pool("mixed", 4, 0, regression=True),
    ],
)
def test_regression_gives_the_same_numbers(model):
    converted(model.fit(X_TRAIN, X_TRAIN["a"] * X_TRAIN["b"]), X_NEW, None, [3, 1, 1, 2])


@pytest.mark.parametrize(
    ("model", "name"),
    [
        (make_pipeline(FunctionTransformer(np.tanh), forest(2)), "FunctionTransformer of tanh"),
        (make_pipeline(KNNImputer(), forest(2)), "KNNImputer"),
        (CalibratedClassifierCV(forest(2), cv=2), "CalibratedClassifierCV"),
        ([GaussianNB(), NearestCentroid()], "NearestCentroid"),
    ],
)
def test_what_cannot_be_converted_is_refused_by_name_beforehand(model, name):
    for part in model if isinstance(model, list) else [model]:
        part.fit(X_TRAIN, Y_TRAIN)
    check_format(model, ".joblib")
    with pytest.raises(ValueError, match=f"{name} cannot be converted to ONNX"):
        check_format(model, ".onnx")
