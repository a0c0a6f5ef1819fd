"""Comparisons of pruners over datasets, pools and splits: described in TOML, run, and judged."""

from ensprune.studies.results import load_results
from ensprune.studies.runner import run_study

__all__ = ["load_results", "run_study"]
