"""A study's report: one HTML file that needs no network, and its parts as files for a paper."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
from plotly.offline import get_plotlyjs

from ensprune._io import printable, spreadsheet_csv, write_atomically
from ensprune.report.bibtex import bibliography
from ensprune.report.cells import column_text
from ensprune.report.exhibits import Exhibit, setting_exhibits, slugs
from ensprune.report.latex import COLUMN, PAGE, latex_table
from ensprune.report.paper_exhibits import paper_exhibits
from ensprune.report.templating import figure_html, render
from ensprune.report.vector import vector_files
from ensprune.studies.folder import REPORT_PARTS, report_parts
from ensprune.studies.results import Results
from ensprune.studies.tables import caveats, settings


class _Part(NamedTuple):
    name: str
    exhibit: Exhibit
    html: str
    printed_caption: str
    is_table: bool


def write_report(results: Results, folder: Path) -> Path:
    """Write report.html, results.csv, methods.bib, tables/ and figures/; return the first."""
    results = _as_text(results)
    for room in ("tables", "figures"):
        (folder / room).mkdir(parents=True, exist_ok=True)
    found = list(_sections(results))
    names = iter(slugs(f"{prefix} {e.title}" for _, prefix, exhibits in found for e in exhibits))
    sections = [
        (heading, [_write_part(exhibit, next(names), folder) for exhibit in exhibits])
        for heading, _, exhibits in found
    ]
    _drop_earlier_parts(folder, [part.name for _, parts in sections for part in parts])
    page = {"results": results, "caveats": caveats(results), "plotly": get_plotlyjs()}
    for name, text in {
        "results.csv": spreadsheet_csv(results.table),
        "methods.bib": bibliography(results),
        "tables/all.tex": render("all.tex", sections=sections),
        "report.html": render("report.html", sections=sections, **page),
    }.items():
        write_atomically(folder / name, text.encode())
    return folder / "report.html"


def _drop_earlier_parts(folder: Path, names: list[str]) -> None:
    """The last report's tables and figures that this one lacks could be taken for its own."""
    for file in report_parts(folder, but=names):
        (folder / file).unlink(missing_ok=True)
    write_atomically(folder / REPORT_PARTS, "\n".join(names).encode())


def _as_text(results: Results) -> Results:
    """With the control characters in its names spelt out: XML cannot hold them, nor a page show."""

    def spelt(value: Any) -> Any:
        if isinstance(value, pd.DataFrame):
            texts = value.select_dtypes(exclude=["number", "bool"]).drop(
                columns=["members", "weights"], errors="ignore"
            )
            return value.assign(**texts.map(spelt)).rename(columns=spelt)
        if isinstance(value, dict):
            return {spelt(key): spelt(item) for key, item in value.items()}
        if isinstance(value, list):
            return [spelt(item) for item in value]
        return printable(value) if isinstance(value, str) else value

    return Results(spelt(results.manifest), spelt(results.table), spelt(results.curves))


def _sections(results: Results) -> Iterator[tuple[str, str, list[Exhibit]]]:
    if exhibits := paper_exhibits(results):
        yield "The papers' tables and figures", "", exhibits
    for setting in settings(results):
        title = setting.title(results)
        if exhibits := list(setting_exhibits(results, setting).values()):
            yield f"The methods on the {title}", title, exhibits


def _write_part(exhibit: Exhibit, name: str, folder: Path) -> _Part:
    content = exhibit.make()
    if not isinstance(content, pd.DataFrame):
        for suffix, drawing in vector_files(content).items():
            write_atomically(folder / "figures" / f"{name}.{suffix}", drawing)
        return _Part(name, exhibit, figure_html(content, name), exhibit.caption, is_table=False)

    printed = exhibit.printed.make() if exhibit.printed else content
    caption = (exhibit.printed or exhibit).caption
    for ending, text in {
        ".csv": spreadsheet_csv(content),
        ".tex": latex_table(printed, f"{exhibit.title}. {caption}", PAGE),
        "-narrow.tex": latex_table(printed, f"{exhibit.title}. {caption}", COLUMN),
    }.items():
        write_atomically(folder / "tables" / f"{name}{ending}", text.encode())
    html = content.apply(column_text).to_html(index=False, border=0)
    return _Part(name, exhibit, html, caption, is_table=True)
