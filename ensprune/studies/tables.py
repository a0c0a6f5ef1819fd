"""The tables that any study gives. Accuracies are in percent and differences in points.

Runs are first averaged within each dataset, so that every dataset counts once.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import pandas as pd

from ensprune._words import counted
from ensprune.studies import statistics
from ensprune.studies.columns import ACCURACY, StudyMetric, is_percent
from ensprune.studies.config import STORED
from ensprune.studies.results import Results

ROWS = ("selection", "test")
_SETTING = ["pool", "pool_size", "mode"]


class Setting(NamedTuple):
    """The runs that chose from the same pools, and so can be compared, and the metric to use."""

    pool: str
    pool_size: int
    mode: str
    metric: StudyMetric = ACCURACY

    def runs(self, results: Results) -> pd.DataFrame:
        return results.table[(_settings(results) == list(self[:3])).all(axis="columns")]

    def title(self, results: Results) -> str:
        modes = set(results.table["mode"][_settings(results)["pool_size"] > 0].unique())
        name, comma, dials = self.pool.partition(", ") if "=" in self.pool else (self.pool, "", "")
        pool = f"{name} pool of {self.pool_size}{comma}{dials}"
        pool += f", {self.mode}" * (modes != {"frozen"})
        metric = f", by {self.metric.title}" * (results.metrics != [ACCURACY])
        return (pool if self.pool_size else "stored predictions") + metric


def settings(results: Results) -> list[Setting]:
    rows = _settings(results).drop_duplicates().itertuples(index=False)
    return [Setting(pool, size, mode, m) for pool, size, mode in rows for m in results.metrics]


def _settings(results: Results) -> pd.DataFrame:
    """Stored predictions are compared whatever their numbers of members, as a pool of size 0."""
    table = results.table[_SETTING]
    stored = [pool["name"] for pool in results.study["pools"] if pool["kind"] == STORED]
    return table.assign(pool_size=table["pool_size"].mask(table["pool"].isin(stored), 0))


def reference(results: Results, runs: pd.DataFrame) -> str:
    """The method to compare with the rest: the study's choice, or else the first."""
    methods = [name for name in results.labels if name in set(runs["method"])]
    return results.study["reference"] if results.study["reference"] in methods else methods[0]


def paired(runs: pd.DataFrame, column: str) -> pd.DataFrame:
    """A column for each method, and a row for each cell in which none of them failed."""
    cells = ["dataset", *_SETTING, "repeat"]
    table = runs.pivot_table(column, cells, "method", sort=False).dropna()
    return table * (100 if is_percent(column) else 1)


def by_dataset(runs: pd.DataFrame, column: str, *also: str) -> pd.DataFrame:
    """`paired`, averaged within each dataset and within each value of the columns in `also`."""
    return paired(runs, column).groupby(["dataset", *also], sort=False).mean()


def means(results: Results, scores: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """The mean of each table of `by_dataset`, as a column. The rows are the methods' labels."""
    table = pd.DataFrame({name: table.mean() for name, table in scores.items()})
    return table.reindex(scores["test"].columns).rename(index=results.labels)


def summary(results: Results, setting: Setting) -> pd.DataFrame:
    """A row for each method, best test rank first."""
    runs, metric = setting.runs(results), setting.metric
    scored = {
        "selection": "Selection",
        "test": "Test",
        "random_subset_test": "Random test",
        "full_pool_test": "Whole pool test",
    }
    scores = {what: by_dataset(runs, metric.column(what)) for what in scored}
    table = {
        "Size": by_dataset(runs, "size").mean(),
        **{title + " %" * metric.is_percent: scores[what].mean() for what, title in scored.items()},
        **{f"{r.title()} rank": statistics.mean_ranks(metric.sign * scores[r]) for r in ROWS},
        "Disagreement": by_dataset(runs, "disagreement").mean(),
        "Evaluations": by_dataset(runs, "n_evaluations").mean(),
        "Median CPU ms": 1000 * runs.groupby("method")["seconds"].median(),
    }
    by_method = pd.DataFrame(table, index=runs["method"].unique())
    return labelled(results, by_method.sort_values("Test rank", kind="stable"))


def clear_leads(results: Results, setting: Setting, rows: str) -> pd.DataFrame:
    """By dataset and method: 1 where the corrected t-test has the reference ahead, -1 behind."""

    def lead(differences: pd.Series) -> float:
        t, p = statistics.paired_t(differences, results.test_to_train)
        return np.sign(t) if p < statistics.ALPHA else 0

    runs, metric = setting.runs(results), setting.metric
    cells = metric.sign * paired(runs, metric.column(rows))
    leads = cells.rsub(cells[reference(results, runs)], axis="index")
    return leads.groupby("dataset", sort=False).agg(lead)


def comparison(results: Results, setting: Setting, rows: str) -> pd.DataFrame:
    """The reference's lead over each other method, on the "selection" or the "test" rows."""
    runs, metric = setting.runs(results), setting.metric
    scores = metric.sign * by_dataset(runs, metric.column(rows))
    table = statistics.compare(scores, reference(results, runs))
    clear = clear_leads(results, setting, rows).items()
    shown = {
        "Difference": table["difference"],
        "95% low": table["low"],
        "95% high": table["high"],
        "Win/tie/loss": [f"{r.wins}/{r.ties}/{r.losses}" for r in table.itertuples()],
        "Paired t p": table["t_p"],
        "Wilcoxon-Holm p": table["holm_p"],
        "Corrected t wins/losses": {name: f"{sum(c > 0)}/{sum(c < 0)}" for name, c in clear},
    }
    return labelled(results, pd.DataFrame(shown, index=table.index))


def size_curves(runs: pd.DataFrame, metric: StudyMetric) -> dict[str, pd.DataFrame]:
    """For each kind of rows, the mean score by mean size, with a column for each series."""
    series = runs.get("series", runs["method"]).groupby(runs["method"]).first()
    sizes = by_dataset(runs, "size").mean()
    prunes = (runs["size"] < runs["pool_size"]).groupby(runs["method"]).any()
    sizes = sizes[prunes[sizes.index]] if prunes.any() else sizes

    def mean(what: str) -> pd.Series:
        return by_dataset(runs, metric.column(what)).mean()[sizes.index]

    curves = {}
    for rows in ROWS:
        points = pd.DataFrame({"series": series[sizes.index], "size": sizes, "mean": mean(rows)})
        curves[rows] = points.pivot_table("mean", "size", "series")[points["series"].unique()]
        curves[rows]["Whole pool"] = mean(f"full_pool_{rows}").mean()
    curves["test"]["Random subsets"] = mean("random_subset_test").groupby(sizes).mean()
    return curves


def labelled(results: Results, by_method: pd.DataFrame) -> pd.DataFrame:
    """A table indexed by method, with the methods' labels as its first column instead."""
    return by_method.rename(index=results.labels).rename_axis("Method").reset_index()


def caveats(results: Results) -> list[str]:
    """What a reader must know before trusting the tables."""
    found = []
    if not results.manifest["finished"]:
        found.append("This study was stopped early. Run the same command again to finish it.")
    if absent := [name for name in results.manifest["curves"] if name not in results.curves]:
        found.append(f"Some figures are left out, for want of {absent[0]}.parquet.")
    for metric in results.metrics:
        if count := int(results.table[metric.column("test")].isna().sum()):
            found.append(
                f"{metric.heading} is undefined on the test rows of {counted(count, 'run')}, as "
                "happens where they hold one class. Those splits are left out; use fewer folds."
            )
    if results.failures:
        found.append(describe_failures(results))
        found.append("Where one method failed on a split, no method is compared on that split.")
    return found


def describe_splits(results: Results) -> str:
    """Which datasets were not split at random, if any."""
    how = {
        "groups": "Copies, or rows of one group, stay together",
        "time": "The test rows are later ones",
    }
    names = {kind: [n for n, s in results.splits.items() if s["kind"] == kind] for kind in how}
    return " ".join(f"{how[kind]} in {', '.join(names[kind])}." for kind in how if names[kind])


def describe_failures(results: Results) -> str:
    """A line for each method and cause, with the first place where it occurred."""
    failures = pd.DataFrame(results.failures)
    groups = failures.groupby(["method", "error"], sort=False)["dataset"].agg(["size", "first"])
    lines = [
        f"  {method}, {counted(count, 'run')} (first on {dataset}): {error}"
        for (method, error), count, dataset in groups.head(10).itertuples()
    ]
    heading = f"Failed: {len(failures)} of {len(failures) + len(results.table)} runs."
    return "\n".join([f"{heading} The manifest lists them, and a new run retries them.", *lines])
