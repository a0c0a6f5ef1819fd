"""`ensprune shrink`."""

import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from typing import Any

import click

from ensprune.cli import prune
from ensprune.cli.outputs import check_outputs, tell, then_print
from ensprune.cli.prune_options import INPUT
from ensprune.cli.reading import reading_options
from ensprune.shrinking.strategies import STRATEGIES

_FOR_READERS = ("target", "sample_weight", "groups")
_AS_FOR_PRUNE = (
    *_FOR_READERS,
    "model",
    "regression",
    "metric",
    "positive",
    "split",
    "no_shuffle",
    "assume_unseen",
    "seed",
    "as_json",
    "report",
    "save",
)
_PROGRESS_STEP = 0.1


@click.command("shrink", params=[p for p in prune.command.params if p.name in _AS_FOR_PRUNE])
@click.argument("source")
@click.option("--train", type=INPUT, help="The rows that trained --model, to learn from.")
@click.option("--test", type=INPUT, help="Test on these rows, not on a part of SOURCE.")
@click.option(
    "--max-bytes", metavar="SIZE", help="The budget, such as 50kB, in the format of --save."
)
@click.option(
    "--max-loss",
    type=click.FloatRange(0),
    metavar="N",
    help="In place of a budget: the smallest model that can be shown to lose at most N points of "
    "a score, or N per cent of a loss.",
)
@click.option(
    "--strategy",
    type=click.Choice(["auto", *STRATEGIES]),
    default="auto",
    help="Default: auto, which tries them all.",
)
@click.option(
    "--pool-size", type=int, metavar="N", help="Without --model, the trees to train. Default: 200."
)
@reading_options
def command(**options: Any) -> None:
    """Shrink a forest to a budget in bytes, and say what that cost.

    SOURCE is a table, or a name from `ensprune datasets`. A --model must be a forest; without
    one, a forest is trained on a part of SOURCE.
    """
    if options["train"] and not options["model"]:
        raise ValueError("--train needs --model: without one, a part of SOURCE trains the forest.")
    if options["model"] and options["pool_size"] is not None:
        raise ValueError("--model and --pool-size cannot go together: no forest is trained.")

    from ensprune._io import write_atomically
    from ensprune.ensembles.model_files import MODEL_SUFFIXES
    from ensprune.shrinking.task import shrink_table

    check_outputs({"save": MODEL_SUFFIXES, "report": (".html",)}, options)
    with redirect_stdout(sys.stderr):  # a user's code may print as it loads or predicts
        report = shrink_table(**_read_arguments(options))
    with then_print(report, options), redirect_stdout(sys.stderr):
        if path := options["save"]:
            write_atomically(path, content := report.model_file())
            tell(f"Saved the small model to {path}, in {len(content):,} bytes")


def _read_arguments(options: dict[str, Any]) -> dict[str, Any]:
    """Those of `shrink_table`."""
    from ensprune.cli.sources import find_label, is_regression, read_beside, read_model, read_source
    from ensprune.ensembles.model_files import check_format
    from ensprune.pools import make_pool
    from ensprune.runs.defaults import DEFAULT_POOL_SIZE
    from ensprune.runs.rows import Rows
    from ensprune.scoring.metrics import load_metric
    from ensprune.shrinking.result import Limit
    from ensprune.shrinking.search import forest_members

    limit = Limit.of(options["max_bytes"], options["max_loss"])
    metric = options["metric"] and load_metric(options["metric"])
    forest, sources, reading = (
        read_model(options, forest_members),
        [options["source"]],
        options["reading"],
    )
    n_trees = DEFAULT_POOL_SIZE if options["pool_size"] is None else options["pool_size"]
    file_format = options["save"].suffix.lower() if options["save"] else ".joblib"
    check_format(forest or make_pool("forest", n_trees), file_format)

    given = {name: options[name] for name in _FOR_READERS} | reading
    data = read_source(sources, forest, regression=is_regression(options, metric), **given)
    how = {"split": options["split"], "shuffle": not options["no_shuffle"]}
    rows = Rows.of(
        data, **how, pos_label=find_label(options["positive"], data), fitted=bool(forest)
    )
    arguments = {"rows": rows, "forest": forest or n_trees, "limit": limit, "metric": metric}
    for name in ("train", "test"):
        if options[name]:
            other = read_beside([options[name]], sources, data, forest, flag=f"--{name}", **reading)
            arguments[name] = Rows.of(other, **how, only_test=True)
    arguments |= {name: options[name] for name in ("strategy", "seed", "assume_unseen")}
    return arguments | {"file_format": file_format, "progress": _progress_teller()}


def _progress_teller() -> Callable[[str, float], None]:
    """Tells each new stage, and each further tenth of the work."""
    told = "", 0.0

    def progress(stage: str, share: float) -> None:
        nonlocal told
        if stage != told[0] or share >= told[1] + _PROGRESS_STEP:
            told = stage, share
            tell(f"{share:4.0%}  {stage}")

    return progress
