"""Every table and figure of a study, named and captioned, for the report and the dashboard.

Which ones a study gets depends on what it holds, so a user's copy of a study gets them too.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial

import pandas as pd
import plotly.graph_objects as go

from ensprune._words import counted
from ensprune.figures import studies as plots
from ensprune.runs.comparison import N_RANDOM_SUBSETS
from ensprune.studies import estimates, statistics, tables
from ensprune.studies.papers import paper_tables
from ensprune.studies.results import Results
from ensprune.studies.tables import ROWS, Setting

Scores = dict[str, pd.DataFrame]  # by kind of rows, then by dataset and method
Named = Iterator[tuple[str, "Exhibit"]]

_SLUG_LENGTH = 100
_OVER_SPLITS = "the corrected resampled t-test"
_OVER_DATASETS = "Wilcoxon's test over the datasets with Holm's correction"


@dataclass(frozen=True)
class Exhibit:
    """A table or a figure, made on demand. Title and caption are plain text.

    Attributes:
        printed: The table in another form, for LaTeX.
    """

    title: str
    caption: str
    make: Callable[[], pd.DataFrame | go.Figure]
    printed: Exhibit | None = None


def setting_exhibits(results: Results, setting: Setting) -> dict[str, Exhibit]:
    """The comparison of the methods on one kind of pool, by a short name for each part."""
    runs = setting.runs(results)
    if tables.paired(runs, setting.metric.column("test")).empty:
        return {}
    scores = paper_tables.side_by_side(results, setting)
    parts = (_side_by_side, _tests, _by_dataset)
    return dict(named for part in parts for named in part(results, setting, scores))


def _side_by_side(results: Results, setting: Setting, scores: Scores) -> Named:
    runs, metric = setting.runs(results), setting.metric
    n_splits = len(tables.paired(runs, metric.column("test")))
    extent = f"Means over {counted(n_splits, 'split')} of {counted(len(scores['test']), 'dataset')}"

    def by_method() -> go.Figure:
        by_chance = tables.by_dataset(runs, metric.column("random_subset_test"))
        return plots.score_by_method(tables.means(results, scores | {"random": by_chance}), metric)

    def by_size() -> go.Figure:
        if "series" in runs and (runs["series"] != runs["method"]).any():
            named = runs.assign(series=results.series_labels(runs))
            return plots.size_curves(tables.size_curves(named, metric), metric)
        sizes = dict.fromkeys(ROWS, tables.by_dataset(runs, "size"))
        sizes["published"] = paper_tables.published(results, setting, "size")
        means = tables.means(results, scores)
        return plots.size_against_score(means, tables.means(results, sizes), metric)

    trained_on = " Where the pool trains on all rows but the test rows, those select."
    yield "accuracy", Exhibit(
        f"{metric.heading} of each method",
        f"{extent}, with {runs['selection_rows'].median():,.0f} selection rows and "
        f"{runs['test_rows'].median():,.0f} test rows at the median. A method chooses on the "
        "selection rows, so only the test rows say how well it will do."
        + trained_on * bool(runs["selects_on_training_rows"].any()),
        by_method,
    )  # fmt: skip
    random = (
        f"Random is the mean of {N_RANDOM_SUBSETS} subsets of the method's size, drawn from its "
        "pool in each run. Ranks are means over the datasets, and 1 is best."
    )
    test = _OVER_DATASETS if len(scores["test"]) > 1 else _OVER_SPLITS
    printed = Exhibit(
        "Summary",
        f"{_legend(results, setting)} by {test}. Means and deviations are averaged over the "
        f"datasets. {random} Random and Rank are on the test rows.",
        partial(estimates.summary, results, setting),
    )
    make = partial(paper_tables.summary_beside_published, results, setting)
    yield "summary", Exhibit("Summary", random, make, printed)
    title = _numbered(results, setting, "Fig. 3", f"Size against {metric.title}")
    better = "Up" if metric.greater_is_better else "Down"
    yield "sizes", Exhibit(title, f"{extent}. {better} and to the left is better.", by_size)


def _tests(results: Results, setting: Setting, scores: Scores) -> Named:
    (n_datasets, n_methods), metric = scores["test"].shape, setting.metric
    chief = results.labels[tables.reference(results, setting.runs(results))]
    for rows in ROWS if n_methods > 1 and n_datasets > 1 else ():
        merits = metric.sign * scores[rows].rename(columns=results.labels)
        yield f"ranks_{rows}", ranks_exhibit("Ranks", rows, merits)
        title = f"Tests of {chief} against each method, {rows} rows"
        yield f"tests_{rows}", Exhibit(
            _numbered(results, setting, "Table 7", title),
            f"How far {chief} is ahead of the method, in "
            f"{'points' if metric.is_percent else metric.title}. Intervals and p-values are "
            f"two-sided, over the {n_datasets} datasets' means. The last column counts the "
            f"datasets where {_OVER_SPLITS} finds a difference at 5%.",
            partial(paper_tables.comparison_beside_published, results, setting, rows),
        )  # fmt: skip
        if n_methods > 2 and n_datasets >= statistics.FEWEST_DATASETS:
            title = f"Nemenyi p-values, {rows} rows"
            caption = "For each pair of methods, from their mean ranks."
            yield f"nemenyi_{rows}", Exhibit(title, caption, partial(_nemenyi, merits))


def _by_dataset(results: Results, setting: Setting, scores: Scores) -> Named:
    metric = setting.metric

    def labelled(table: pd.DataFrame, *, tally: bool) -> pd.DataFrame:
        table = paper_tables.with_tally(table, metric) if tally else table
        return table.rename(columns=results.labels).rename_axis("Dataset").reset_index()

    tally = "In percent. " * metric.is_percent + (
        "The last row counts the datasets where a method is best alone, shares the best figure, "
        "or is not best."
    )
    legend = f"{_legend(results, setting)} by {_OVER_SPLITS}"
    legend += f" or, in the last row, by {_OVER_DATASETS}." if len(scores["test"]) > 1 else "."
    for rows, table in scores.items():
        title = f"{metric.heading} by dataset, {rows}" + " rows" * (rows in ROWS)
        title = _numbered(results, setting, "Tables 5 and 6", title)
        printed = Exhibit(title, legend, partial(estimates.by_dataset, results, setting, rows))
        make = partial(labelled, table, tally=True)
        yield f"datasets_{rows}", Exhibit(title, tally, make, printed if rows in ROWS else None)
    title = _numbered(results, setting, "Tables 5 and 6", "Size by dataset")
    make = partial(labelled, tables.by_dataset(setting.runs(results), "size"), tally=False)
    yield "datasets_size", Exhibit(title, "The mean number of members kept.", make)


def ranks_exhibit(title: str, rows: str, scores: pd.DataFrame) -> Exhibit:
    ranking = statistics.ranking(scores)
    (chi_square, _), (f, _) = statistics.friedman(scores)
    found = f"Over {len(scores)} datasets, Friedman's χ² is {chi_square:.1f}"
    if ranking.by_shuffling:
        found += f" (p = {ranking.p:.2g}, by shuffling the ranks)"
    else:
        found += f" and Iman and Davenport's F is {f:.1f} (p = {ranking.p:.2g})"
    if len(scores) < statistics.FEWEST_DATASETS:
        caption = f"{len(scores)} datasets are too few to test whether the ranks differ."
    elif ranking.p < statistics.ALPHA:
        caption = (
            f"{found}: the methods differ. Two methods differ at 5% if their ranks are "
            f"{ranking.difference:.2f} apart, so that their whiskers do not overlap."
        )
    else:
        caption = f"{found}: no difference between the methods is shown."
    return Exhibit(f"{title}, {rows} rows", caption, partial(plots.ranks_diagram, ranking))


def _nemenyi(scores: pd.DataFrame) -> pd.DataFrame:
    return statistics.nemenyi(scores).rename_axis("Method").reset_index()


def _numbered(results: Results, setting: Setting, number: str, title: str) -> str:
    """The title, after its number in the SBAFDEP paper if it has one."""
    in_paper = paper_tables.is_in_paper(results, setting)
    return f"{number}: {title[0].lower()}{title[1:]}" if in_paper else title


def _legend(results: Results, setting: Setting) -> str:
    chief = results.labels[tables.reference(results, setting.runs(results))]
    return (
        f"Mean {setting.metric.title}{' in percent' * setting.metric.is_percent} ± the standard "
        "deviation over splits, with the best in bold. The mark • means worse than "
        f"{chief} and ∘ means better, at 5%"
    )


def slugs(titles: Iterable[str]) -> list[str]:
    """Distinct names for files and links, of letters and digits alone: titles hold users' text."""
    names: list[str] = []
    for title in titles:
        words = re.findall("[a-z0-9]+", title.lower().replace("'s ", " "))
        name = stem = "-".join(words)[:_SLUG_LENGTH]
        while name in names:
            name = f"{stem}-{len(names)}" if name == stem else f"{name}0"
        names.append(name)
    return names
