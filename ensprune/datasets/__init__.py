"""Bundled and downloadable datasets, and readers for a user's own tables."""

from ensprune.datasets.catalog import dataset_info, list_datasets
from ensprune.datasets.dataset import Dataset
from ensprune.datasets.downloads import DatasetUnavailable
from ensprune.datasets.loading import is_present, load_dataset

__all__ = [
    "Dataset",
    "DatasetUnavailable",
    "dataset_info",
    "is_present",
    "list_datasets",
    "load_dataset",
]
