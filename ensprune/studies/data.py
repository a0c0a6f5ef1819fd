"""A study's datasets: loaded, checked against its metrics, and cut to its `max_rows`."""

from __future__ import annotations

import hashlib
import re
import warnings
import zlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from ensprune._errors import NeedsAnswer
from ensprune.datasets import Dataset, DatasetUnavailable, load_dataset, read_table
from ensprune.datasets.readers.outputs import read_outputs
from ensprune.runs.rows import Rows
from ensprune.runs.trial import check_metric
from ensprune.scoring.metrics import Metric
from ensprune.scoring.objective import Objective
from ensprune.studies.config import DatasetEntry, Study
from ensprune.studies.schema import naming


def load_datasets(study: Study, folder: Path, metrics: Sequence[Metric]) -> dict[str, Rows]:
    """Load them all before any work, and name every one that is missing in one message."""
    loaded, missing = {}, []
    regression = any(metric.needs == "numbers" for metric in metrics)
    for entry in study.datasets:
        try:
            dataset = _load(entry, folder, regression)
            with naming(entry.name):
                loaded[entry.name] = _rows(dataset, entry, study, metrics)
        except DatasetUnavailable as error:
            missing.append(f"  {entry.name}: {error}")
        except FileNotFoundError as error:
            missing.append(f"  {entry.name}: there is no file {error}")
        except ValueError as error:
            if not any(isinstance(cause, NeedsAnswer) for cause in (error, error.__cause__)):
                raise
            in_toml = re.sub(r"`\w+=\{[^`]*`", lambda m: m[0].replace(": ", " = "), str(error))
            raise ValueError(f"{in_toml} Write it in that dataset's table in the study.") from error
    if missing:
        raise DatasetUnavailable(
            f"Nothing was run, as {len(missing)} of the {len(study.datasets)} datasets cannot be "
            "found. Supply them, or choose others with --datasets.\n" + "\n".join(missing)
        )
    return loaded


def _load(entry: DatasetEntry, folder: Path, regression: bool) -> Dataset:
    def find(file: str) -> Path:
        if not (path := folder / Path(file).expanduser()).is_file():
            raise FileNotFoundError(path)
        return path

    options = entry.reading()
    options["regression"] = regression
    if entry.truth_file:
        options["truth_file"] = find(entry.truth_file)
    if entry.predictions:
        dataset = read_outputs([*map(find, entry.predictions)], **options)
    elif entry.file:
        options.pop("pos_label", None)
        dataset = read_table(find(entry.file), **options)
    else:
        dataset = load_dataset(entry.name, download=False)
    positive = entry.pos_label if dataset.pos_label is None else dataset.pos_label
    return replace(dataset, name=entry.name, pos_label=positive)


def _rows(dataset: Dataset, entry: DatasetEntry, study: Study, metrics: Sequence[Metric]) -> Rows:
    rows = Rows.of(dataset, split=entry.split or study.split.kind)
    if study.max_rows is not None and len(rows.counting) > study.max_rows:
        # Rows are sampled one by one, so that every group and period stays represented.
        surplus = 1 - study.max_rows / len(rows.counting)
        seed = seed_for(study.seed, entry.name, 2, 0)
        sample = replace(rows, groups=None, order=None).divide(0, surplus, seed)
        rows = rows.take(np.sort(sample.train))
    if len(rows) < study.split.folds:
        raise ValueError(f"it has only {len(rows)} rows. Ask for fewer folds.")
    rows.fold(0, study.split.folds, study.split.selection, 0)  # too few groups are told now
    if rows.holds_outputs:
        Objective.of(rows.X).score()  # marks of right and wrong, which cannot vote, are told now
    for metric in [None, *metrics]:  # a positive class is checked even with no metric
        check_metric(metric, rows)
    for note in filter(None, [*(dataset.notes if dataset.columns else ()), rows.note]):
        warnings.warn(f"{entry.name}: {note}", stacklevel=2)
    return rows


def contents(rows: Rows) -> tuple[object, ...]:
    """A hash of the dataset's values, and what else of it a result depends on."""
    dataset, digest = rows.dataset, hashlib.sha256()
    assert dataset is not None
    table = pd.concat([dataset.X, dataset.y], axis="columns", ignore_index=True)
    for part in (table, rows.y, rows.weights, rows.groups, rows.order, dataset.costs):
        hashes = pd.util.hash_pandas_object(
            pd.DataFrame([0] if part is None else part), index=False
        )
        digest.update(hashes.to_numpy().tobytes())
    kinds, names = [str(kind) for kind in table.dtypes], dataset.X.columns.tolist()
    return digest.hexdigest(), kinds, names, dataset.holds, rows.pos_label


def seed_for(seed: int, dataset: str, purpose: int, number: int) -> int:
    entropy = [seed, zlib.crc32(dataset.encode()), purpose, number]
    return int(np.random.SeedSequence(entropy).generate_state(1)[0] >> 1)
