"""Write a sample of all that a user can store, with whichever ensprune is on the path.

    PYTHONPATH=CHECKOUT python tests/stored/freeze.py tests/stored/RELEASE.zip

Run it once for each release, and never again. It uses documented names only.
"""

import io
import json
import os
import pickle
import shutil
import sys
import tempfile
import zipfile
from importlib.metadata import version
from pathlib import Path

import joblib
import numpy as np
import skops.io
from observing import HERE, NUMBERS, TABLE, X, observe, run_onnx
from sklearn import ensemble
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import ensprune
from ensprune import PrunedEnsembleClassifier, Votes, datasets, diversity, get_pruner, pools
from ensprune.cli import main
from ensprune.studies import load_results, run_study

IS_FIRST = not hasattr(ensprune, "shrink")  # the first release had labels and votes alone
IS_THIRD = hasattr(ensprune, "prune")
KINDS = ("elm", "trees", "forest", "mixed")
TRAIN, SELECT = slice(60), slice(60, 120)
LABEL, SICK, PRICE = TABLE["label"], TABLE["label"] == "b", TABLE["price"]


def fitted(model, y=LABEL, rows=NUMBERS):
    return model.fit(rows[TRAIN], y[TRAIN])


def pruned(model, y=LABEL, estimator=PrunedEnsembleClassifier, **options):
    options = {"pruner": get_pruner("reduce_error", size=3), "random_state": 0} | options
    return estimator(FrozenEstimator(model), **options).fit(NUMBERS[SELECT], y[SELECT])


def forest(kind=ensemble.RandomForestClassifier):
    return kind(n_estimators=7, max_depth=3, random_state=0)


def first_things():
    for kind in KINDS:
        yield f"pool {kind}", fitted(pools.make_pool(kind, 5, random_state=0), rows=X)
        pool = pools.make_pool(kind, 5, random_state=0)
        model = PrunedEnsembleClassifier(pool, pruner="caruana", random_state=0)
        yield f"classifier {kind}", fitted(model, rows=X)
    yield "unfitted pool", pools.make_pool("trees", 5, random_state=0)
    yield "unfitted classifier", PrunedEnsembleClassifier(pools.make_pool("elm", 5), pruner="adp")
    yield "elm", fitted(pools.ELMClassifier(random_state=0))
    vote = ensemble.VotingClassifier(
        [("bayes", GaussianNB()), ("line", LogisticRegression()), ("forest", forest())],
        voting="soft",
        weights=[1, 2, 3],
    )
    for name, model in {
        "own forest": forest(),
        "bagging": ensemble.BaggingClassifier(n_estimators=5, max_features=1, random_state=0),
        "pipeline": make_pipeline(StandardScaler(), forest()),
        "vote": vote,
    }.items():
        yield f"classifier {name}", pruned(fitted(model))

    pool = fitted(pools.make_pool("trees", 7, random_state=0), rows=X)
    votes = Votes.from_pool(pool, X[SELECT], LABEL[SELECT])
    for name in ensprune.list_pruners():
        pruner = get_pruner(name, random_state=0)
        known = pruner.get_params()
        pruner.set_params(**{key: 3 for key in ("size", "iterations") if key in known})
        yield f"pruner {name}", pruner
        yield f"result {name}", pruner.prune(votes)
        yield f"step {name}", next(pruner.steps(votes))
    yield "votes of a pool", votes  # by now with its caches filled
    yield "votes bare", Votes(np.array(list("abc"))[votes.codes], LABEL[SELECT])
    yield "good and bad", diversity.good_bad(votes)
    yield "dataset bundled", datasets.load_dataset("iris")
    yield "dataset table", datasets.read_table("labels.csv", target="label")
    yield "dataset predictions", datasets.read_predictions("predictions.csv")


def later_things():
    from ensprune import Predictions, PrunedEnsembleRegressor, shrink

    weights = np.arange(60) % 3 + 1.0
    for kind in KINDS:
        pool = pools.make_pool(kind, 5, random_state=0, regression=True)
        yield f"pool {kind} of numbers", fitted(pool, PRICE, X)
        model = PrunedEnsembleRegressor(pools.make_pool(kind, 5), random_state=0)
        yield f"regressor {kind}", fitted(model, PRICE, X)
    pool = pools.make_pool("trees", 5, 0, label_noise=0.1, column_share=0.7, max_depth=2)
    yield "pool with dials", fitted(pool, rows=X)
    model = PrunedEnsembleClassifier(
        clone(pool), pruner="caruana", metric="log_loss", random_state=0
    )
    yield "classifier blend", model.fit(X[TRAIN], LABEL[TRAIN], weights, np.arange(60) // 2)
    threshold = FixedThresholdClassifier(forest(), threshold=0.3)
    yield "classifier threshold", pruned(fitted(threshold, SICK), SICK)
    yield "classifier calibrated", pruned(fitted(CalibratedClassifierCV(forest(), cv=2)))
    trees = fitted(forest(ensemble.RandomForestRegressor), PRICE)
    yield "regressor own forest", pruned(trees, PRICE, PrunedEnsembleRegressor, metric="mae")

    extras = {"sample_weight": weights, "costs": [1, 2, 3, 4, 5], "pos_label": "b"}
    yield "votes weighted", Votes.from_pool(pool, X[SELECT], LABEL[SELECT], **extras)
    shares = Predictions.from_pool(pool, X[SELECT], LABEL[SELECT], **extras)
    pruner = get_pruner("caruana", metric="log_loss", max_cost=6, rounds=4)
    yield "pruner with a metric", pruner
    yield "result with a metric", pruner.prune(shares)
    yield "predictions of a pool", shares
    values = np.random.default_rng(0).random((60, 4))
    yield "predictions bare", Predictions.from_probabilities(values, SICK[SELECT])
    yield "predictions of numbers", Predictions.from_values(values, PRICE[SELECT])
    numbers = datasets.read_table("rows.csv", target="price", regression=True)
    yield "dataset of numbers", numbers
    yield "decomposition", diversity.decompose([values, values**2], PRICE[SELECT], "squared")

    scaled = fitted(make_pipeline(StandardScaler(), forest()), SICK)
    for name, model, y, options in [
        ("trim", fitted(forest()), LABEL, {"strategy": "trim", "max_bytes": 5000}),
        ("student", scaled, SICK, {"strategy": "student", "max_bytes": 6000}),
        ("members", fitted(forest()), LABEL, {"strategy": "members", "max_bytes": 8000}),
        ("auto", trees, PRICE, {"max_bytes": 4000, "train": (NUMBERS[TRAIN], PRICE[TRAIN])}),
    ]:
        yield f"shrunk {name}", shrink(model, NUMBERS[SELECT], y[SELECT], random_state=0, **options)


def third_things():
    pool = fitted(pools.make_pool("trees", 7, random_state=0), rows=X)
    policy = ensprune.early_exit(Votes.from_pool(pool, X[SELECT], LABEL[SELECT]), max_changed=0.1)
    policy.save("policy.json")
    yield "policy", policy
    said = Votes.from_pool(pool, X[SELECT], LABEL[SELECT]).codes
    yield "votes with abstentions", Votes(np.array(["a", "b", None])[said], LABEL[SELECT])


def command(line):
    main(line.split(), standalone_mode=False)


def exports():
    """Files that the command writes, by name."""
    prune = "prune labels.csv --target label --pool-size 5 --method reduce_error --size 3"
    command(f"{prune} --pool mixed --save mixed.joblib --save-predictions predictions.csv")
    command(f"{prune} --pool forest --save forest.pkl")
    command(f"{prune} --pool trees --save trees.skops")
    if not IS_FIRST:
        command(f"{prune} --pool elm --save elm.onnx")
        command(f"{prune} --pool forest --metric brier --save-predictions probabilities.csv")
        shrink = "shrink labels.csv --target label --pool-size 7 --strategy trim --max-bytes 9kB"
        for suffix in ("joblib", "onnx"):
            command(f"{shrink} --save shrunk.{suffix}")
    return {path.name: path.read_bytes() for path in sorted(Path().iterdir())}


def open_export(name, content):
    if name.endswith(".skops"):
        return skops.io.loads(content, trusted=skops.io.get_untrusted_types(data=content))
    return joblib.load(io.BytesIO(content))


def freeze(target):
    shutil.copy(HERE / "rows.csv", ".")
    TABLE.drop(columns="price").to_csv("labels.csv", index=False)
    files = {f"files/{name}": content for name, content in exports().items()}
    seen = {
        name: run_onnx(content) if name.endswith("onnx") else observe(open_export(name, content))
        for name, content in files.items()
        if not name.endswith(".csv")
    }
    things = [*first_things(), *([] if IS_FIRST else later_things())]
    if IS_THIRD:
        things += third_things()
        files["files/policy.json"] = Path("policy.json").read_bytes()
    for name, thing in things:
        files[f"pickles/{name}"], seen[f"pickles/{name}"] = pickle.dumps(thing), observe(thing)

    run_study(shutil.copy(HERE / "study.toml", "."), "study")
    seen["study"] = observe(load_results("study"))
    files |= {path.as_posix(): path.read_bytes() for path in Path("study").rglob("*.*")}
    files["seen.json"] = json.dumps(seen)
    pins = [f"{name}=={version(name)}\n" for name in ("numpy", "pandas", "scikit-learn")]
    files["requirements.txt"] = "".join(pins)
    with zipfile.ZipFile(target, "x", zipfile.ZIP_DEFLATED, compresslevel=9) as archive:
        for name, content in files.items():
            archive.writestr(name, content)


if __name__ == "__main__":
    target = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        freeze(target)
