"""Bundled and downloadable datasets, and readers for a user's own tables."""

from ensprune.datasets.dataset import Dataset

__all__ = ["Dataset"]
