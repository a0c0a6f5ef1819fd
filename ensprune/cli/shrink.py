"""`ensprune shrink`."""

import json
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import click

from ensprune._io import write_atomically
from ensprune.cli import prune
from ensprune.cli.prune_options import INPUT
from ensprune.cli.reading import reading_options
from ensprune.shrinking.strategies import STRATEGIES

_AS_FOR_PRUNE = ("target", "model", "regression", "positive", "seed", "as_json", "save")


@click.command("shrink", params=[p for p in prune.command.params if p.name in _AS_FOR_PRUNE])
@click.argument("source")
@click.option("--train", type=INPUT, help="The rows that trained --model, to learn from.")
@click.option("--test", type=INPUT, help="Test on these rows, not on a part of SOURCE.")
@click.option("--max-bytes", metavar="SIZE", help="The budget, such as 50000, 50kB or 1.5MB.")
@click.option(
    "--max-loss",
    type=click.FloatRange(0),
    metavar="N",
    help="In place of a budget: lose at most N points of a score, or N per cent of a loss.",
)
@click.option("--metric", metavar="NAME", help="As for prune. Default: accuracy, or rmse.")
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
def command(source: str, **options: Any) -> None:
    """Shrink a forest to a budget in bytes, and say what that cost.

    SOURCE is a table, or a name from `ensprune datasets`. A --model must be a forest; without
    one, a forest is trained on a part of SOURCE.
    """
    _check_together(options)

    from ensprune.cli.outputs import check_output, tell
    from ensprune.cli.shrink_task import as_object, as_text, make_task, progress_teller
    from ensprune.ensembles.model_files import MODEL_SUFFIXES, model_bytes, saving_notes
    from ensprune.runs.report import _plain
    from ensprune.runs.trial import model_input

    save = options["save"]
    if save:
        inputs = filter(None, (options[name] for name in ("model", "train", "test")))
        check_output(save, MODEL_SUFFIXES, [Path(source), *inputs])
    with redirect_stdout(sys.stderr):  # a user's code may print as it loads or predicts
        task = make_task(source, options)
        run = task.run(progress_teller())
    for warning in run.warnings:
        tell(f"Warning: {warning}")
    try:  # the file first, as printing can fail; and if the file fails, the answer is still printed
        if save:
            suffix = save.suffix.lower()
            content = model_bytes(
                run.result.model, suffix, model_input(run.result._frontier.whole.model, task.data.X)
            )
            write_atomically(save, content)
            tell(f"Saved the small model to {save}, in {len(content):,} bytes")
            notes = saving_notes(run.result.model, suffix)
            if len(content) > (task.options["max_bytes"] or len(content)):
                notes.append(
                    f"The budget counts a pickle's bytes, and this {suffix} file is over it."
                )
            for note in notes:
                tell(f"Warning: {note}")
    finally:
        click.echo(json.dumps(_plain(as_object(task, run))) if options["as_json"] else as_text(run))


def _check_together(options: dict[str, Any]) -> None:
    if (options["max_bytes"] is None) == (options["max_loss"] is None):
        raise ValueError("Give either --max-bytes, such as 50kB, or --max-loss, such as 1.")
    if options["train"] and not options["model"]:
        raise ValueError("--train needs --model: without one, a part of SOURCE trains the forest.")
    if options["model"] and options["pool_size"] is not None:
        raise ValueError("--model and --pool-size cannot go together: no forest is trained.")
