"""Recompute the docs' tables from the shipped results: `python -m docs.tools.update_studies`."""

import re
from pathlib import Path

import pandas as pd

from docs.tools import distill_tables, shrink_tables
from ensprune.studies.papers import paper_tables
from ensprune.studies.papers.reproduction import CLAIMS, claims_markdown, markdown_table
from ensprune.studies.results import Results, shipped
from ensprune.studies.tables import ROWS, by_dataset, labelled, settings

PAGES = [Path(__file__).parents[1] / f"{n}.md" for n in ("reproduction", "distill", "trimming")]

_BLOCK = re.compile(r"(<!-- computed: (\S+) -->\n).*?(<!-- end -->)", re.DOTALL)


def updated(page: str) -> str:
    """The page with each block between `<!-- computed: NAME -->` and `<!-- end -->` made anew."""
    return _BLOCK.sub(lambda found: f"{found[1]}{block(found[2])}\n{found[3]}", page)


def block(name: str) -> str:
    if name in CLAIMS:
        return claims_markdown(name)
    if name in shrink_tables.TABLES:
        return markdown_table(shrink_tables.TABLES[name]())
    if name == "extent":
        return markdown_table(extent())
    make, study = {
        "methods": (method_table, "sbafdep"),
        "reading": (closest_reading, "sbafdep"),
        "accuracy": (distill_tables.accuracy_table, "distill"),
        "ranks": (distill_tables.ranks_table, "distill"),
        "own-size": (distill_tables.own_size_table, "distill-own-size"),
        "tolerance": (distill_tables.tolerance_table, "distill-own-size"),
    }[name]
    return markdown_table(make(shipped(study)))


def extent() -> pd.DataFrame:
    rows = [
        {
            "Study": f"`{name}`",
            "Datasets": len(results.study["datasets"]),
            "Splits of each": results.study["repeats"],
            "Runs of a method": f"{len(results.table):,}",
            "Failed": len(results.failures),
        }
        for name, results in zip(CLAIMS, map(shipped, CLAIMS), strict=True)
    ]
    return pd.DataFrame(rows)


def method_table(results: Results) -> pd.DataFrame:
    """The means of Tables 5 and 6 beside ours."""
    columns = {}
    for setting in settings(results):
        scores = paper_tables.side_by_side(results, setting)
        columns["Published"] = scores["published"].mean()
        columns["Published size"] = paper_tables.published(results, setting, "size").mean()
        columns |= {f"{setting.pool.title()}, {rows}": scores[rows].mean() for rows in ROWS}
        columns[f"{setting.pool.title()}, size"] = by_dataset(setting.runs(results), "size").mean()
    return labelled(results, pd.DataFrame(columns).sort_values("Published", ascending=False))


def closest_reading(results: Results) -> pd.DataFrame:
    """How far Tables 5 and 6 are from each of our four figures, in points."""
    table = []
    for setting in settings(results):
        scores = paper_tables.side_by_side(results, setting)
        for rows in ROWS:
            gaps = scores[rows] - scores["published"]
            by_method, by_cell = gaps.mean().abs().mean(), gaps.abs().mean(axis=None)
            table.append((f"{setting.pool} inputs, {rows} rows", by_method, by_cell))
    columns = ["Our figure", "Gap in a method's mean", "Gap for one method on one dataset"]
    return pd.DataFrame(table, columns=columns)


if __name__ == "__main__":
    for path in PAGES:
        path.write_text(updated(path.read_text(encoding="utf-8")), encoding="utf-8")
