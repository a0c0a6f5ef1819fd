"""The files of `ensprune prune`: from those that it is given to `prune`, and on to its own."""

from pathlib import Path
from typing import Any

import pandas as pd

from ensprune._io import spreadsheet_csv, write_atomically
from ensprune._words import counted
from ensprune.cli.outputs import tell
from ensprune.cli.prune_options import DIALS
from ensprune.cli.sources import find_label, is_regression, read_beside, read_model, read_source
from ensprune.datasets import Dataset, read_like
from ensprune.datasets.readers.outputs import read_costs
from ensprune.ensembles.adapters import members_of
from ensprune.ensembles.model_files import MODEL_SUFFIXES, check_format
from ensprune.pools import make_pool
from ensprune.pruners.registry import load_pruner_class
from ensprune.pruners.settings import parse_value
from ensprune.runs.blending import blend_table, predictions_table
from ensprune.runs.defaults import DEFAULT_POOL, DEFAULT_POOL_SIZE
from ensprune.runs.submission import submission_csv
from ensprune.runs.task import PruningRun
from ensprune.scoring.metrics import as_metric, load_metric

SUFFIXES = {
    "save": MODEL_SUFFIXES,
    "save_predictions": (".csv",),
    "save_blend": (".csv",),
    "save_policy": (".json",),
    "report": (".html",),
}

_FOR_READERS = ("predictions", "target", "sample_weight", "groups", "id_column")
_AS_GIVEN = ("size", "max_loss", "max_cost", "split", "folds", "average", "assume_unseen")

Options = dict[str, Any]


def read_arguments(options: Options) -> Options:
    """Those of `prune`."""
    parameters = dict(map(_parse_setting, options["settings"]))
    metric = options["metric"] and load_metric(options["metric"])
    method, sources = options["method"], options["source"]
    regression = is_regression(options, metric or parameters.get("metric"))
    model, pool, reading = read_model(options), None, options["reading"]
    if model is None and not options["predictions"]:
        dials = {name: options[name] for name in ("bootstrap", *DIALS) if options[name] is not None}
        size = DEFAULT_POOL_SIZE if options["pool_size"] is None else options["pool_size"]
        kind = options["pool"] or DEFAULT_POOL
        pool = make_pool(kind, size, options["seed"], regression=regression, **dials)
    file_format = options["save"].suffix.lower() if options["save"] else ".joblib"
    check_format(model or pool, file_format)

    given = {name: options[name] for name in _FOR_READERS} | reading
    if options["predictions"]:
        given |= {name: options[name] for name in ("truth_file", "class_names")}
        given["pos_label"] = options["positive"]
    data = read_source(sources, model, regression=regression, **given)
    test = (
        read_beside(options["test"], sources, data, model, **reading) if options["test"] else None
    )
    costs = None
    if options["costs"]:
        names = data.member_names if model is None else members_of(model).names
        costs = read_costs(options["costs"], names)
    return {name: options[name] for name in _AS_GIVEN} | {
        "data": data,
        "model": model,
        "pool": pool,
        "method": load_pruner_class(method) if ":" in (method or "") else method,
        "parameters": parameters,
        "metric": metric,
        "test": test,
        "costs": costs,
        "early_exit": options["early_exit"],
        "random_state": options["seed"],
        "shuffle": not options["no_shuffle"],
        "pos_label": find_label(options["positive"], data),
        "file_format": file_format,
        "progress": tell,
    }


def write_files(run: PruningRun, data: Dataset, options: Options) -> None:
    if path := options["save_predictions"]:
        table = predictions_table(run.unseen())
        _write_table(path, table, f"the predictions on {len(table):,} unseen rows")
    if path := options["save"]:
        measures = run.report.measures
        if measures.model_file is None:
            raise ValueError(f"{path} was not written. {measures.refusal}")
        write_atomically(path, measures.model_file)
        tell(f"Saved the pruned model to {path}. Apply it to new rows with: ensprune predict")
    if run.policy and (path := options["save_policy"]):
        run.policy.save(path)
        tell(f"Saved the policy of early exit to {path}")
    if path := options["save_blend"]:
        _write_blend(path, run, data, options)


def _write_blend(path: Path, run: PruningRun, data: Dataset, options: Options) -> None:
    new, names = data, [data.member_names[index] for index in run.result.members]
    if files := list(options["apply"]):
        new = read_like(files, data, labelled=False, members=names, **options["reading"])
        for note in new.notes:
            tell(f"{new.name}: {note}")
    ranked_on = data if options["average"] == "ranks" else None
    table = blend_table(new, names, run.result.weights, ranked_on)
    if n_silent := int(table["prediction"].isna().sum()):
        tell(f"On {counted(n_silent, 'row')} every kept member abstains, so the cell is empty.")
    if not (sample := options["sample_submission"]):
        _write_table(path, table, f"the blend on {len(table):,} rows")
        return
    needs = as_metric(load_metric(options["metric"])).needs if options["metric"] else None
    text, what = submission_csv(sample, table, new, data, "probabilities" if ranked_on else needs)
    write_atomically(path, text.encode())
    tell(f"Saved {what} to {path}, in the layout of {sample}")


def _write_table(path: Path, table: pd.DataFrame, what: str) -> None:
    write_atomically(path, spreadsheet_csv(table).encode())
    tell(f"Saved {what} to {path}")


def _parse_setting(setting: str) -> tuple[str, Any]:
    name, equals, text = (part.strip() for part in setting.partition("="))
    if not (name and equals):
        raise ValueError(f"--set takes NAME=VALUE, such as iterations=100, not {setting!r}.")
    return name.replace("-", "_"), parse_value(text)
