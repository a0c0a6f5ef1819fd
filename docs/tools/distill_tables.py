"""What the distill studies show: the ranks, and the methods that pick their size.

Splits are averaged first, so the unit of every interval and test is the dataset.
"""

from __future__ import annotations

import pandas as pd

from ensprune.studies import statistics
from ensprune.studies.config import MODES
from ensprune.studies.results import Results
from ensprune.studies.statistics import ALPHA
from ensprune.studies.tables import by_dataset


def ranks(results: Results, mode: str) -> pd.Series:
    """The mean test rank of each method of the fixed size, over datasets and pool kinds."""
    return statistics.mean_ranks(_of_one_size(results, mode))


def accuracy_table(results: Results) -> pd.DataFrame:
    """Selection and test accuracy of the baselines, the classic recipe and Distill."""
    names = {"bagging": "Whole pool", "random": "`random`"}
    names |= {name: f"`{name}`" for name in ("reduce_error", "distill")}
    rows = []
    with_pool = results.table.query("mode != 'predictions'")  # which differs from "frozen" little
    for (mode, pool), runs in with_pool.groupby(["mode", "pool"], sort=False):
        seen, unseen = (by_dataset(runs, f"{on}_accuracy").mean() for on in ("selection", "test"))
        cells = {title: f"{seen[name]:.1f} / {unseen[name]:.2f}" for name, title in names.items()}
        rows.append({"Mode": mode, "Pool": pool, **cells})
    return _by_mode(pd.DataFrame(rows))


def ranks_table(results: Results) -> pd.DataFrame:
    """Each method's rank, and Distill's lead over it, starred if significant."""
    columns = {}
    for mode in MODES:
        columns[f"Rank, {mode}"] = ranks(results, mode)
        columns[f"Lead, {mode}"] = _lead(results, mode).apply(
            lambda row: f"{row.difference:+.2f}" + "\\*" * int(row.holm_p < ALPHA), axis="columns"
        )
    table = pd.DataFrame(columns).sort_values(f"Rank, {MODES[0]}").fillna("")
    return table.rename(index="`{}`".format).reset_index(names="Method")


def own_size_table(results: Results) -> pd.DataFrame:
    names = {
        "distill": "`distill`, size 15",
        "distill_tolerance": "`distill`, no size",
        "sbafdep": "`sbafdep`",
        "adp": "`adp`",
    }
    rows = []
    for mode in ("unfitted", "frozen"):
        runs = _runs(results, mode)
        seen, unseen = (by_dataset(runs, f"{on}_accuracy") for on in ("selection", "test"))
        for name in (name for name in names if name in unseen):
            row = {
                "Mode": mode,
                "Method": names[name],
                "Median size": f"{runs.loc[runs['method'] == name, 'size'].median():g}",
                "Selection / test": f"{seen[name].mean():.1f} / {unseen[name].mean():.2f}",
                "Against the whole pool": _mean(unseen[name] - unseen["bagging"]),
            }
            rows.append(row)
    return pd.DataFrame(rows)


def tolerance_table(results: Results) -> pd.DataFrame:
    """With no size: how many members are kept, and what is really lost."""
    rows = []
    chosen = results.table.query("method == 'distill_tolerance'")
    for (mode, pool), runs in chosen.groupby(["mode", "pool"], sort=False):
        change = 100 * (runs["test_accuracy"] - runs["full_pool_test_accuracy"])
        cell = f"{runs['size'].median():g}; {_mean(change.groupby(runs['dataset']).mean())}"
        rows.append({"Mode": mode, "pool": pool, "cell": cell})
    table = pd.DataFrame(rows).pivot_table("cell", "Mode", "pool", aggfunc="first", sort=False)
    return _by_mode(table.reset_index())


def _runs(results: Results, mode: str) -> pd.DataFrame:
    return results.table[results.table["mode"] == mode]


def _of_one_size(results: Results, mode: str) -> pd.DataFrame:
    return by_dataset(_runs(results, mode), "test_accuracy", "pool").drop(columns="bagging")


def _lead(results: Results, mode: str) -> pd.DataFrame:
    return statistics.compare(_of_one_size(results, mode).groupby("dataset").mean(), "distill")


def _by_mode(table: pd.DataFrame) -> pd.DataFrame:
    return table.sort_values("Mode", key=lambda modes: modes.map(MODES.index), kind="stable")


def _span(row: pd.Series) -> str:
    return "{:+.2f} ({:+.2f} to {:+.2f})".format(*row.iloc[:3])


def _mean(differences: pd.Series) -> str:
    return _span(pd.Series(statistics.mean_interval(differences)))
