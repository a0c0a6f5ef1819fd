"""Writing a file whole or not at all, and keeping a user's text as text wherever it is shown."""

from __future__ import annotations

import html
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def write_atomically(path: Path, content: bytes) -> None:
    """A reader finds the old file or the new one, even if the disk fills or the writer dies."""
    path = path.resolve()
    with tempfile.TemporaryDirectory(prefix=".writing-", dir=path.parent) as folder:
        draft = Path(folder, path.name)
        draft.write_bytes(content)
        draft.replace(path)


def printable(text: str) -> str:
    """The text with its control characters spelt out, so that a terminal only shows it."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def html_facts(facts: dict[str, str]) -> str:
    """A result as a notebook shows it: a row for each fact."""
    cell = 'style="text-align: left"'
    rows = (
        f"<tr><th {cell}>{html.escape(name)}</th><td {cell}>{html.escape(text)}</td></tr>"
        for name, text in facts.items()
    )
    return f"<table>{''.join(rows)}</table>"


def html_frame(page: str, title: str) -> str:
    """A whole page inside a notebook's, where its styles and scripts keep to themselves."""
    style = "width: 100%; height: 720px; border: 0"
    title, page = html.escape(title), html.escape(page)
    return f'<iframe title="{title}" style="{style}" srcdoc="{page}"></iframe>'


def spreadsheet_csv(table: pd.DataFrame) -> str:
    """The table as CSV in which no text can be taken for a formula."""
    return table.map(_defuse).rename(columns=_defuse).to_csv(index=False)


def _defuse(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell
