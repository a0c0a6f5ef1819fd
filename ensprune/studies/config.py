"""A study as its file or dictionary describes it. Reading one imports and opens nothing else."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Collection, Mapping, Sequence
from operator import not_
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, Field, PlainSerializer, model_validator

from ensprune._checks import check_choice, check_number
from ensprune._paths import DATA
from ensprune.datasets.relations import SPLITS
from ensprune.pools.dials import DIALS, POOL_KINDS, check_dials
from ensprune.pools.pool import MAX_POOL_SIZE
from ensprune.pruners.base import Pruner
from ensprune.studies.schema import Line, Listed, Settings, as_toml, checked, describe, naming

FORMAT_VERSION = 3
FOLDER = DATA / "studies"
MODES = ("unfitted", "frozen", "predictions")
STORED = "stored"  # the name and the kind of the pool that stored predictions are
MAX_REPEATS = 10_000

PoolSize = Annotated[int, checked(check_number, 1, MAX_POOL_SIZE)]


def _check_code(where: str, value: Any) -> None:
    if not (isinstance(value, str | Pruner) or callable(value)):
        raise ValueError(f"{where} must be text in quotes, not {value!r}.")


# A name, "file.py:name", or in a dictionary the pruner or the function itself.
CodeName = Annotated[Any, checked(_check_code), PlainSerializer(describe)]

SplitKind = Annotated[Any, checked(check_choice, SPLITS)]


def _unset() -> Any:
    """A setting that the manifest leaves out unless it is given."""
    return Field(None, exclude_if=lambda value: value is None)


class DatasetEntry(Settings):
    """A dataset of the catalog, a user's table in `file`, or members' stored `predictions`."""

    name: str = ""
    file: str | None = None
    target: str | None = None
    predictions: Listed[str] = Field([], exclude_if=not_)
    split: SplitKind = _unset()
    # The rest are the readers' arguments.
    id_column: str | None = _unset()
    truth_file: str | None = _unset()
    class_names: dict[str, Any] | None = _unset()
    pos_label: Any = _unset()
    sample_weight: str | None = _unset()
    groups: str | None = _unset()
    kinds: dict[str, str] | None = _unset()
    header: bool | None = _unset()
    header_row: Annotated[int, checked(check_number, 1)] | None = _unset()
    decimal: str | None = _unset()
    keep_case: bool | None = _unset()
    sheet: str | None = _unset()
    encoding: str | None = _unset()

    def reading(self) -> dict[str, Any]:
        return self.model_dump(exclude={"name", "file", "predictions", "split"}, exclude_none=True)

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, item: Any) -> Any:
        if isinstance(item, str) and "." in item:  # no name in the catalog has one
            raise ValueError(f'list a file of your own as {{ file = "{item}" }}.')
        if not isinstance(item, str | dict):
            raise ValueError(f"a dataset must be a table or a name, not {item!r}.")
        return {"name": item} if isinstance(item, str) else item

    @model_validator(mode="after")
    def _named(self) -> DatasetEntry:
        files = [self.file] if self.file else self.predictions
        if (self.file and self.predictions) or not (files or self.name):
            raise ValueError("a dataset takes one of `file`, `predictions` or a catalog's `name`.")
        for key in self.reading():
            if key in ("id_column", "truth_file", "class_names") and not self.predictions:
                raise ValueError(f"a dataset's `{key}` needs `predictions`.")
            if key != "pos_label" and not files:
                raise ValueError(f"a dataset's `{key}` needs a `file` or `predictions`.")
        self.name = self.name or Path(files[0]).stem
        return self


class Split(Settings):
    kind: SplitKind = "auto"
    folds: Annotated[int, checked(check_number, 2)] = 5
    selection: Annotated[float, checked(check_number, 0.01, 0.99, whole=False)] = 0.25


class PoolRecipe(Line):
    """Each size is the start of one trained pool, or is drawn with replacement from a library."""

    parameters: dict[str, Any] = Field({}, init=False, exclude_if=not_)
    kind: CodeName = ""
    sizes: Listed[PoolSize] = Field([200], alias="size")
    standardize: bool = True
    library: PoolSize | None = None
    datasets: Listed[str] = Field([])

    @property
    def is_own(self) -> bool:
        """Whether a user's function trains it."""
        return callable(self.kind) or ":" in str(self.kind)


class Entry(Line):
    """A curve or a method: what computes it, and where it runs."""

    target: CodeName = Field("", init=False)
    pools: Listed[str] = Field([])
    modes: list[str] = Field([], init=False)


class MethodEntry(Entry):
    target: CodeName = Field("", alias="pruner")
    modes: Listed[str] = Field([])

    @model_validator(mode="before")
    @classmethod
    def _from_pruner(cls, item: Any) -> Any:
        return {"pruner": item} if isinstance(item, Pruner | type) else item


class Study(Settings):
    """A study file. `parse_study` fills in the defaults that depend on other settings."""

    name: str = Field("", init=False)
    version: int
    title: str
    description: Annotated[str, AfterValidator(lambda text: " ".join(text.split()))] = ""
    datasets: Listed[DatasetEntry]
    max_rows: Annotated[int, checked(check_number, 10)] | None = None
    repeats: Annotated[int, checked(check_number, 1, MAX_REPEATS)] = 10
    seed: Annotated[int, checked(check_number, 0)] = 0
    modes: Listed[str] = Field(["frozen"])
    metrics: Listed[CodeName] = Field([], exclude_if=not_)
    depends_on: Listed[str] = Field([], exclude_if=not_)
    reference: str | None = None
    split: Split = Split()
    pools: dict[str, PoolRecipe] = Field({})
    methods: dict[str, MethodEntry] = Field({})
    curves: dict[str, Entry] = Field({})

    def narrowed(self, datasets: Sequence[str] | None, repeats: int | None) -> Study:
        """The study on other datasets, its own or the catalog's, or with other repeats."""
        study = self.model_copy(deep=True)
        if repeats is not None:
            check_number("repeats", repeats, 1, MAX_REPEATS)
            study.repeats = int(repeats)
        if datasets is not None:
            if not len(datasets):
                raise ValueError("datasets must list at least one item.")
            own = {entry.name: entry for entry in self.datasets}
            names = [datasets] if isinstance(datasets, str) else list(datasets)
            study.datasets = [
                own.get(n) or DatasetEntry.parse({"name": n}) for n in _names("datasets", names)
            ]
            for pool in study.pools.values():
                new = [] if pool.kind == STORED else [name for name in names if name not in own]
                pool.datasets = [name for name in names if name in [*pool.datasets, *new]]
        return study

    def design(self) -> dict[str, Any]:
        """The settings under which the results of any dataset and any repeat are comparable."""
        free = ("version", "title", "description", "reference", "datasets", "repeats")
        return self.model_dump(
            exclude={**dict.fromkeys(free, True), "pools": {"__all__": {"datasets"}}}
        )

    def for_manifest(self) -> dict[str, Any]:
        settings = self.model_dump(exclude={"version", "modes", "split"})
        settings |= self.split.model_dump(exclude={"kind"})
        if self.split.kind != "random":  # which a manifest means by naming none
            settings["split"] = self.split.kind
        return settings | {key: [*settings[key].values()] for key in ("pools", "methods", "curves")}


def list_studies() -> list[str]:
    """The names of the studies that come with the package."""
    return sorted(path.stem for path in FOLDER.glob("*.toml") if "pools" in _read_toml(path))


def load_study(source: str | Path | Mapping[str, Any]) -> tuple[Study, Path]:
    """A study by name, file or dictionary, and the folder from which its relative paths start."""
    if isinstance(source, Mapping):
        return parse_study("Study", {"version": FORMAT_VERSION} | as_toml(source)), Path.cwd()
    path = FOLDER / f"{source}.toml" if source in list_studies() else Path(source).expanduser()
    if not path.is_file():
        raise ValueError(
            f"{str(source)!r} is neither a file nor one of the studies {', '.join(list_studies())}."
        )
    with naming(path.name):
        return parse_study(path.stem, _read_toml(path)), path.resolve().parent


def _read_toml(path: Path) -> dict[str, Any]:
    try:
        text = path.read_text(encoding="utf-8-sig")
        return tomllib.loads(text)
    except UnicodeDecodeError as error:
        raise ValueError("this is not UTF-8 text. Save it as UTF-8.") from error
    except tomllib.TOMLDecodeError as error:
        # Quoted with repr, a line shows its invisible characters, such as a non-breaking space.
        place, lines = re.search(r"at line (\d+)", str(error)), text.split("\n")
        line = f" The line is {lines[int(place[1]) - 1]!r}" if place else ""
        raise ValueError(f"this is not valid TOML. {error}.{line}") from error


def parse_study(name: str, table: dict[str, Any]) -> Study:
    version = table.get("version")
    if version is None:
        raise ValueError(f"the first line must be `version = {FORMAT_VERSION}`.")
    if version not in range(1, FORMAT_VERSION + 1):
        raise ValueError(
            f"this release reads up to `version = {FORMAT_VERSION}`, not {version!r}. "
            "Correct it, or upgrade ensprune."
        )
    study = Study.parse({"title": name} | table)
    study.name = name
    _names("datasets", [entry.name for entry in study.datasets])
    _names("modes", study.modes, MODES)
    if not study.methods:
        raise ValueError("[methods] needs at least one line, such as `sbafdep = {}`.")
    _link_entries(study, _link_pools(study))
    return study


def _link_pools(study: Study) -> dict[str, list[str]]:
    """Fill in the pools. Return the names of the pools that each line of the file gives."""
    tables = [entry.name for entry in study.datasets if not entry.predictions]
    if tables and not study.pools:
        raise ValueError("[pools] needs at least one line, such as `elm = { size = 200 }`.")
    lines = {}
    for name, pool in study.pools.items():
        pool.name, pool.kind, pool.sizes = name, pool.kind or name, sorted(set(pool.sizes))
        pool.datasets = _names(f"pools.{name}.datasets", pool.datasets, tables) or tables
        lines[name] = pool.variants(f"pools.{name}")
        if not pool.is_own:
            check_choice(f"pools.{name}.kind", pool.kind, POOL_KINDS)
            for key in pool.parameters:
                check_choice(f"setting of pools.{name}", key, [*pool.known(), *DIALS])
            for variant in lines[name].values():
                check_dials(pool.kind, variant.parameters)
    if stored := [entry.name for entry in study.datasets if entry.predictions]:
        if STORED in lines:
            raise ValueError(f"the pool {STORED!r} is that of stored predictions. Rename yours.")
        recipe = PoolRecipe.model_construct(name=STORED, kind=STORED, size=[], datasets=stored)
        lines[STORED] = {STORED: recipe}
    study.pools = _joined("[pools]", lines)
    return {name: list(variants) for name, variants in lines.items()}


def _link_entries(study: Study, pools: dict[str, list[str]]) -> None:
    for section in ("methods", "curves"):
        for name, entry in getattr(study, section).items():
            entry.name = entry.line = entry.series = name
            entry.target = entry.target or name
            chosen = _names(f"{section}.{name}.pools", entry.pools, pools) or pools
            entry.pools = [variant for pool in chosen for variant in pools[pool]]
    lines = {}
    for name, method in study.methods.items():
        method.modes = _names(f"methods.{name}.modes", method.modes, study.modes) or study.modes
        # In format 1 a list was one value.
        lines[name] = method.variants(f"methods.{name}") if study.version > 1 else {name: method}
    study.methods = _joined("[methods]", lines)
    if study.reference is not None:
        check_choice("reference", study.reference, {**lines, **study.methods})
        study.reference = next(iter(lines.get(study.reference, [study.reference])))


def _joined(where: str, lines: dict[str, dict[str, Any]]) -> dict[str, Any]:
    _names(where, [name for variants in lines.values() for name in variants])
    return {name: line for variants in lines.values() for name, line in variants.items()}


def _names(where: str, names: list[str], choices: Collection[str] | None = None) -> list[str]:
    for name in names:
        check_choice(where, name, names if choices is None else choices)
        if names.count(name) > 1:
            raise ValueError(f"{where} has {name!r} twice. Remove or rename one.")
    return names
