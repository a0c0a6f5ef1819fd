"""`ensprune pruners`."""

import click
from rich.console import Console
from rich.table import Table


@click.command("pruners")
def command() -> None:
    """List the pruning methods, with their parameters."""
    from ensprune.pruners import get_pruner, list_pruners

    table = Table(box=None, pad_edge=False)
    table.add_column("Name", no_wrap=True, style="bold")
    for heading in ("Method", "Fidelity", "Parameters"):
        table.add_column(heading, overflow="fold")
    for name in list_pruners():
        pruner = get_pruner(name)
        settings = [key for key in pruner.get_params(deep=False) if key != "random_state"]
        table.add_row(name, pruner.label, pruner.fidelity, ", ".join(settings))
    Console(markup=False, highlight=False).print(table)
