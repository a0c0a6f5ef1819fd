"""The tables of docs/trimming.md, from what `benchmarks/shrink_study.py` wrote.

Splits are averaged first, so the unit of every mean and interval is the dataset.
"""

from functools import cache

import pandas as pd

from ensprune._words import in_bytes
from ensprune.studies.config import FOLDER
from ensprune.studies.statistics import mean_interval

RESULTS = FOLDER / "shrink-results.csv"
RATIOS = (30, 100, 300)
NAMES = {
    "auto": "`auto`",
    "trim": "`trim`",
    "members": "`members`",
    "student": "`student`",
    "retrain": "`retrain`",
    "small_forest": "A forest retrained to the size",
}

_SPLIT = ["dataset", "split", "with_train"]


@cache
def runs() -> pd.DataFrame:
    """Each line with its `change` against its forest: in points, or in per cent of the RMSE."""
    table = pd.read_csv(RESULTS)
    forests = table.query("strategy == 'forest'").set_index(_SPLIT)
    table = table.join(forests[["test", "test_log_loss", "n_bytes"]].add_prefix("full_"), _SPLIT)
    scale = table.full_test.where(table.group == "regression", 1)
    return table.assign(change=100 * (table.test - table.full_test) / scale)


def changes(group: str, strategy: str, ratio: int, with_train: bool = True) -> pd.Series:
    """By dataset."""
    own = "group == @group and strategy == @strategy and ratio == @ratio"
    return runs().query(f"{own} and with_train == @with_train").groupby("dataset").change.mean()


def intervals() -> pd.DataFrame:
    """On the large datasets, with their training rows: `auto` against the forest and two rivals."""

    def row(ratio: int) -> list[str]:
        own = changes("large", "auto", ratio)
        leads = (own - changes("large", rival, ratio) for rival in ("small_forest", "retrain"))
        return [f"1/{ratio}", _span(own), *(_span(lead.dropna()) for lead in leads)]

    rivals = ("the whole forest", "a retrained forest", "a retrained boosted model")
    return pd.DataFrame(map(row, RATIOS), columns=["Bytes", *map("Against {}".format, rivals)])


def strategies(*parts: tuple[str, str, bool]) -> pd.DataFrame:
    """For each (title, group, with_train), every strategy's mean change at each size."""
    rows = []
    for title, group, with_train in parts:
        n_datasets = len(changes(group, "forest", 1, with_train))
        for strategy, name in NAMES.items():
            found = [changes(group, strategy, ratio, with_train) for ratio in RATIOS]
            if any(map(len, found)):
                cells = [_mean(values, n_datasets) for values in found]
                rows.append((title * (strategy == "auto"), name, *cells))
    return pd.DataFrame(rows, columns=["Given", "Strategy", *(f"1/{ratio}" for ratio in RATIOS)])


def datasets() -> pd.DataFrame:
    """The large datasets one by one, as selection / test accuracy."""
    own = runs().query("group == 'large' and with_train")
    means = own.groupby(["strategy", "ratio", "dataset"])[["selection", "test", "n_bytes"]].mean()

    def scores(strategy: str, ratio: int) -> pd.Series:
        found = means.loc[strategy, ratio]
        return found.apply(lambda row: f"{100 * row.selection:.1f} / {100 * row.test:.1f}", axis=1)

    columns = {"Size": means.loc["forest", 1].n_bytes.map(in_bytes), "Forest": scores("forest", 1)}
    columns |= {f"1/{ratio}": scores("auto", ratio) for ratio in RATIOS}
    return pd.DataFrame(columns).reset_index(names="Dataset")


def choices() -> pd.DataFrame:
    """With training rows: what `auto` chose, its log loss, and what `max_loss=1` really lost."""
    columns = {}
    for group, own in runs().query("with_train").groupby("group"):
        auto, tolerant = own.query("strategy == 'auto'"), own.query("strategy == 'max_loss'")
        made_by = auto.made_by.value_counts(normalize=True)
        losses = auto.query("ratio == 100").groupby("dataset")[
            ["test_log_loss", "full_test_log_loss"]
        ]
        small, whole = losses.mean().mean()
        ratios = tolerant.full_n_bytes / tolerant.n_bytes
        columns[group.title()] = {
            "What `auto` chose": ", ".join(
                f"`{name}` {share:.0%}" for name, share in made_by.items()
            ),
            "Test log loss at 1/100, and the forest's": f"{small:.3f}, {whole:.3f}" * (small > 0),
            "`max_loss=1`: times smaller, median": f"{ratios.median():.0f}",
            "`max_loss=1`: change on test rows": _span(changes(group, "max_loss", 0)),
        }
    return pd.DataFrame(columns)[["Large", "Small", "Regression"]].reset_index(names="")


TABLES = {
    "shrink-intervals": intervals,
    "shrink-datasets": datasets,
    "shrink-choices": choices,
    "shrink-large": lambda: strategies(
        ("Training rows", "large", True), ("Unseen rows only", "large", False)
    ),
    "shrink-small": lambda: strategies(
        ("Training rows", "small", True), ("Unseen rows only", "small", False)
    ),
    "shrink-regression": lambda: strategies(("Training rows", "regression", True)),
}


def _span(values: pd.Series) -> str:
    return "{:+.2f} ({:+.2f} to {:+.2f})".format(*mean_interval(values))


def _mean(values: pd.Series, n_datasets: int) -> str:
    if values.empty:
        return "none fits"
    return f"{values.mean():+.2f}" + f" (on {len(values)})" * (len(values) < n_datasets)
