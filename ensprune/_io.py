"""Writing a file whole or not at all, and keeping a user's text as text wherever it is shown."""

from __future__ import annotations

import html
import os
import shutil
import time
import uuid
import zlib
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

_STALE_SECONDS = 1
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def write_atomically(path: Path, content: bytes) -> None:
    """A reader finds the old file or the new one, even if the disk fills or the writer dies."""
    target = path.resolve()
    stem = f".writing-{zlib.crc32(os.fsencode(target.name)):08x}-"
    draft = target.with_name(stem + uuid.uuid4().hex)
    try:
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            file.write(content)
        draft.replace(target)
    except OSError as error:
        raise type(error)(f"Cannot write {path}: {error.strerror or error}.") from error
    finally:
        draft.unlink(missing_ok=True)
    # Drafts of this file that killed writers left. A live writer may yet be about to use its own.
    for left in target.parent.glob(f"{stem}*"):
        with suppress(OSError):
            if time.time() - left.stat().st_mtime > _STALE_SECONDS:
                left.unlink()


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
