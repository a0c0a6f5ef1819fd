"""An axis with one place for each member."""

from collections.abc import Sequence
from typing import Any

from ensprune.figures.theme import plain

_MOST_NAMES = 15
_LONGEST_NAME = 13


def member_axis(names: Sequence[str]) -> dict[str, Any]:
    """Axis settings for traces placed at `plain(name)`. The names are shown while they fit."""
    short = [n if len(n) <= _LONGEST_NAME else f"{n[:6]}…{n[-6:]}" for n in names]
    return {
        "type": "category",
        "categoryorder": "array",
        "categoryarray": [plain(name) for name in names],
        "showgrid": False,
        "ticks": "",
        "showticklabels": len(names) <= _MOST_NAMES,
        "tickvals": [plain(name) for name in names[:_MOST_NAMES]],
        "ticktext": [plain(name) for name in short[:_MOST_NAMES]],
    }
