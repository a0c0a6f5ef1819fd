"""Opening a dataset of the catalog by name."""

import pandas as pd

from ensprune.datasets import downloads
from ensprune.datasets.catalog import FOLDER, TARGET, dataset_info
from ensprune.datasets.dataset import Dataset


def is_present(name: str) -> bool:
    """Whether a dataset is on this machine. Never touches the network."""
    source = dataset_info(name).download
    return source is None or downloads.cached_path(source).is_file()


def load_dataset(name: str, *, download: bool = True) -> Dataset:
    """Load a dataset that `list_datasets` names.

    One that is not bundled is fetched on first use into ``ENSPRUNE_DATA_HOME``. If that fails,
    or ``download`` is false, `DatasetUnavailable` says where to put the file.
    """
    info = dataset_info(name)
    if info.download is None:
        table = pd.read_csv(FOLDER / f"{name}.csv.gz")
    else:
        if download and not is_present(name):
            downloads.fetch(name, info.download)
        table = downloads.read_cached(name, info.download)
    y = table.pop(TARGET)
    X = table.astype({table.columns[number - 1]: "category" for number in info.categorical})
    return Dataset(X, y, name, info.description, info.notes)
