"""What the commands print, and the files that they write."""

from __future__ import annotations

import ast
import json
import os
import re
import shlex
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ensprune._io import printable

if TYPE_CHECKING:
    from ensprune.runs.report import Report

_FLAGS = {"pos_label": "--positive", "random_state": "--seed", "kinds": "--kind"}
_ARGUMENT = re.compile(r"`(\w+)(?:=([^`]+))?`")


def in_flags(message: str, command: click.Command | None = None) -> str:
    """The message, with the arguments that it names, such as `split="time"`, as their flags."""
    command = command or click.get_current_context().command
    known = {flag for param in command.params for flag in param.opts}

    def spelt(argument: re.Match[str]) -> str:
        name, text = argument.groups()
        flag = _FLAGS.get(name, f"--{name.replace('_', '-')}")
        if flag not in known:
            return argument[0]
        try:
            value = True if text is None else ast.literal_eval(text)
        except (ValueError, SyntaxError):
            return f"{flag} {text}"
        values = [f"{k}={v}" for k, v in value.items()] if isinstance(value, dict) else [value]
        return " ".join(flag if v is True else f"{flag} {shlex.quote(str(v))}" for v in values)

    return _ARGUMENT.sub(spelt, message)


def tell(message: str) -> None:
    """Progress, a note or a warning, on stderr."""
    click.echo(printable(in_flags(message)), err=True)


@contextmanager
def then_print(report: Report, options: Mapping[str, Any]) -> Iterator[None]:
    """Files are written first, as printing can fail; and if one fails, the report is printed."""
    try:
        if path := options["report"]:
            report.save(path)
            tell(f"Saved the report to {path}")
        yield
    finally:
        click.echo(json.dumps(report.to_dict()) if options["as_json"] else report.to_text(in_flags))


def check_outputs(suffixes: Mapping[str, Iterable[str]], options: Mapping[str, Any]) -> None:
    """Raise a ValueError now for a file that could not be written after the work, or must not.

    `suffixes` has those that each option of output allows. Every other path is an input.
    """
    given = [value for name, value in options.items() if name not in suffixes]
    given = [each for value in given for each in (value if isinstance(value, tuple) else [value])]
    inputs = [Path(path) for path in given if isinstance(path, Path | str) and os.path.isfile(path)]  # noqa: PTH113
    paths = [(options[name], allowed) for name, allowed in suffixes.items() if options[name]]
    if len({path.resolve() for path, _ in paths}) < len(paths):
        raise ValueError("Two of the outputs name one file. Choose a name for each.")
    for path, allowed in paths:
        check_output(path, allowed, inputs)


def check_output(path: Path, suffixes: Iterable[str], inputs: Iterable[Path]) -> None:
    if path.exists() and any(source.exists() and path.samefile(source) for source in inputs):
        raise ValueError(f"{path} is an input, and would be overwritten. Choose another name.")
    if path.is_dir():
        raise ValueError(f"{path} is a folder. Name a file in it.")
    if path.suffix.lower() not in suffixes:
        raise ValueError(f"The name {path} must end in {' or '.join(suffixes)}.")
    folder = path.resolve().parent
    if not folder.is_dir():
        raise ValueError(f"There is no folder {folder}. Create it, or save elsewhere.")
    if not os.access(folder, os.W_OK) or (path.exists() and not os.access(path, os.W_OK)):
        raise ValueError(f"There is no permission to write {path}. Save elsewhere.")
