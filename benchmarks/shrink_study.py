"""The study behind docs/trimming.md: `python -m benchmarks.shrink_study RESULTS.csv`.

Forests of 200 are shrunk on the datasets that played no part in shaping the method. Each split is
appended to the file as it ends, and a second run does only the splits that the file lacks.
"""

import sys
import tomllib
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.datasets import load_diabetes, make_friedman1
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.pipeline import make_pipeline

from ensprune._generators import completed
from ensprune._paths import DATA
from ensprune.datasets import load_dataset
from ensprune.ensembles.model_files import file_size
from ensprune.pools.preprocessing import make_preprocessing
from ensprune.runs.rows import Rows
from ensprune.scoring.metrics import METRICS
from ensprune.scoring.target import Target
from ensprune.shrinking.search import frontier_steps, outputs_of

N_TREES, RATIOS, MAX_LOSS, LARGE = 200, (30, 100, 300), 1, 1_000
RETRAINED_TREES = (3, 15, 40)
REGRESSION = ("wine-quality-white, as a number", "diabetes", "friedman1")
SPLITS = {  # by group, with the training rows and without
    "large": (5, 2),
    "small": (3, 1),
    "regression": (3, 0),
}


@cache
def table(name: str) -> tuple[pd.DataFrame, pd.Series]:
    if name == "diabetes":
        return load_diabetes(return_X_y=True, as_frame=True)
    if name == "friedman1":
        X, y = make_friedman1(2_000, noise=1, random_state=0)
        return pd.DataFrame(X), pd.Series(y)
    data = load_dataset(name.partition(",")[0])
    return data.X, data.y.astype(float) if name in REGRESSION else data.y


def trained(X: pd.DataFrame, y: pd.Series, group: str, **settings: Any) -> Any:
    """A forest as it comes, behind one-hot encoding if the table has categories."""
    forest = (RandomForestRegressor if group == "regression" else RandomForestClassifier)(
        **settings
    )
    if X.select_dtypes("category").empty:
        return forest.fit(X, y)
    return make_pipeline(make_preprocessing(X, standardize=False), forest).fit(X, y)


def retrained(X: pd.DataFrame, y: pd.Series, group: str, seed: int, budget: int) -> Iterator[Any]:
    """Forests of several numbers of trees, each with as many leaves as the budget allows."""
    leaf_bytes = 2 * (64 + 8 * (1 if group == "regression" else y.nunique()))
    for n_trees in RETRAINED_TREES:
        settings = {"n_estimators": n_trees, "random_state": seed}
        spare = budget - file_size(trained(X, y, group, max_leaf_nodes=2, **settings))
        if spare >= 0:
            leaves = 2 + int(0.995 * spare / n_trees / leaf_bytes)
            yield trained(X, y, group, max_leaf_nodes=leaves, **settings)


def run(name: str, group: str, seed: int, with_train: bool) -> Iterator[dict[str, Any]]:
    """A line for the forest, and for each strategy at each share of its bytes."""
    X, y = table(name)
    regression = group == "regression"
    rows = Rows.of((X, y), regression=regression)  # copies of a row stay in one part
    parts = [rows.take(part) for part in rows.divide(0.2, 0.2, seed)]
    train, unseen, test = ((part.X, part.y) for part in parts)
    forest = trained(*train, group, n_estimators=N_TREES, random_state=seed)
    given, usual = parts[0] if with_train else None, "rmse" if regression else "accuracy"
    work = frontier_steps(forest, parts[1], given, metric=usual, seed=seed, assume_unseen=True)
    frontier = completed(work)
    metric, truth = (
        frontier.metric,
        Target.of(test[1], classes=None if regression else np.unique(y)),
    )

    def line(strategy: str, ratio: int, model: Any, **known: Any) -> dict[str, Any]:
        outputs = outputs_of(model, test[0], truth)
        log_loss = None if regression else METRICS["log_loss"].score(truth, outputs)
        scores = {"test": metric.score(truth, outputs), "test_log_loss": log_loss}
        return {
            "strategy": strategy,
            "ratio": ratio,
            "n_bytes": file_size(model),
            **known,
            **scores,
        }

    points = [("forest", 1, frontier.whole)]
    points.append(("max_loss", 0, frontier.choose(frontier.budget_for(MAX_LOSS))))
    for ratio in RATIOS:
        budget = frontier.whole.n_bytes // ratio
        if rivals := frontier.contenders(budget):
            points += [
                (n, ratio, p) for n, p in {**rivals, "auto": frontier.choose(budget)}.items()
            ]
    for strategy, ratio, point in points:
        yield line(strategy, ratio, point.model, made_by=point.strategy, selection=point.score)

    for ratio in RATIOS if with_train else ():
        scores = {
            small: metric.score(frontier.target, outputs_of(small, unseen[0], frontier.target))
            for small in retrained(*train, group, seed, frontier.whole.n_bytes // ratio)
        }
        if scores:
            best = (max if metric.greater_is_better else min)(scores, key=scores.__getitem__)
            yield line("small_forest", ratio, best, made_by="small_forest", selection=scores[best])


def cells() -> list[tuple[str, str, int, bool]]:
    """Every split, in the order that keeps an unfinished run balanced."""
    names = tomllib.loads((DATA / "studies" / "distill-datasets.toml").read_text())["untouched"]
    groups = {name: "large" if len(table(name)[1]) >= LARGE else "small" for name in names}
    groups |= dict.fromkeys(REGRESSION, "regression")
    every = [
        (name, group, seed, with_train)
        for name, group in groups.items()
        for with_train, n_splits in zip((True, False), SPLITS[group], strict=True)
        for seed in range(n_splits)
    ]
    return sorted(every, key=lambda cell: cell[2])


def main(results: Path) -> None:
    keys = ["dataset", "group", "split", "with_train"]
    done = set(pd.read_csv(results)[keys].itertuples(index=False)) if results.exists() else set()
    for cell in cells():
        if cell not in done:
            lines = pd.DataFrame(dict(zip(keys, cell, strict=True)) | line for line in run(*cell))
            header = not results.exists()
            lines.to_csv(results, mode="a", header=header, index=False, float_format="%.5g")
            print(*cell, flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1])) if len(sys.argv) == 2 else sys.exit(__doc__)
