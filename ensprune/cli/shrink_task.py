"""From the options of `ensprune shrink` to its task, and from its run to what is printed."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from ensprune.cli.outputs import tell
from ensprune.cli.sources import (
    find_label,
    is_regression,
    read_beside,
    read_model,
    read_source,
    tell_notes,
)
from ensprune.ensembles.model_files import check_format
from ensprune.pools import make_pool
from ensprune.runs.report import _paragraph as paragraph
from ensprune.runs.report import text_table
from ensprune.shrinking.search import forest_members
from ensprune.shrinking.sizes import as_bytes
from ensprune.shrinking.task import ShrinkingRun, ShrinkingTask

_PROGRESS_STEP = 0.1


def make_task(source: str, options: dict[str, Any]) -> ShrinkingTask:
    """Read the files, and refuse what can be refused before the work."""
    max_bytes = None if options["max_bytes"] is None else as_bytes(options["max_bytes"])
    regression = is_regression(options, options["metric"])
    forest = read_model(options, forest_members)
    if options["save"]:
        check_format(forest or make_pool("forest"), options["save"].suffix.lower())
    reading = options["reading"]
    data = read_source([source], forest, regression=regression, target=options["target"], **reading)
    train, test = (
        options[name]
        and read_beside([options[name]], [source], data, forest, flag=f"--{name}", **reading)
        for name in ("train", "test")
    )
    tell_notes(data, train, test)
    settings = {name: options[name] for name in ("max_loss", "metric", "strategy")}
    settings |= {"max_bytes": max_bytes, "pos_label": find_label(options["positive"], data)}
    n_trees = 200 if options["pool_size"] is None else options["pool_size"]
    return ShrinkingTask(data, forest, train, test, n_trees, options["seed"], settings)


def progress_teller() -> Callable[[str, float], None]:
    """Tells each new stage, and each further tenth of the work."""
    told = "", 0.0

    def progress(stage: str, share: float) -> None:
        nonlocal told
        if stage != told[0] or share >= told[1] + _PROGRESS_STEP:
            told = stage, share
            tell(f"{share:4.0%}  {stage}")

    return progress


def as_text(run: ShrinkingRun) -> str:
    report = run.report
    parts = [
        _text(report.before_and_after()),
        paragraph(report.sentence),
        _text(report.strategies()),
        paragraph(report.verdict),
    ]
    return "\n\n".join(parts)


def as_object(task: ShrinkingTask, run: ShrinkingRun) -> dict[str, Any]:
    result, report = run.result, run.report
    return {
        "strategy": result.strategy,
        "n_bytes": result.n_bytes,
        "full_n_bytes": result.full_n_bytes,
        "seed": task.seed,
        "metric": report.test.metric.name,
        "selection_score": report.selection.score,
        "test_score": report.test.score,
        "full_pool_selection_score": report.selection.baseline,
        "full_pool_test_score": report.test.baseline,
        "difference_interval": report.test.interval,
        "within_noise": report.test.within_noise,
        "selection_rows": report.selection_rows,
        "test_rows": report.test_rows,
        "batch_rows": report.batch_rows,
        "before": report.whole._asdict(),
        "after": report.small._asdict(),
        "contenders": report.contenders.to_dict("index"),
        "verdict": report.verdict,
        "frontier": result.frontier.to_dict("records"),
        "warnings": run.warnings,
    }


def _text(table: pd.DataFrame) -> str:
    return text_table([("", *table.columns), *table.itertuples()])
