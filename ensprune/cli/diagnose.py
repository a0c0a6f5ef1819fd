"""`ensprune diagnose`."""

import shlex
import sys
from contextlib import redirect_stdout
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from ensprune.cli import prune
from ensprune.cli.prune_options import RECIPE, check_together
from ensprune.cli.reading import reading_options

# Those of the options of `ensprune prune` that say what the pool and its rows are.
_SHARED = (
    *("source", "target", "predictions", "model", "regression", "metric", "positive", "id_column"),
    *("truth_file", "class_names", "sample_weight", "groups", "split", "no_shuffle"),
    *("assume_unseen", *RECIPE, "seed", "as_json", "report"),
)


class _Command(click.Command):
    """Keeps the words that name the pool, for the pruning that the report suggests."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta["words"] = [
            word
            for before, word in zip(["", *args], args, strict=False)
            if before != "--report" and word.partition("=")[0] not in ("--report", "--json")
        ]
        return super().parse_args(ctx, args)


@click.command(
    "diagnose", cls=_Command, params=[p for p in prune.command.params if p.name in _SHARED]
)
@reading_options
def command(**options: Any) -> None:
    """Say whether the vote pays, who is redundant, and what to do next.

    SOURCE is the members' predictions in one file or several; or a table or a name from `ensprune
    datasets`, for a pool to train on or a --model to ask.
    """
    options = prune.command.make_context("prune", ["-"]).params | options
    words = click.get_current_context().meta["words"]

    from ensprune.cli.outputs import check_outputs, then_print

    check_outputs({"report": (".html",)}, options)
    if _seems_predictions(options):
        options["predictions"], words = True, [*words, "--predictions"]
    check_together(options)
    with redirect_stdout(sys.stderr):  # a user's code may print as it loads or predicts
        found = _diagnose(options)
    with then_print(replace(found, command=shlex.join(["ensprune", "prune", *words])), options):
        pass


def _seems_predictions(options: dict[str, Any]) -> bool:
    from ensprune.datasets.readers import limits
    from ensprune.datasets.readers.files import read_sheets
    from ensprune.datasets.readers.outputs import holds_predictions
    from ensprune.datasets.readers.sheet import Options

    files = list(options["source"])
    is_told = options["predictions"] or any(options[n] is not None for n in ("model", *RECIPE))
    if is_told or not all(Path(file).is_file() for file in files):
        return False
    if options["truth_file"] or options["id_column"] or options["class_names"]:
        return True
    given = Options(options["target"], **options["reading"])
    return holds_predictions(read_sheets(files, given, limits.MAX_PREDICTION_CELLS))


def _diagnose(options: dict[str, Any]) -> Any:
    from sklearn.frozen import FrozenEstimator

    from ensprune.cli.prune_files import read_arguments
    from ensprune.runs.panels.diagnosis import ask_unseen, diagnose
    from ensprune.runs.rows import Rows

    given = read_arguments(options)
    model, metric, seed = given["model"], given["metric"], given["random_state"]
    how = {name: given[name] for name in ("split", "shuffle", "pos_label")}
    rows = Rows.of(given["data"], **how, fitted=model is not None)
    if not rows.holds_outputs:
        pool = given["pool"] if model is None else FrozenEstimator(model)
        rows = ask_unseen(rows, pool, metric, seed, given["assume_unseen"])
    return diagnose(rows, metric, seed)
