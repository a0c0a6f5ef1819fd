"""Which method does best on unseen rows under each metric: `python benchmarks/metric_study.py`.

It prints each method's mean rank, how often it beat the whole pool, and what it lost against it.
`recommended_pruner` and docs/choosing.md follow it. `--rare` takes problems with a rare class
instead. `--quick` only tries the script, on a few problems.
"""

import sys
import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from sklearn import datasets

from ensprune import Predictions, get_pruner
from ensprune.datasets import load_dataset, split_rows
from ensprune.ensembles.adapters import members_of
from ensprune.pools import make_pool
from ensprune.pruners.base import MetricPruner, with_metric
from ensprune.scoring.asking import ask_members
from ensprune.scoring.metrics import METRICS
from ensprune.scoring.objective import Objective

POOL_SIZE, SIZE, REPEATS, MOST_ROWS = 30, 7, 3, 1500
TWO_CLASSES = ["heart", "bupa", "ionosphere", "australian", "german", "spambase", "magic"]
MORE_CLASSES = ["cmc", "vehicle", "segment", "yeast", "car"]
RARE_SHARE = 0.05
WITH_RARE_CLASSES = ["yeast", "car", "abalone", "wine-quality-red", "wine-quality-white"]
SIZED = ["most_accurate", "reduce_error", "sdacc", "distill"]
FREE = ["caruana", "forward", "backward", "distill"]
METHODS: dict[tuple[str, str], dict[str, Any]] = {
    **{("sized", name): {"name": name, "size": SIZE} for name in SIZED},
    **{("free", name): {"name": name} for name in FREE},
    ("other", "caruana, 10 bags"): {"name": "caruana", "n_bags": 10},
    ("other", "whole pool"): {"name": "bagging"},
}
# Bare predictions are of unlike models, as in blending; a fitted model is most often a forest.
POOLS = {"predictions": "mixed", "frozen": "forest", "unfitted": "trees"}


def tables() -> Iterator[tuple[str, pd.DataFrame, np.ndarray, bool]]:
    for name in TWO_CLASSES + MORE_CLASSES:
        data = load_dataset(name)
        commonest_first = data.y.value_counts().index
        yield name, data.X, commonest_first.get_indexer(data.y), False
    for name in ("wine-quality-red", "wine-quality-white"):
        data = load_dataset(name)
        yield name, data.X, data.y.to_numpy().astype(float), True
    for name in ("abalone", "vehicle", "wdbc"):  # the last column, from the others
        X = load_dataset(name).X
        yield f"{name}'s last column", X.iloc[:, :-1], X.iloc[:, -1].to_numpy(float), True
    for name, (X, y) in {
        "diabetes": datasets.load_diabetes(return_X_y=True),
        "friedman1": datasets.make_friedman1(1000, noise=1, random_state=0),
        "friedman3": datasets.make_friedman3(1000, noise=0.1, random_state=0),
    }.items():
        yield name, pd.DataFrame(X), y, True


def rare_tables() -> Iterator[tuple[str, pd.DataFrame, np.ndarray, bool]]:
    """Of each dataset, the two largest of the rare classes, each against the rest."""
    for name in WITH_RARE_CLASSES:
        data = load_dataset(name)
        shares = data.y.value_counts(normalize=True)
        for label in shares[shares < RARE_SHARE].index[:2]:
            yield f"{name}, {label}", data.X, (data.y == label).to_numpy(int), False


def run(X: pd.DataFrame, y: np.ndarray, regression: bool, mode: str, seed: int) -> Iterator[dict]:
    """The test score of each method under each metric, on one split."""
    some = np.random.default_rng(seed).permutation(len(y))[:MOST_ROWS]
    split = split_rows(y[some], selection=0.2, test=0.3, random_state=seed, regression=regression)
    train, selection, test = (some[rows] for rows in split)

    def trained(rows: np.ndarray) -> Any:
        pool = make_pool(POOLS[mode], POOL_SIZE, seed, regression=regression)
        return pool.fit(X.iloc[rows], y[rows])

    def outputs(pool: Any, rows: np.ndarray, metric: str, **options: Any) -> Any:
        if mode == "predictions":
            return Predictions.from_pool(pool, X.iloc[rows], y[rows]).bare()
        averages = mode == "frozen" or METRICS[metric].needs != "labels"
        members = members_of(pool).with_voting("soft" if averages else "hard")
        return ask_members(members, X.iloc[rows], y[rows], **options)

    pool, seen = trained(train), np.concatenate([train, selection])
    # A method that needs no hold-out gets, as in the estimator, a pool trained on both parts.
    on_all_rows = trained(seen) if mode == "unfitted" and not regression else None
    asked: dict[Any, Any] = {}
    chosen: dict[Any, Any] = {}
    for metric in METRICS.values():
        if (metric.needs == "numbers") != regression or (metric.name == "f1" and y.max() > 1):
            continue
        if metric.name == "qwk":  # these classes have no order
            continue
        for (kind, label), params in METHODS.items():
            pruner = with_metric(get_pruner(**params, random_state=seed), metric.name)[0]
            if regression and label in ("sdacc", "distill"):
                continue
            holds_out = pruner.needs_holdout or on_all_rows is None
            if (key := (holds_out, metric.needs)) not in asked:
                fitted, rows = (pool, selection) if holds_out else (on_all_rows, seen)
                asked[key] = (
                    outputs(fitted, rows, metric.name, training_rows=not holds_out),
                    outputs(fitted, test, metric.name),
                )
            choosing, judging = asked[key]
            run_key = kind, label, metric.name if isinstance(pruner, MetricPruner) else None
            if run_key not in chosen:
                chosen[run_key] = pruner.prune(choosing)
            result = chosen[run_key]
            score = Objective.of(judging, metric).score(result.members, result.weights)
            yield {
                "metric": metric.name,
                "kind": kind,
                "method": label,
                "score": score,
                "size": result.size,
            }


def summarise(runs: pd.DataFrame) -> None:
    case = ["mode", "metric", "dataset", "seed"]
    whole = runs[runs["method"] == "whole pool"].set_index(case)["score"]
    runs["reads"] = [METRICS[name].needs for name in runs["metric"]]
    scores = zip(runs["metric"], runs["score"], whole[runs.set_index(case).index], strict=True)
    runs["loss"] = [METRICS[name].shortfall(score, pools) for name, score, pools in scores]
    runs["rank"] = runs.groupby([*case, "kind"])["loss"].rank()
    runs["beats"] = 50 - 50 * np.sign(runs["loss"])
    for title, column, kinds in [
        (f"Mean rank at {SIZE} members", "rank", ["sized"]),
        ("Mean rank at any size", "rank", ["free"]),
        ("Runs that beat the whole pool, % (a tie is half)", "beats", ["free", "other"]),
        ("Mean loss against the whole pool, in points or %", "loss", ["free", "other"]),
        ("Mean size", "size", ["free", "other"]),
    ]:
        some = runs[runs["kind"].isin(kinds)]
        for level in ("metric", "reads"):
            table = some.pivot_table(column, ["mode", level], "method", sort=False)
            print(f"\n{title}\n{table.round(2).to_string()}")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    rows, quick = [], "--quick" in sys.argv
    problems = list(rare_tables() if "--rare" in sys.argv else tables())
    for name, X, y, regression in problems[:: 8 if quick else 1]:
        print(name, file=sys.stderr)
        for mode in POOLS:
            for seed in range(1 if quick else REPEATS):
                case = {"dataset": name, "mode": mode, "seed": seed}
                rows += [case | row for row in run(X, y, regression, mode, seed)]
    summarise(pd.DataFrame(rows))
