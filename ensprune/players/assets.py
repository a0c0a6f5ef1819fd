"""A player's HTML, CSS and JavaScript, put together from its own folder and `shared`."""

from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Environment, FileSystemLoader
from numpy.typing import NDArray

from ensprune.figures import theme

_FOLDER = Path(__file__).parent
_TEMPLATES = Environment(loader=FileSystemLoader(_FOLDER), autoescape=True)
_LOOKS = ("selection", "test", "optimum", "good", "bad", "kept", "dropped")

COLORS = {name: getattr(theme, name.upper()).color for name in _LOOKS}


class Sources(NamedTuple):
    html: str
    css: str
    js: str


@cache
def sources(name: str) -> Sources:
    """The files of the player in that folder. Its scripts are joined as one module."""

    def joined(pattern: str) -> str:
        files = [
            file for part in ("shared", name) for file in sorted((_FOLDER / part).glob(pattern))
        ]
        return "\n".join(file.read_text(encoding="utf-8") for file in files)

    html = _TEMPLATES.get_template(f"{name}/panels.html").render()
    return Sources(html, joined("*.css"), joined("*.js"))


def whole_page(name: str, data: dict[str, Any], heading: str = "", **position: str) -> str:
    """One HTML file that holds the player and its data, and asks for nothing else."""
    data = {**data, "colors": COLORS, "cue": {"serial": 0, "position": position}}
    page = _TEMPLATES.get_template("shared/page.html")
    return page.render(name=name, sources=sources(name), data=data, heading=heading)


def as_lines(grid: NDArray[Any]) -> list[str]:
    """Small whole numbers as a string for each line, whose characters count from "0"."""
    return ["".join(map(chr, line)) for line in (grid.astype(int) + ord("0")).tolist()]
