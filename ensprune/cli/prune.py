"""`ensprune prune`."""

import sys
from contextlib import redirect_stdout
from typing import Any

import click

from ensprune.cli.prune_options import PruneCommand, check_together, prune_options


@click.command("prune", cls=PruneCommand)
@click.argument("source", nargs=-1, required=True)
@prune_options
def command(**options: Any) -> None:
    """Prune a pool, and say what that saved and what it cost.

    SOURCE is a table, a name from `ensprune datasets`, or with --predictions one file or several.
    """
    check_together(options)

    from ensprune.cli.outputs import check_outputs, then_print
    from ensprune.cli.prune_files import SUFFIXES, read_arguments, write_files
    from ensprune.runs.pruning import prune

    check_outputs(SUFFIXES, options)
    with redirect_stdout(sys.stderr):  # a user's code may print as it loads or predicts
        arguments = read_arguments(options)
        run = prune(**arguments)
    with then_print(run.report, options), redirect_stdout(sys.stderr):
        write_files(run, arguments["data"], options)
