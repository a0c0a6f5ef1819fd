"""The entries of the site's page of methods, written from their classes."""

import inspect

from ensprune import Pruner, get_pruner
from ensprune.pruners.registry import BUILT_IN
from ensprune.pruners.settings import read_docstring


def entries() -> str:
    """A table of all the methods, and then a section for each, in Markdown."""
    pruners = {name: get_pruner(name) for name in BUILT_IN}
    rows = [
        [f"[`{name}`](#{name})", pruner.label, pruner.fidelity, "yes" * hasattr(pruner, "size")]
        for name, pruner in pruners.items()
    ]
    parts = ["## All methods"]
    parts.append(table(["Name", "Method", "Fidelity", "Takes `size`"], rows))
    parts += [section(name, pruner) for name, pruner in pruners.items()]
    return "\n\n".join(parts) + "\n"


def section(name: str, pruner: Pruner) -> str:
    cls = type(pruner)
    meanings: dict[str, str] = {}
    for ancestor in reversed(cls.__mro__):
        meanings |= read_docstring(ancestor)[1]
    rows = [
        [f"`{key}`", f"`{getattr(pruner, key)!r}`".replace("'", '"'), meanings.get(key, "")]
        for key in inspect.signature(cls).parameters
        if key != "random_state"
    ]
    parts = [
        f"### {name}",
        f"**{pruner.label}**, class `{cls.__name__}`. {read_docstring(cls)[0]}",
        f"Source: {pruner.citation} Fidelity: *{pruner.fidelity}*.",
    ]
    if rows:
        width = 3 if any(meaning for *_, meaning in rows) else 2
        parts.append(table(["Parameter", "Default", "Meaning"][:width], [r[:width] for r in rows]))
    if pruner.departures:
        parts += ["Departures and choices:", "\n".join(f"- {line}" for line in pruner.departures)]
    return "\n\n".join(parts)


def table(headings: list[str], rows: list[list[str]]) -> str:
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join(f"| {' | '.join(c.replace('|', '&#124;') for c in line)} |" for line in lines)
