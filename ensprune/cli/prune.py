"""`ensprune prune`."""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import click

from ensprune._io import spreadsheet_csv, write_atomically
from ensprune.cli.prune_options import PruneCommand, check_together, prune_options


@click.command("prune", cls=PruneCommand)
@click.argument("source", nargs=-1, required=True)
@prune_options
def command(source: tuple[str, ...], **options: Any) -> None:
    """Prune a pool, and say what that saved and what it cost.

    SOURCE is a table, a name from `ensprune datasets`, or with --predictions one file or several.
    """
    check_together(options)

    from ensprune.cli.outputs import as_json, check_output, tell
    from ensprune.cli.prune_output import as_object, as_text
    from ensprune.cli.prune_task import make_task
    from ensprune.cli.sources import tell_notes
    from ensprune.datasets import read_like
    from ensprune.ensembles.model_files import MODEL_SUFFIXES, check_format
    from ensprune.runs.blending import blend_table, predictions_table
    from ensprune.runs.preparation import CLEAN_INPUT, PREPARATION_NOTE, preparation_lines

    save, save_predictions, save_blend = (
        options[name] for name in ("save", "save_predictions", "save_blend")
    )
    inputs = [*map(Path, source), *options["test"], *options["apply"]]
    inputs += filter(None, (options["model"], options["costs"]))
    for path in filter(None, (save, save_predictions, save_blend)):
        check_output(path, MODEL_SUFFIXES if path is save else (".csv",), inputs)
    if save_blend and save_predictions and save_blend.resolve() == save_predictions.resolve():
        raise ValueError("--save-blend and --save-predictions name one file. Choose two names.")
    suffix = save.suffix.lower() if save else ".joblib"

    with redirect_stdout(sys.stderr):  # a user's code may print as it loads or predicts
        method, task = make_task(source, options)
        if save:
            check_format(task.pool, suffix)
        notes = tell_notes(task.data, task.test)
        run = task.run()
        report = run.report(task.seed, suffix)
        if options["as_json"]:
            found = as_object(task, run, report)
            answer = as_json({"method": method, **found, "notes": notes})
        else:
            answer = as_text(task, run, report)
    for warning in run.warnings:
        tell(f"Warning: {warning}")

    try:  # files first, as printing can fail; and if a file fails, the answer is still printed
        if save_predictions:
            table = predictions_table(run.unseen, run.trial.metric)
            write_atomically(save_predictions, spreadsheet_csv(table).encode())
            tell(f"Saved the predictions on {len(table):,} unseen rows to {save_predictions}")
        if save:
            if report.model_file is None:
                raise ValueError(f"{save} was not written. {report.refusal}")
            write_atomically(save, report.model_file)
            tell(f"Saved the pruned model to {save}")
            if task.mode == "unfitted" and (lines := preparation_lines(task.data)):
                said = (
                    [CLEAN_INPUT] if suffix == ".onnx" else [PREPARATION_NOTE, *lines.split("\n")]
                )
                for line in said:
                    tell(line)
        if save_blend:
            new, names = task.data, [task.data.member_names[i] for i in run.result.members]
            if files := list(options["apply"]):
                new = read_like(files, new, labelled=False, members=names, **options["reading"])
                tell_notes(new)
            table = blend_table(new, names, run.result.weights)
            write_atomically(save_blend, spreadsheet_csv(table).encode())
            tell(f"Saved the blend on {len(table):,} rows to {save_blend}")
    finally:
        click.echo(answer)
