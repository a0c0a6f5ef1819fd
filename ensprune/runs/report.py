"""What every report is: a verdict and its evidence, as text, as JSON and as one HTML page."""

from __future__ import annotations

import math
import textwrap
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ensprune._io import html_frame, printable, write_atomically

_WIDTH = 88

TextTable = list[tuple[str, ...]]  # the first row holds the headings


class Section(NamedTuple):
    """Paragraphs and tables of plain text. Only the HTML page shows the heading."""

    heading: str
    blocks: Sequence[str | TextTable]


class Report(ABC):
    """Print it, show it in a notebook, or call `to_dict` or `save`."""

    @property
    @abstractmethod
    def title(self) -> str:
        """What was done, and to what."""

    @property
    @abstractmethod
    def verdict(self) -> str:
        """What to conclude, in a few sentences."""

    @abstractmethod
    def sections(self) -> list[Section]:
        """The evidence for the verdict."""

    @abstractmethod
    def _facts(self) -> dict[str, Any]: ...

    def to_dict(self) -> dict[str, Any]:
        """What the command prints with `--json`. An undefined figure is None."""
        return _plain({**self._facts(), "verdict": self.verdict})

    def to_html(self) -> str:
        """The report as one page that needs no network."""
        from ensprune.report.page import report_page  # Plotly loads only for those who draw

        return report_page(self)

    def save(self, path: str | Path) -> None:
        """Write the page of `to_html` to `path`."""
        write_atomically(Path(path), self.to_html().encode())

    def to_text(self, reword: Callable[[str], str] = str) -> str:
        """What printing it shows, with each paragraph passed through `reword`."""
        blocks = [self.verdict, *(block for part in self.sections() for block in part.blocks)]
        parts = (_paragraph(reword(b)) if isinstance(b, str) else text_table(b) for b in blocks)
        return "\n\n".join(parts)

    def __repr__(self) -> str:
        return self.to_text()

    def _repr_html_(self) -> str:
        return html_frame(self.to_html(), self.title)


def _paragraph(text: str) -> str:
    return textwrap.fill(printable(text), _WIDTH, break_on_hyphens=False)


def text_table(rows: TextTable) -> str:
    cells = [[printable(cell) for cell in row] for row in rows]
    first, *others = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join(
        "   ".join([row[0].ljust(first), *map(str.rjust, row[1:], others)]).rstrip()
        for row in cells
    )


def _plain(value: Any) -> Any:
    """JSON has no arrays of NumPy's, no NaN and no infinity."""
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: _plain(part) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(part) for part in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
