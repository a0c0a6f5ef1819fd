"""A study's datasets: loaded, checked against its metrics, and cut to its `max_rows`."""

from __future__ import annotations

import hashlib
import warnings
import zlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from ensprune.datasets import Dataset, DatasetUnavailable, load_dataset, read_table
from ensprune.datasets.readers.outputs import read_outputs
from ensprune.datasets.splits import split_rows
from ensprune.runs.rows import Rows
from ensprune.runs.trial import check_metric
from ensprune.scoring.metrics import Metric
from ensprune.studies.config import DatasetEntry, Study
from ensprune.studies.schema import naming


def load_datasets(study: Study, folder: Path, metrics: Sequence[Metric]) -> dict[str, Dataset]:
    """Load them all before any work, and name every one that is missing in one message."""
    loaded, missing = {}, []
    regression = any(metric.needs == "numbers" for metric in metrics)
    for entry in study.datasets:
        try:
            loaded[entry.name] = _capped(_load(entry, folder, regression), study)
        except DatasetUnavailable as error:
            missing.append(f"  {entry.name}: {error}")
        except FileNotFoundError as error:
            missing.append(f"  {entry.name}: there is no file {error}")
    if missing:
        raise DatasetUnavailable(
            f"Nothing was run, as {len(missing)} of the {len(study.datasets)} datasets cannot be "
            "found. Supply them, or choose others with --datasets.\n" + "\n".join(missing)
        )
    for name, dataset in loaded.items():
        if len(dataset.y) < study.split.folds:
            raise ValueError(f"{name} has only {len(dataset.y)} rows. Ask for fewer folds.")
        with naming(name):
            for metric in [None, *metrics]:  # a positive class is checked even with no metric
                check_metric(metric, Rows.of(dataset, split="random"))
        for note in dataset.notes if dataset.columns else ():  # how a user's file was read
            warnings.warn(f"{name}: {note}", stacklevel=2)
    return loaded


def _load(entry: DatasetEntry, folder: Path, regression: bool) -> Dataset:
    files = [entry.file] if entry.file else entry.predictions
    paths = [folder / Path(file).expanduser() for file in files]
    for path in paths:
        if not path.is_file():
            raise FileNotFoundError(path)
    if entry.predictions:
        options = {"id_column": entry.id_column, "pos_label": entry.pos_label}
        dataset = read_outputs(paths, entry.target, regression=regression, **options)
    elif entry.file:
        dataset = read_table(paths[0], target=entry.target, regression=regression)
    else:
        dataset = load_dataset(entry.name, download=False)
    positive = entry.pos_label if dataset.pos_label is None else dataset.pos_label
    return replace(dataset, name=entry.name, pos_label=positive)


def _capped(dataset: Dataset, study: Study) -> Dataset:
    if study.max_rows is None or len(dataset.y) <= study.max_rows:
        return dataset
    surplus, seed = 1 - study.max_rows / len(dataset.y), seed_for(study.seed, dataset.name, 2, 0)
    rows = np.sort(split_rows(strata(dataset), selection=0, test=surplus, random_state=seed).train)
    return replace(dataset, X=dataset.X.iloc[rows], y=dataset.y.iloc[rows])


def strata(dataset: Dataset) -> np.ndarray:
    """What a split keeps in proportion: the classes, and in a regression nothing."""
    return np.zeros(len(dataset.y)) if dataset.regression else dataset.y.to_numpy()


def contents(dataset: Dataset) -> tuple[str, list[str]]:
    """A hash of its values, and their types."""
    table = pd.concat([dataset.X, dataset.y], axis="columns", ignore_index=True)
    rows = pd.util.hash_pandas_object(table, index=False).to_numpy()
    return hashlib.sha256(rows.tobytes()).hexdigest(), [str(kind) for kind in table.dtypes]


def seed_for(seed: int, dataset: str, purpose: int, number: int) -> int:
    entropy = [seed, zlib.crc32(dataset.encode()), purpose, number]
    return int(np.random.SeedSequence(entropy).generate_state(1)[0] >> 1)
