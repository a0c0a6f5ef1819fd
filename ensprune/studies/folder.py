"""Putting results into a study's folder without losing any that it holds."""

from __future__ import annotations

import json
import shutil
import warnings
from collections.abc import Iterable
from itertools import count
from pathlib import Path
from typing import Any

import pandas as pd

from ensprune._io import write_atomically
from ensprune._words import counted
from ensprune.studies.config import Study
from ensprune.studies.results import FILES, FORMAT_VERSION, MANIFEST, TABLE, Results, open_results

EARLIER = "earlier"
REPORT_PARTS = ".report-parts"  # lists the tables and figures of the folder's report

_OF_A_REPORT = (REPORT_PARTS, "report.html", "results.csv", "methods.bib", "tables/all.tex")
_OF_A_PART = "tables/{}.csv tables/{}.tex tables/{}-narrow.tex figures/{}.pdf figures/{}.svg"


def check_folder(folder: Path, study: Study) -> None:
    """Refuse a folder in which this study would overwrite what is not its own."""
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        is_later, held = manifest["format_version"] > FORMAT_VERSION, manifest["study"]
        name, methods = held["name"], {method["name"] for method in held["methods"]}
        own = [
            MANIFEST,
            TABLE,
            *_files([*manifest["curves"], *(c["name"] for c in held["curves"])]),
        ]
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        own = []
    way_on = "Choose another folder."
    for file in (MANIFEST, TABLE, *_files(study.curves)):
        if file not in own and (folder / file).exists():
            raise ValueError(f"{folder / file} is not a study's, and would be lost. {way_on}")
    if own and is_later:
        raise ValueError(f"{folder} holds the results of a later release of ensprune. {way_on}")
    lines = {method.line for method in study.methods.values()}
    if own and (name != study.name or lines.isdisjoint(_lines(methods))):
        raise ValueError(
            f"{folder} holds the results of another study, {name!r}, with "
            f"{counted(len(methods), 'method')} such as {min(methods)!r}. {way_on}"
        )


def _lines(methods: set[str]) -> set[str]:
    """Their keys in the study's file: "mine, size=3" is on the line "mine"."""
    return methods | {name.partition(", ")[0] for name in methods}


def _files(tables: Iterable[str]) -> list[str]:
    return [f"{name}.parquet" for name in tables]


def save(results: Results, folder: Path) -> Results:
    """Add a run's results to the folder, and return what the folder then holds."""
    is_whole = results.manifest["finished"]
    try:
        held = open_results(folder.resolve())
    except ValueError:  # none yet, or damaged
        held = None
    if held is not None:
        results = _with_other_splits(results, held)
    loses = (folder / TABLE).exists() if held is None else not _includes(results, held)
    if held is not None and not is_whole and (loses or held.manifest["finished"]):
        return held  # this run's cells wait in the cache
    if loses:
        _set_aside(folder, [] if held is None else _files(held.curves))

    # The manifest goes first, since it is what marks the tables as a study's.
    manifest = json.dumps(results.manifest, indent=1, ensure_ascii=False) + "\n"
    write_atomically(folder / MANIFEST, manifest.encode())
    for name, table in _tables(results).items():
        content = table.to_parquet(index=False, compression="zstd", compression_level=15)
        write_atomically(folder / f"{name}.parquet", content)
    return results


def _tables(results: Results) -> dict[str, pd.DataFrame]:
    return {"results": results.table, **results.curves}


def _includes(results: Results, held: Results) -> bool:
    """Whether every row that the folder holds is among the new ones, but for its time."""
    tables = _tables(results)
    for name, old in _tables(held).items():
        columns = old.columns.drop("seconds", errors="ignore")
        new = tables.get(name, pd.DataFrame()).reindex(columns=columns)
        before, after = ({*t.to_csv(index=False).splitlines()} for t in (old[columns], new))
        if not before <= after:
            return False
    return True


def report_parts(folder: Path, but: Iterable[str] = ()) -> list[str]:
    """The files of the tables and figures that the folder's report lists."""
    listing = folder / REPORT_PARTS
    names = set(listing.read_text("utf-8").split() if listing.exists() else ()) - set(but)
    return [file.format(Path(name).name) for name in names for file in _OF_A_PART.split()]


def _set_aside(folder: Path, curves: list[str]) -> None:
    aside = next(path for n in count(1) if not (path := folder / EARLIER / str(n)).exists())
    aside.mkdir(parents=True)
    for file in FILES:
        if (folder / file).exists():
            shutil.copy2(folder / file, aside)
    for file in (TABLE, *curves):
        (folder / file).unlink()
    for file in (*report_parts(folder), *_OF_A_REPORT) if (folder / REPORT_PARTS).exists() else ():
        if (folder / file).exists():
            (aside / file).parent.mkdir(exist_ok=True)
            (folder / file).rename(aside / file)
    warnings.warn(f"The results have changed. The earlier ones are kept in {aside}.", stacklevel=2)


def _with_other_splits(results: Results, held: Results) -> Results:
    """A run on fewer datasets or repeats, joined by the rest of a run of the same design."""
    new, old = results.manifest, held.manifest
    if old.get("design") != new["design"]:
        return results
    if any(old["data"].get(name, digest) != digest for name, digest in new["data"].items()):
        return results

    def is_other(dataset: str, repeat: int) -> bool:
        return dataset not in new["seeds"] or repeat >= results.study["repeats"]

    tables, n_other = _tables(results), 0
    for name, table in _tables(held).items():
        other = table.loc[list(map(is_other, table["dataset"], table["repeat"]))]
        if len(other):
            joined = pd.concat([tables.get(name), other], ignore_index=True)
            position = {dataset: n for n, dataset in enumerate(old["data"] | new["data"])}
            keys = [
                joined["dataset"].map(position),
                joined["pool"].factorize()[0],
                joined["repeat"],
            ]
            order = pd.MultiIndex.from_arrays(keys).sortlevel()[1]
            tables[name], n_other = joined.iloc[order].reset_index(drop=True), n_other + len(other)
    if not n_other:
        return results
    warnings.warn("The results include the folder's other datasets and repeats.", stacklevel=2)
    failures = [f for f in old["failures"] if is_other(f["dataset"], f["repeat"])]
    table = tables.pop("results")
    joined_parts = {
        "finished": old["finished"] and new["finished"],
        "study": _wider(results.study, held.study),
        "methods": old["methods"] | new["methods"],
        "splits": old["splits"] | new["splits"],
        "data": old["data"] | new["data"],
        "curves": list(tables),
        "failures": new["failures"] + failures,
        "seeds": {
            name: max(seeds, old["seeds"].get(name, seeds), key=lambda seeds: len(seeds["run"]))
            for name, seeds in (old["seeds"] | new["seeds"]).items()
        },
    }
    return Results(new | joined_parts, table, tables)


def _wider(new: dict[str, Any], old: dict[str, Any]) -> dict[str, Any]:
    datasets = {entry["name"]: entry for entry in old["datasets"] + new["datasets"]}
    pools = [
        pool | {"datasets": list(dict.fromkeys(before["datasets"] + pool["datasets"]))}
        for before, pool in zip(old["pools"], new["pools"], strict=True)
    ]
    repeats = max(old["repeats"], new["repeats"])
    return new | {"datasets": list(datasets.values()), "pools": pools, "repeats": repeats}
