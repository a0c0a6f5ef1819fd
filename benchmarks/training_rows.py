"""How often a model's own training rows are noticed, and new rows are taken for them.

python -m benchmarks.training_rows
"""

import time
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from sklearn import ensemble
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from ensprune import Predictions, Votes
from ensprune.datasets import dataset_info, list_datasets, load_dataset
from ensprune.runs.training_rows import sign_of_training

MOST_ROWS = 2000
Forest, Regressor = ensemble.RandomForestClassifier, ensemble.RandomForestRegressor
CLASSIFIERS = {
    "Random forest": Forest(),
    "`min_samples_leaf=2`": Forest(min_samples_leaf=2),
    "`min_samples_leaf=5`": Forest(min_samples_leaf=5),
    "`min_samples_leaf=20`": Forest(min_samples_leaf=20),
    "`max_depth=6`": Forest(max_depth=6),
    "Extra trees": ensemble.ExtraTreesClassifier(),
    "30 bagged trees": ensemble.BaggingClassifier(n_estimators=30),
    "A vote of a forest, boosting and a linear model": ensemble.VotingClassifier(
        [
            ("forest", Forest(min_samples_leaf=2, random_state=0)),
            ("boosted", ensemble.GradientBoostingClassifier(n_estimators=10, random_state=0)),
            ("linear", make_pipeline(StandardScaler(), LogisticRegression())),
        ],
        voting="soft",
    ),
}
REGRESSORS = {
    "Regression forest": Regressor(max_features=0.3),
    "Regression, `min_samples_leaf=5`": Regressor(max_features=0.3, min_samples_leaf=5),
}


def trials(X: Any, y: Any, models: dict[str, Any], seed: int = 0) -> Iterator[dict[str, Any]]:
    """Each model learns from 70% of the rows, and is then given each part in another order."""
    rng = np.random.default_rng(seed)
    train, new = np.split(rows := rng.permutation(len(y))[:MOST_ROWS], [len(rows) * 7 // 10])
    parts = {"Training rows": train, "Whole file": rows, "Half of training": train[::2], "New": new}
    for name, model in models.items():
        if "random_state" in model.get_params():
            model.set_params(random_state=seed)
        model.fit(X[train], y[train])
        table = Predictions if name in REGRESSORS else Votes
        for given, part in parts.items():
            outputs = table.from_pool(model, X[np.sort(part)], y[np.sort(part)])
            start = time.process_time()
            sign = sign_of_training(outputs)
            yield {"model": name, "given": given, "sign": sign, "s": time.process_time() - start}


def bundled() -> Iterator[dict[str, Any]]:
    for name in list_datasets():
        if dataset_info(name).origin == "bundled":
            data = load_dataset(name)
            X = np.nan_to_num(pd.get_dummies(data.X).to_numpy(float))
            yield from trials(X, np.asarray(data.y), CLASSIFIERS)
            # No bundled target is a number, so the column with the most values stands in.
            target = pd.DataFrame(X).nunique().argmax()
            yield from trials(np.delete(X, target, axis=1), X[:, target], REGRESSORS)


def summarise(found: Iterable[dict[str, Any]]) -> None:
    table = pd.DataFrame(found)
    stops = table.pivot_table("sign", "model", "given", aggfunc="count", sort=False)
    print(
        f"Stops, of {table.value_counts(['model', 'given']).max()} datasets:\n{stops.to_string()}"
    )
    seconds = table.s[table.sign.isna()]
    print(f"CPU time to pass rows: median {seconds.median():.3f} s, at most {seconds.max():.3f} s.")


if __name__ == "__main__":
    summarise(bundled())
