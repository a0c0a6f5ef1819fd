"""A visitor's own file and the corrections to its reading. All of it stays in their session."""

import io
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import streamlit as st

from ensprune.dashboard.sidebar import Upload, current_upload, use_upload
from ensprune.datasets import Dataset
from ensprune.datasets.readers import limits
from ensprune.datasets.readers.cells import Cells
from ensprune.datasets.readers.files import read_sheets
from ensprune.datasets.readers.members import joining
from ensprune.datasets.readers.members.columns import understand_outputs
from ensprune.datasets.readers.sheet import Options, Sheet
from ensprune.datasets.readers.tables import understand_table
from ensprune.datasets.readers.values import label_key
from ensprune.runs.rows import Rows

_HEADER = ("header", "header_row")
_COLUMNS = ("target", "groups", "id_column")  # the choices that name a column
# These change which cells there are, so the file is read again.
_LAYOUT = (*_HEADER, "sheet", "encoding")


@dataclass(eq=False)
class OwnFile:
    """An uploaded file, or several of predictions.

    Widgets forget their values on another page, so the choices live here.
    """

    contents: list[tuple[str, bytes]]  # each file's name and bytes
    is_predictions: bool
    serial: int  # part of each widget's key, so that a new reading resets them
    choices: dict[str, Any] = field(default_factory=dict)
    parts: list[Sheet] = field(default_factory=list)
    sheet: Sheet | None = None  # the parts as one
    dataset: Dataset | None = None
    problem: str | None = None
    is_stale: bool = True
    upload: Upload | None = None  # its last reading that had no problem
    _named: tuple[str | None, Sequence[str]] = (None, ())  # the sheet and columns in `choices`

    @property
    def name(self) -> str:
        (first, _), *more = self.contents
        return f"{first} and {len(more)} more" if more else first

    @property
    def column_names(self) -> list[str]:
        """The columns as the files name them."""
        return list(dict.fromkeys(name for part in self.parts for name in part.names))

    @property
    def target(self) -> str | None:
        if not self.parts:
            return None
        chosen = self.choices.get("target")
        if chosen in self.column_names:
            return chosen
        return self.parts[0].guess_target() if self.dataset is None else str(self.dataset.y.name)

    @property
    def two_classes(self) -> list[str]:
        """If a column of probabilities could stand for either of two classes, their names."""
        holder = next((part for part in self.parts if part.find(self.target)), None)
        if holder is None or (self.dataset and self.dataset.holds != "probabilities"):
            return []
        labels = Cells(holder, holder.require(self.target)).texts[:20].to_pylist()
        classes = {label_key(label): label.strip() for label in labels if label.strip()}
        return sorted(classes.values()) if len(classes) == 2 else []

    def correct(self, name: str, value: Any) -> None:
        if name in _LAYOUT:
            self.parts, self.sheet = [], None
        if name == "target":
            self.choices.pop("pos_label", None)
        if name in _HEADER:  # each overrules the other
            self.choices.update(dict.fromkeys(_HEADER))
        self.choices[name] = value
        self.serial, self.is_stale = _next_serial(), True

    def understand(self) -> None:
        """Read the file as the choices say, and put it on every page unless there is a problem."""
        self.dataset = self.problem = None
        try:
            self.parts = self.parts or self._read_parts()
            self._follow_columns(self.column_names)
            self.dataset = self._dataset()
            if self.dataset.X.shape[1] == 0:
                raise ValueError("Every column is left out. Choose at least one to use, below.")
            share = 0.5 if self.is_predictions else 0.2
            Rows.of(self.dataset).divide(share, share, 0)  # are there enough rows?
        except ValueError as problem:
            self.problem = str(problem)
        else:
            self.upload = self._as_upload(self.dataset)
            use_upload(self.upload)
        self.is_stale = False

    @property
    def is_in_use(self) -> bool:
        return self.upload is not None and current_upload() is self.upload

    def _as_upload(self, dataset: Dataset) -> Upload:
        return Upload(self.name, dataset)

    def _follow_columns(self, names: Sequence[str]) -> None:
        """Another header or encoding renames the columns, and their corrections go with them."""
        (sheet, before), self._named = self._named, (self.choices.get("sheet"), names)
        if sheet != self.choices.get("sheet") or len(before) != len(names):
            return
        renamed = dict(zip(before, names, strict=True))
        for role in _COLUMNS:
            if (name := self.choices.get(role)) in renamed:
                self.choices[role] = renamed[name]
        kinds = self.choices.get("kinds", {})
        self.choices["kinds"] = {renamed.get(name, name): kind for name, kind in kinds.items()}

    def _read_parts(self) -> list[Sheet]:
        size = sum(len(content) for _, content in self.contents) / 2**20
        limits.check_limit(
            self.name, int(size), limits.MAX_UPLOAD_MB, "MB", "Use `ensprune prune`."
        )
        files = [io.BytesIO(content) for _, content in self.contents]
        for file, (name, _) in zip(files, self.contents, strict=True):
            file.name = name
        max_cells = limits.MAX_PREDICTION_CELLS if self.is_predictions else limits.MAX_CELLS
        options: dict[str, Any] = {key: self.choices.get(key) for key in _LAYOUT}
        return read_sheets(files, Options(**options), max_cells)

    def _dataset(self) -> Dataset:
        # Corrections of another sheet's columns wait until that sheet is read again.
        absent = [role for role in _COLUMNS if self.choices.get(role) not in self.column_names]
        usable: dict[str, Any] = self.choices | dict.fromkeys([*absent, "kinds"])
        options = Options(**usable)
        self.sheet = self.parts[0]
        if self.is_predictions:
            self.sheet = joining.Joined(self.parts, options).sheet
        kinds, names = self.choices.get("kinds", {}), [*self.sheet.names, *self.column_names]
        options = replace(options, kinds={n: kinds[n] for n in names if n in kinds} or None)
        if not self.is_predictions:
            return understand_table(self.sheet, options, preview=True)
        dataset = understand_outputs(self.parts, options, preview=True)
        return replace(dataset, files=tuple(name for name, _ in self.contents))


def own_files() -> list[OwnFile]:
    """The file on show, and then the one that it replaced."""
    return st.session_state.setdefault("_own_files", [])


def receive(uploader: str) -> None:
    """An uploader's callback. It takes the file and empties the box, ready for the next."""
    if not (given := st.session_state[uploader_key(uploader)]):
        return
    contents = [
        (file.name, file.getvalue()) for file in (given if isinstance(given, list) else [given])
    ]
    st.session_state["_n_uploads"] = st.session_state.get("_n_uploads", 0) + 1
    new = OwnFile(contents, uploader == "predictions", _next_serial())
    files = own_files()
    # Of the earlier files, one is kept: the best, so that wrong files never push out a good one.
    files.sort(key=lambda own: (not own.is_in_use, own.upload is None))
    files[:] = [new, *files[:1]]


def read_newest() -> None:
    """Understand the file on show. A new one that is refused steps behind a good one."""
    files = own_files()
    is_new = files[0].problem is None and files[0].upload is None
    files[0].understand()
    if is_new and files[0].problem and files[-1].upload:
        files.reverse()


def swap() -> None:
    files = own_files()
    files.reverse()
    if files[0].upload:
        use_upload(files[0].upload)


def forget(own: OwnFile) -> None:
    if own.is_in_use:
        use_upload(None)
    own_files().remove(own)


def uploader_key(uploader: str) -> str:
    """The only way to empty an uploader is to give it a new key."""
    return f"{uploader}_{st.session_state.get('_n_uploads', 0)}"


def _next_serial() -> int:
    st.session_state["_file_serial"] = serial = st.session_state.get("_file_serial", 0) + 1
    return serial
