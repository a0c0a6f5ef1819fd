"""What users stored with each release opens whole, and can still be used.

Each archive was written by freeze.py under the release that it is named for. scikit-learn and
pandas promise to open only the pickles of their own version, so under another those tests skip,
and .ci/check-releases runs them with the versions that the archives list.
"""

import io
import json
import pickle
import zipfile
from importlib.metadata import version

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

from ensprune import ExitPolicy, Predictions, Pruner, PruneResult, Votes, _pickles, get_pruner
from ensprune._words import in_bytes
from ensprune.datasets import Dataset, read_like, read_predictions, read_probabilities
from ensprune.report.write import write_report
from ensprune.studies import load_results, run_study, workers
from ensprune.studies.results import open_results
from tests.helpers import random_votes
from tests.stored.observing import HERE, NEW, TABLE, X, observe, rows_for, run_onnx

ARCHIVES = {
    path.stem: zipfile.ZipFile(io.BytesIO(path.read_bytes())) for path in HERE.glob("*.zip")
}
SEEN = {release: json.loads(archive.read("seen.json")) for release, archive in ARCHIVES.items()}


def samples(*prefixes):
    found = [(r, name) for r in sorted(SEEN) for name in SEEN[r] if name.startswith(prefixes)]
    return pytest.mark.parametrize(("release", "name"), found)


def content(release, name):
    for pin in ARCHIVES[release].read("requirements.txt").decode().split():
        library, then = pin.split("==")
        if library != "numpy" and version(library).split(".")[:2] != then.split(".")[:2]:
            pytest.skip(f"This was pickled with {pin}.")
    return ARCHIVES[release].read(name)


def assert_holds(now, then, where=""):
    """All that was recorded is there still. A later release may show more."""
    if isinstance(then, dict):
        assert set(then) - set(now) == set(), where
        for key in then:
            assert_holds(now[key], then[key], f"{where}.{key}")
    elif isinstance(then, list):
        assert len(now) == len(then), where
        for pair in zip(now, then, strict=True):
            assert_holds(*pair, where)
    elif isinstance(then, float):
        assert now == pytest.approx(then, rel=1e-6, abs=1e-9, nan_ok=True), where
    else:
        assert now == then, where


@samples("pickles/")
def test_a_pickle_opens_as_it_was_and_can_be_saved_again(release, name):
    thing = pickle.loads(content(release, name))
    assert_holds(observe(thing), SEEN[release][name])
    assert_holds(observe(pickle.loads(pickle.dumps(thing))), SEEN[release][name])
    assert type(thing).__name__ in repr(thing)


@samples("pickles/classifier", "pickles/regressor")
def test_an_estimator_exports_its_predictions(release, name):
    model = joblib.load(io.BytesIO(content(release, name)))
    exported = model.to_sklearn().predict(rows_for(model))
    assert_holds(observe(exported), SEEN[release][name]["predict"])


@samples("pickles/pool", "pickles/elm", "pickles/unfitted", "pickles/classifier elm")
def test_a_model_can_be_fitted_again(release, name):
    model = pickle.loads(content(release, name))
    rows, y = rows_for(model), TABLE["price" if "numbers" in name else "label"][NEW]
    fresh = clone(model.set_params(random_state=0)).fit(rows, y)
    np.testing.assert_array_equal(model.fit(rows, y).predict(rows), fresh.predict(rows))


@samples("pickles/pruner")
def test_a_pruner_prunes_as_a_new_one_with_its_parameters(release, name):
    pruner, votes = pickle.loads(content(release, name)), random_votes(0, 20, 5)
    if "metric" in name:
        votes = pickle.loads(content(release, "pickles/predictions of a pool"))
    assert isinstance(pruner, Pruner)
    assert pruner.prune(votes).members.tolist() == clone(pruner).prune(votes).members.tolist()


@samples("pickles/votes", "pickles/predictions")
def test_a_table_can_be_cut_and_pruned(release, name):
    table = pickle.loads(content(release, name))
    assert isinstance(table, Votes | Predictions)
    result = get_pruner("reduce_error", size=2).prune(table)
    kept = table.take(members=result.members)
    assert isinstance(result, PruneResult) and (*kept.member_names,) == result.member_names
    assert kept.score(metric=result.metric) == pytest.approx(result.selection_score)


@samples("pickles/shrunk")
def test_a_shrunk_forest_can_be_judged(release, name):
    shrunk = pickle.loads(content(release, name))
    labels = {"auto": TABLE["price"], "student": TABLE["label"] == "b"}
    y = labels.get(name.split()[-1], TABLE["label"])[NEW]
    assert in_bytes(shrunk.n_bytes) in str(shrunk.report(rows_for(shrunk.model), y))


@samples("pickles/policy")
def test_a_policy_decides_alike_from_its_pickle_and_from_its_file(release, name, tmp_path):
    saved = ExitPolicy.load(ARCHIVES[release].extract("files/policy.json", tmp_path))
    assert_holds(observe(saved), SEEN[release][name])
    votes = pickle.loads(content(release, "pickles/votes of a pool"))
    policy = pickle.loads(content(release, name))
    assert saved.apply(votes)[0].tolist() == policy.predict(X[60:120]).tolist()


@samples("pickles/dataset table")
def test_a_table_reads_new_rows_like_its_own(release, name):
    table = pickle.loads(content(release, name))
    again = read_like(HERE / "rows.csv", table)
    assert isinstance(table, Dataset)
    pd.testing.assert_frame_equal(again.X, table.X)


@samples("files/")
def test_an_export_predicts_as_it_did(release, name):
    if name.endswith(".onnx"):
        pytest.importorskip("onnxruntime")
        seen = run_onnx(ARCHIVES[release].read(name))
    elif name.endswith(".skops"):
        skops, data = pytest.importorskip("skops.io"), content(release, name)
        seen = observe(skops.loads(data, trusted=skops.get_untrusted_types(data=data)))
    else:
        seen = observe(joblib.load(io.BytesIO(content(release, name))))
    assert_holds(seen, SEEN[release][name])


@pytest.mark.parametrize("release", sorted(SEEN))
def test_saved_predictions_are_read_as_they_were(release, tmp_path):
    ARCHIVES[release].extractall(tmp_path)
    table = read_predictions(tmp_path / "files/predictions.csv")
    then = SEEN[release]["pickles/dataset predictions"]
    assert_holds(observe({"X": table.X, "y": table.y}), {"X": then["X"], "y": then["y"]})
    if (file := tmp_path / "files/probabilities.csv").exists():
        shares = read_probabilities(file)
        assert (shares.n_members, shares.classes.tolist()) == (5, ["a", "b", "c"])


@pytest.mark.parametrize("release", sorted(SEEN))
def test_a_study_opens_and_is_computed_again_without_loss(release, tmp_path, monkeypatch):
    ARCHIVES[release].extractall(tmp_path)
    folder, computed, run_cell = tmp_path / "study", [], workers.run_cell
    assert_holds(observe(load_results(folder)), SEEN[release]["study"])
    monkeypatch.setattr("ensprune.report.write.vector_files", lambda figure: {})
    assert "Reduce-error" in write_report(open_results(folder), folder).read_text("utf-8")

    monkeypatch.setattr("ensprune.studies.plan.__version__", "later")
    monkeypatch.setattr(workers, "run_cell", lambda cell: computed.append(cell) or run_cell(cell))
    assert len(run_study(HERE / "study.toml", folder)) == 4 and len(computed) == 2
    kept = load_results(next(folder.glob("earlier/1"), folder))
    then = {key: value for key, value in SEEN[release]["study"].items() if key != "seconds"}
    assert_holds(observe(kept), then)


def test_a_later_format_is_refused(monkeypatch):
    saved = pickle.dumps(get_pruner("adp"))
    monkeypatch.setattr(_pickles, "FORMAT", _pickles.FORMAT - 1)
    with pytest.raises(ValueError, match="Upgrade ensprune"):
        pickle.loads(saved)
