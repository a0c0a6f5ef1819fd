"""The `ensprune` command. Each subcommand is the `command` of the module that bears its name."""

import io
import sys
import warnings
from importlib import import_module
from typing import Any

import click

from ensprune._io import printable
from ensprune._version import __version__
from ensprune.cli.outputs import in_flags

_SUBCOMMANDS = [
    "app",
    "datasets",
    "pruners",
    "diagnose",
    "prune",
    "shrink",
    "predict",
    "study",
    "report",
]


class _Mistake(click.ClickException):
    exit_code = 2

    def format_message(self) -> str:
        return "\n".join(map(printable, self.message.split("\n")))


class _Group(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return _SUBCOMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _SUBCOMMANDS:
            return None
        return import_module(f"{__name__}.{cmd_name}").command

    def invoke(self, ctx: click.Context) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):  # its encoding may lack a name's letters
            sys.stdout.reconfigure(errors="backslashreplace")
        try:
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Found unknown categories")  # a note names them
                return super().invoke(ctx)
        except BrokenPipeError:
            raise  # the reader left, which click ends quietly
        except (ValueError, OSError) as mistake:
            command = self.get_command(ctx, ctx.invoked_subcommand or "") or self
            raise _Mistake(in_flags(str(mistake), command)) from mistake
        except MemoryError as error:
            raise _Mistake(f"Memory ran out. Use fewer rows or members. {error}") from error


@click.group(cls=_Group, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="ensprune")
def main() -> None:
    """Explore and prune classifier ensembles."""
