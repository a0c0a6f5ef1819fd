import json
import pickle
import sys
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
import skops.io
from markupsafe import escape
from sklearn.compose import make_column_transformer
from sklearn.ensemble import AdaBoostClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from ensprune import Votes, get_pruner, list_pruners, prune
from ensprune.datasets import load_dataset, read_predictions, read_table, split_rows
from ensprune.ensembles.model_files import load_model
from ensprune.pools import make_pool
from ensprune.pruners import parameters
from ensprune.pruners.registry import recommended_pruner
from ensprune.runs.trial import make_trial
from tests.cli.running import answer, run
from tests.estimator.models import X_NEW, X_TRAIN, Y_NEW, Y_TRAIN, Fixed, fitted, forest
from tests.helpers import random_votes

X_LATER = X_NEW[:90] + 0.01
QUICK = "--method most_accurate --size 3"


@pytest.fixture(autouse=True)
def files(in_empty_folder):
    X_NEW.assign(label=Y_NEW).to_csv("new.csv", index=False)
    X_LATER.assign(label=Y_NEW[:90]).to_csv("later.csv", index=False)
    joblib.dump(fitted("shallow forest"), "forest.joblib")


def write_votes(n_rows=400, n_members=15):
    votes = random_votes(0, n_rows, n_members, 3)
    table = pd.DataFrame(np.array(list("xyz"))[votes.codes]).add_prefix("net ")
    table.assign(truth=np.array(list("xyz"))[votes.truth]).to_csv("votes.csv", index=False)
    return table, np.array(list("xyz"))[votes.truth]


def test_a_named_dataset_gives_what_the_package_gives():
    settings = "--set iterations=10 --set moves=sigmoid"
    found = answer(f"heart --pool elm --pool-size 30 --seed 2 --method sbafdep {settings}")
    trial = make_trial(load_dataset("heart"), "elm", 30, 2)
    pruner = get_pruner("sbafdep", iterations=10, moves="sigmoid", random_state=2)
    result = pruner.prune(trial.selection)
    assert found["members"] == result.members.tolist()
    assert found["member_names"] == [f"elm_{index}" for index in result.members]
    assert (found["weights"], found["size"]) == ([1] * result.size, result.size)
    assert (found["method"], found["stop_reason"]) == ("sbafdep", "completed")
    assert found["selection_accuracy"] == result.selection_accuracy
    assert found["test_accuracy"] == trial.test.accuracy(result.members)
    assert found["full_pool_test_accuracy"] == trial.test.accuracy()
    low, high = found["random_subset_test_range"]
    assert low < found["random_subset_test_accuracy"] < high


def test_the_summary_shows_both_sets_of_rows_both_baselines_and_the_report():
    arguments = f"new.csv --target label --pool forest --pool-size 9 {QUICK}"
    ran, found = run(arguments), answer(arguments)
    lines = [" ".join(line.split()) for line in ran.stdout.splitlines()]
    assert "Accuracy 60 selection rows 60 test rows" in lines
    assert f"The 3 kept {found['selection_accuracy']:.1%} {found['test_accuracy']:.1%}" in lines
    for start in ("Whole pool of 9", "Best single", "200 random", "File size", "Recall of ham"):
        assert any(line.startswith(start) for line in lines)
    assert "Training" in ran.stderr
    assert "Training" not in ran.stdout


@pytest.mark.parametrize("file", ["small.joblib", "small.pkl", "small.skops"])
def test_the_saved_model_is_the_one_measured(file):
    found = answer(f"new.csv --model forest.joblib --test later.csv {QUICK} --save {file}")
    saved = load_model(Path(file))
    assert len(saved.estimators_) == 3
    assert (found["selection_rows"], found["test_rows"], found["voting"]) == (300, 90, "soft")
    assert found["selection_accuracy"] == saved.score(X_NEW, Y_NEW)
    assert found["test_accuracy"] == saved.score(X_LATER, Y_NEW[:90])
    assert found["after"]["file_bytes"] == Path(file).stat().st_size


def test_columns_chosen_by_a_pandas_index_can_be_saved_with_skops():
    columns = make_column_transformer((StandardScaler(), X_TRAIN.columns[:5]))
    model = make_pipeline(columns, forest(4)).fit(X_TRAIN, Y_TRAIN)
    joblib.dump(model, "model.joblib")
    found = answer("new.csv --model model.joblib --method bagging --save all.skops")
    assert np.array_equal(load_model(Path("all.skops")).predict(X_NEW), model.predict(X_NEW))
    assert found["before"]["file_bytes"] > 0


def test_a_trained_pool_is_saved_with_its_preprocessing():
    found = answer("credit-approval --pool mixed --pool-size 5 --method bagging --save all.skops")
    data = load_dataset("credit-approval")
    test = split_rows(data.y, random_state=0).test
    saved = load_model(Path("all.skops"))
    assert saved.score(data.X.iloc[test], data.y.iloc[test]) == found["test_accuracy"]


@pytest.mark.parametrize("name", ["pipeline", "weighted voting"])
def test_a_models_columns_are_matched_by_name(name):
    model = fitted(name)
    joblib.dump(model, "model.joblib")
    shuffled = X_NEW.assign(label=Y_NEW, extra="x", row=range(300))
    shuffled[shuffled.columns[::-1]].to_csv("shuffled.csv", index=False)
    found = answer("shuffled.csv --target label --model model.joblib --method bagging")
    test = split_rows(Y_NEW, selection=0.5, test=0.5, random_state=0).test
    assert found["test_accuracy"] == model.score(X_NEW.iloc[test], Y_NEW[test])
    assert found["predictions_changed"] == 0
    assert found["warnings"] == []


def test_a_models_columns_and_labels_are_kept_as_they_are():
    def table(X):  # an id, a constant, and labels that a plain table would have merged
        return X[["a"]].assign(id=X.index, one=1), np.where(X["a"] > 5, "Yes", "yes")

    model, (X, y) = forest(3).fit(*table(X_TRAIN)), table(X_NEW)
    joblib.dump(model, "model.joblib")
    X.assign(label=y).to_csv("rows.csv", index=False)
    found = answer("rows.csv --model model.joblib --method bagging")
    test = split_rows(y, selection=0.5, test=0.5, random_state=0).test
    assert list(found["after"]["recall"]) == ["Yes", "yes"]
    assert found["test_accuracy"] == model.score(X.iloc[test], y[test])


def test_a_model_fitted_on_an_array_and_a_list_of_models():
    members = [forest(size).fit(X_TRAIN.to_numpy(), Y_TRAIN) for size in (1, 2, 3)]
    Path("list.pkl").write_bytes(pickle.dumps(members))
    found = answer("new.csv --target label --model list.pkl --test later.csv --method exact")
    votes = Votes.from_pool(members, X_LATER.to_numpy(), Y_NEW[:90])
    assert found["test_accuracy"] == votes.accuracy(found["members"])


def test_the_models_training_rows_get_no_score():
    X_TRAIN.assign(label=Y_TRAIN).to_csv("train.csv", index=False)
    for files in ("train.csv", "new.csv --test train.csv"):
        ran = run(f"{files} --model forest.joblib {QUICK} --save small.joblib")
        assert (ran.exit_code, ran.stdout, Path("small.joblib").exists()) == (2, "", False)
        assert "trained on train.csv" in ran.stderr
        assert "add --assume-unseen." in ran.stderr
    assert answer(f"train.csv --model forest.joblib {QUICK} --assume-unseen")["size"] == 3


def without_times(found):
    for model in ("before", "after"):
        del found[model]["predict_seconds"]
    return found


@pytest.mark.parametrize(
    ("arguments", "given"),
    [
        ("heart --pool-size 9", lambda: {"data": load_dataset("heart"), "pool_size": 9}),
        (
            "new.csv --pool-size 9 --size 3",
            lambda: {"data": read_table("new.csv"), "pool_size": 9, "size": 3},
        ),
        (
            "new.csv --model forest.joblib --max-loss 9",
            lambda: {
                "data": read_table("new.csv"),
                "model": joblib.load("forest.joblib"),
                "max_loss": 9,
            },
        ),
        ("votes.csv --predictions", lambda: {"data": read_predictions("votes.csv")}),
    ],
)
def test_the_command_gives_what_prune_gives(arguments, given):
    write_votes()
    found = answer(f"{arguments} --report report.html")
    assert without_times(found) == without_times(prune(**given()).report.to_dict())
    assert escape(found["verdict"]) in Path("report.html").read_text(encoding="utf-8")


def test_saved_predictions_open_again_and_stay_text():
    labels = {"ham": "=1+1", "spam": "<b>", "eggs": "red\u202e"}
    X_NEW.assign(label=pd.Series(Y_NEW, X_NEW.index).map(labels)).to_csv("odd.csv", index=False)
    ran = run(f"odd.csv --pool-size 4 {QUICK} --save-predictions votes.csv")
    assert "Recall of <b>" in ran.stdout
    assert r"red\u202e" in ran.stdout
    assert ",=" not in Path("votes.csv").read_text()
    table = read_predictions("votes.csv")
    assert table.X.shape == (120, 4)
    assert set(table.y) == set(labels.values())
    found = answer(f"odd.csv --pool-size 4 {QUICK}")
    assert Votes(table.X[60:], table.y[60:]).accuracy() == found["full_pool_test_accuracy"]


@pytest.mark.parametrize(
    ("source", "mode"),
    [
        ("new.csv --pool forest --pool-size 9", "unfitted"),
        ("new.csv --model forest.joblib", "frozen"),
        ("votes.csv --predictions", "predictions"),
    ],
)
def test_a_size_alone_takes_the_recommended_method(source, mode):
    write_votes()
    found = answer(f"{source} --size 4")
    recommended = recommended_pruner(mode.replace("predictions", "votes"), metric=found["metric"])
    assert (found["mode"], found["method"], found["size"]) == (mode, recommended, 4)


def test_every_method_honours_a_size_or_refuses_it_by_name():
    write_votes(60, 9)
    for name in list_pruners():
        ran = run(f"votes.csv --predictions --method {name} --size 4 --folds 2 --json")
        if "size" in get_pruner(name).get_params():
            assert json.loads(ran.stdout)["size"] == 4, name
        else:
            assert ran.exit_code == 2
            assert f"method {name} chooses its own size" in ran.stderr


def test_a_talkative_model_does_not_spoil_the_json():
    joblib.dump(forest(4).fit(X_TRAIN, Y_TRAIN).set_params(verbose=100), "loud.joblib")
    assert answer(f"new.csv --model loud.joblib {QUICK}")["size"] == 3


def test_a_method_that_misses_its_size_is_refused():
    @parameters
    class Stubborn(Fixed):
        size: int = 2

    with pytest.raises(ValueError, match="kept 3 members, not the 2"):
        prune(load_dataset("iris"), pool=make_pool("elm", 3), method=Stubborn())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("nothing.csv", "neither a file nor a name"),
        ("iris --target x", "--target is for a file"),
        ("new.csv --target colour", "colour"),
        ("iris --pool oak", "Unknown pool kind"),
        ("iris --pool-size 0", "from 1 to"),
        ("iris --method sbafdp", "Did you mean 'sbafdep'"),
        ("iris --size 201", "at most 200"),
        ("new.csv --model forest.joblib --size 13", "at most 12"),
        ("iris --size 3 --max-loss 1", "--max-loss cannot go with --size"),
        ("iris --folds 3", "--folds judge predictions"),
        ("iris --report r.pdf", "must end in .html"),
        ("iris --average ranks", "--average ranks needs predictions"),
        ("iris --method adp --max-loss 0", "cannot honour --max-loss"),
        ("iris --max-loss -1", "--max-loss must be"),
        ("iris --max-loss nan", "--max-loss must be"),
        ("iris --size 3 --set size=4", "both set the size"),
        ("iris --set iterations", "NAME=VALUE"),
        ("iris --set fins=2", "no parameter 'fins'"),
        ("new.csv --predictions --save m.joblib", "holds no model"),
        ("new.csv --model forest.joblib --pool elm", "no pool is trained"),
        ("new.csv --model new.csv", "Cannot load new.csv as a model"),
        ("iris --model forest.joblib", "no column 'a'"),
        ("new.csv --test new.csv", "Test rows must be other rows"),
        ("new.csv --save-predictions ./new.csv", "is an input"),
        ("new.csv --test later.csv --save-predictions later.csv", "is an input"),
        ("new.csv --model forest.joblib --save link.joblib", "is an input"),
        ("iris --save nowhere/m.joblib", "There is no folder"),
        ("iris --save .", "is a folder"),
        ("iris --save m.h5", "must end in .joblib"),
    ],
)
def test_a_mistake_is_one_message_before_any_work(arguments, message):
    Path("link.joblib").symlink_to("forest.joblib")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    ran = run(arguments)
    assert (ran.exit_code, ran.stdout) == (2, "")
    assert message in ran.stderr.splitlines()[-1]
    assert "Training" not in ran.stderr
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def halve(X):
    return X / 2


def test_models_that_cannot_be_pruned_loaded_or_saved_are_named():
    joblib.dump(AdaBoostClassifier(n_estimators=2).fit(X_TRAIN, Y_TRAIN), "boost.joblib")
    assert "boosting model" in run("new.csv --model boost.joblib").stderr

    model = make_pipeline(FunctionTransformer(halve), forest(4)).fit(X_TRAIN, Y_TRAIN)
    skops.io.dump(model, "own.skops")
    assert "halve, which loading would have to trust" in run("new.csv --model own.skops").stderr

    Path("own.pkl").write_bytes(pickle.dumps(model))
    ran = run(f"new.csv --target label --model own.pkl {QUICK} --save small.joblib --json")
    assert ran.exit_code == 2
    assert "small.joblib was not written" in ran.stderr
    assert json.loads(ran.stdout)["size"] == 3
    assert not Path("small.joblib").exists()


def test_the_help_says_that_a_pickle_runs_code():
    assert "runs the code in it" in " ".join(run("--help").stdout.split())


def test_your_own_pruner_is_seeded_and_sized(monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    Path("by_lot.py").write_text(
        "from ensprune import Pruner, PruneResult\n"
        "print('loading')\n"
        "class ByLot(Pruner):\n"
        "    def __init__(self, size=1):\n"
        "        self.size = size\n"
        "    def select(self, votes, rng):\n"
        "        drawn = rng.permutation(votes.n_members)[: self.size]\n"
        "        return PruneResult.of(votes, drawn, candidates=1)\n"
    )
    write_votes()
    common = "votes.csv --predictions --size 4 --seed 5 --method"
    assert answer(f"{common} by_lot.py:ByLot")["members"] == answer(f"{common} random")["members"]
    assert "ByLot kept 4 of 15 members." in run(f"{common} by_lot.py:ByLot").stdout
