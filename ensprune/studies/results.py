"""A study's folder: a tidy table, a table for each curve, and a manifest."""

from __future__ import annotations

import io
import json
import platform
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from ensprune._checks import check_number
from ensprune._version import __version__
from ensprune.scoring.metrics import as_metric
from ensprune.studies.cell import RunResult
from ensprune.studies.columns import ACCURACY, PLACE, StudyMetric, column_types
from ensprune.studies.config import FOLDER, Study
from ensprune.studies.curves import CURVES
from ensprune.studies.plan import Method, Plan
from ensprune.studies.schema import describe

FORMAT_VERSION = 3
MANIFEST, TABLE = "manifest.json", "results.parquet"
FILES = (MANIFEST, TABLE, *(f"{name}.parquet" for name in CURVES))

_LIBRARIES = ("numpy", "scipy", "pandas", "scikit-learn", "numba", "joblib")


@dataclass(frozen=True, eq=False)
class Results:
    manifest: dict[str, Any]
    table: pd.DataFrame
    curves: dict[str, pd.DataFrame]

    @property
    def study(self) -> dict[str, Any]:
        """The configuration, with its defaults filled in."""
        return self.manifest["study"]

    @property
    def failures(self) -> list[dict[str, Any]]:
        return self.manifest["failures"]

    @property
    def test_to_train(self) -> float:
        """For the corrected resampled t-test. Selection rows count as training rows."""
        folds = self.study["folds"]
        in_time = any(split["kind"] == "time" for split in self.splits.values())
        # In time, only the stretches before the tested one train: half of them, on average.
        return max(1 / (folds - 1), in_time * 2 / (folds + 1))

    @property
    def splits(self) -> dict[str, dict[str, str]]:
        """The `kind` of split and a `note` on it, for each dataset that is not split at random."""
        return self.manifest.get("splits", {})

    @property
    def metrics(self) -> list[StudyMetric]:
        return _metrics(self.manifest)

    def series_labels(self, runs: pd.DataFrame) -> list[str]:
        """For each run, its method's label without the value that varies along its series."""
        labels, pairs = self.labels, zip(runs["method"], runs["series"], strict=True)
        return [labels[name].removesuffix(name.removeprefix(series)) for name, series in pairs]

    @property
    def labels(self) -> dict[str, str]:
        """The name to show for each method, in the study's order."""
        return {name: about["label"] for name, about in self.manifest["methods"].items()}


def load_results(source: str | Path) -> pd.DataFrame:
    """Read a study's results.

    Args:
        source: A study's folder, or a shipped study's name.

    Returns:
        A row for each run of a method, in the columns of docs/studies.md. Accuracies are shares.
    """
    return open_results(source).table


def shipped_results() -> list[str]:
    return sorted(path.parent.name for path in FOLDER.glob(f"*/{MANIFEST}"))


@cache
def shipped(name: str) -> Results:
    return open_results(FOLDER / name)


def open_results(source: str | Path) -> Results:
    """A study's folder. A shipped study's name will do, unless a folder here has that name."""
    folder = Path(source).expanduser()
    if not (folder / MANIFEST).is_file():
        if source not in shipped_results():
            raise ValueError(
                f"{str(source)!r} has no {MANIFEST}. Give a folder that `ensprune study` wrote, "
                f"or one of the shipped studies: {', '.join(shipped_results())}."
            )
        folder = FOLDER / source
    paths = [folder / name for name in FILES]
    return parse_results({path.name: path.read_bytes() for path in paths if path.is_file()})


def parse_results(files: Mapping[str, bytes], max_values: float = float("inf")) -> Results:
    """Results from the contents of a folder's files, by name. Nothing in them is ever run."""
    if absent := [name for name in (MANIFEST, TABLE) if name not in files]:
        raise ValueError(f"A study's results need {' and '.join(absent)} too.")
    try:
        manifest = json.loads(files[MANIFEST])
        if manifest["format_version"] not in range(1, FORMAT_VERSION + 1):
            raise ValueError(
                f"they have format {manifest['format_version']!r}, and this release of ensprune "
                f"reads formats up to {FORMAT_VERSION}"
            )
        table = _typed(_read_table(files[TABLE], max_values), manifest)
        curves = {
            name: _read_table(files[f"{name}.parquet"], max_values)[[*PLACE, *CURVES[name].columns]]
            for name in manifest["curves"]
            if f"{name}.parquet" in files
        }
        results = Results(manifest, table, curves)
        _check_manifest(results)
    except (ValueError, KeyError, TypeError, AttributeError, OSError, pa.ArrowException) as error:
        cause = str(error).rstrip(".")
        if isinstance(error, KeyError):
            cause = cause.strip('"').removesuffix(" not in index") + " is missing"
        raise ValueError(
            f"These results cannot be read: {cause}. Use the files of one study, as "
            "`ensprune study` wrote them; running it again rewrites them from its cache."
        ) from error
    return results


def _check_manifest(results: Results) -> None:
    """Try all that the tables and the report will read."""
    manifest, study = results.manifest, results.study
    if unlisted := set(results.table["method"]) - set(results.labels):
        raise ValueError(f"the manifest does not list the method {min(unlisted)!r}")
    check_number("folds", study["folds"], 2)
    texts = [study["name"], study["title"], study["description"], study["reference"] or ""]
    texts += [text for metric in results.metrics for text in (metric.name, metric.title)]
    texts += [line[key] for line in study["pools"] for key in ("name", "kind")]
    texts += [split[key] for split in results.splits.values() for key in ("kind", "note")]
    texts += [*results.labels.values(), *manifest["versions"].values()]
    texts += [
        failure[key] for failure in results.failures for key in ("dataset", "method", "error")
    ]
    if not (all(isinstance(text, str) for text in texts) and manifest["finished"] in (True, False)):
        raise ValueError("the manifest has a value of the wrong kind")


def _metrics(manifest: dict[str, Any]) -> list[StudyMetric]:
    return [StudyMetric(**about) for about in manifest.get("metrics", ())] or [ACCURACY]


def _typed(table: pd.DataFrame, manifest: dict[str, Any]) -> pd.DataFrame:
    types = column_types(manifest["format_version"], _metrics(manifest))
    table = table[list(types)].astype(types)
    for name in table.columns.intersection(["members", "weights"]):  # a run of format 1 has none
        lists = [np.asarray(cell).tolist() if np.ndim(cell) else None for cell in table[name]]
        table[name] = pd.Series(lists, dtype=object)
    return table


def _read_table(content: bytes, max_values: float) -> pd.DataFrame:
    file = pq.ParquetFile(io.BytesIO(content))
    groups = map(file.metadata.row_group, range(file.num_row_groups))
    if sum(g.column(i).num_values for g in groups for i in range(g.num_columns)) > max_values:
        raise ValueError(f"a table has over {max_values:,} values, so use `ensprune report`")
    return file.read().to_pandas()


def collect(study: Study, plan: Plan, known: Mapping[str, Mapping[str, RunResult]]) -> Results:
    """Lay out the runs' results, by cell key and run key, in the study's own order."""
    cells, rows, failures, waiting = plan.cells, [], [], 0
    curves = defaultdict(list)
    methods: dict[str, dict[str, str]] = {}
    seeds: dict[str, dict[int, list[int]]] = defaultdict(dict)
    position = {source.name: index for index, source in enumerate(study.datasets)}
    for cell in sorted(cells, key=lambda cell: position[cell.rows.name]):
        seeds[cell.rows.name][cell.repeat] = [cell.split_seed, cell.seed]
        for run in cell.runs:
            where = {
                "dataset": cell.rows.name,
                "pool": cell.pool.name,
                "pool_size": run.view.size,
                "repeat": cell.repeat,
            }
            if isinstance(run.work, Method):
                methods[run.name] = run.work.about
                where |= {"mode": run.mode, "method": run.name}
            result = known.get(cell.key, {}).get(run.key)
            if result is None:
                waiting += 1
            elif result.record is None:
                failures.append({**where, "method": run.name, "error": result.error})
            elif isinstance(run.work, Method):
                entry = study.methods[run.name]
                varied = json.dumps(entry.varied, default=describe)
                rows.append(where | result.record | {"series": entry.series, "parameters": varied})
            else:
                curves[run.name].append(pd.DataFrame(where | result.record))

    codes = cells[0].metrics.values() if cells else ()
    metrics = [StudyMetric.of(as_metric(code.load())) for code in codes] or [ACCURACY]
    table = pd.DataFrame(rows, columns=list(column_types(FORMAT_VERSION, metrics)))
    manifest = {
        "format_version": FORMAT_VERSION,
        "finished": not waiting,
        "study": study.for_manifest(),
        "design": plan.design,
        "data": plan.data,
        "splits": {
            cell.rows.name: {"kind": cell.rows.kind, "note": cell.rows.note}
            for cell in cells
            if cell.rows.kind != "random"
        },
        "methods": _named_apart(study, methods),
        "metrics": [metric._asdict() for metric in metrics],
        "curves": list(curves),
        "failures": failures,
        "versions": {"ensprune": __version__, "python": platform.python_version()}
        | {name: version(name) for name in _LIBRARIES},
        "seeds": {
            name: dict(zip(("split", "run"), zip(*pairs.values(), strict=True), strict=True))
            for name, pairs in seeds.items()
        },
    }
    return Results(
        json.loads(json.dumps(manifest, default=describe)),
        _typed(table, manifest),
        {name: pd.concat(parts, ignore_index=True) for name, parts in curves.items()},
    )


def _named_apart(study: Study, methods: dict[str, dict[str, str]]) -> dict[str, dict[str, str]]:
    """A method shows its pruner's label, unless the study names it or the label is taken."""
    named: dict[str, dict[str, str]] = {}
    for entry in (entry for entry in study.methods.values() if entry.name in methods):
        about, suffix = methods[entry.name], entry.name.removeprefix(entry.line)
        taken = {*methods, *(other["label"] for other in named.values())}
        keeps_label = entry.line == entry.target and about["label"] + suffix not in taken
        _, after, authors = about["label"].partition(" (after ")  # a reconstruction still says so
        label = about["label"] if keeps_label else entry.line + after + authors
        named[entry.name] = about | {"label": label + suffix}
    return named
