"""Bundled and downloadable datasets, and readers for a user's own tables."""

from ensprune.datasets.catalog import dataset_info, list_datasets
from ensprune.datasets.dataset import Column, Dataset
from ensprune.datasets.downloads import DatasetUnavailable
from ensprune.datasets.loading import is_present, load_dataset
from ensprune.datasets.readers.matching import read_for_model, read_like
from ensprune.datasets.readers.outputs import read_outputs, read_predictions, read_probabilities
from ensprune.datasets.readers.tables import read_table
from ensprune.datasets.splits import split_rows

__all__ = [
    "Column",
    "Dataset",
    "DatasetUnavailable",
    "dataset_info",
    "is_present",
    "list_datasets",
    "load_dataset",
    "read_for_model",
    "read_like",
    "read_outputs",
    "read_predictions",
    "read_probabilities",
    "read_table",
    "split_rows",
]
