"""A visitor's own file, and the corrections to its reading."""

import io
import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from ensprune._errors import NeedsAnswer
from ensprune.dashboard.sidebar import Upload
from ensprune.datasets import Dataset
from ensprune.datasets.readers import limits
from ensprune.datasets.readers.cells import Cells
from ensprune.datasets.readers.files import read_sheets
from ensprune.datasets.readers.members.columns import understand_outputs
from ensprune.datasets.readers.members.joining import Joined
from ensprune.datasets.readers.outputs import holds_predictions
from ensprune.datasets.readers.sheet import Options, Sheet
from ensprune.datasets.readers.tables import understand_table
from ensprune.datasets.readers.values import label_key

_HEADER = ("header", "header_row")
_COLUMNS = ("target", "groups", "id_column")  # the choices that name a column
# These change which cells there are, so the file is read again.
_LAYOUT = (*_HEADER, "sheet", "encoding")
_NOT_THE_READERS = ("is_predictions", "split")
_SERIALS = itertools.count()


@dataclass(eq=False)
class OwnFile:
    """An uploaded file, or several of predictions.

    Widgets forget their values on another page, so the choices live here.
    """

    contents: dict[str, bytes]  # by the file's name
    choices: dict[str, Any] = field(default_factory=dict)
    serial: int = field(default_factory=_SERIALS.__next__)  # in widgets' keys, to reset them
    is_predictions: bool = False
    parts: list[Sheet] = field(default_factory=list)
    sheet: Sheet | None = None  # the parts as one
    dataset: Dataset | None = None
    problem: str | None = None
    answers: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # to that problem
    is_stale: bool = True
    upload: Upload | None = None  # its last reading that had no problem
    _named: tuple[str | None, Sequence[str]] = (None, ())  # the sheet and columns in `choices`

    @property
    def name(self) -> str:
        first, *more = self.contents
        return f"{first} and {len(more)} more" if more else first

    @property
    def is_refused(self) -> bool:
        """Whether it has a problem that is no question."""
        return self.problem is not None and not self.answers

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

    def correct(self, **changes: Any) -> None:
        """Take these choices. `kinds` add to those so far."""
        for name, value in changes.items():
            if name in _LAYOUT:
                self.parts, self.sheet = [], None
            if name in ("target", "is_predictions"):
                self.choices.pop("pos_label", None)
            if name == "is_predictions" or (name == "sheet" and self.is_predictions):
                self.choices.pop("kinds", None)
            if name in _HEADER:  # each overrules the other
                self.choices.update(dict.fromkeys(_HEADER))
            self.choices[name] = self.choices.get(name, {}) | value if name == "kinds" else value
        self.serial, self.is_stale = next(_SERIALS), True

    def with_files(self, contents: dict[str, bytes]) -> "OwnFile":
        """Other files of predictions, with the same corrections. They are yet to be read."""
        choices = (self.choices if self.is_predictions else {}) | {"is_predictions": True}
        if self.contents.keys() - contents.keys():  # these may name a file that is gone
            choices |= {"kinds": {}, "truth_file": None}
        return OwnFile(contents, choices, upload=self.upload)

    def understand(self) -> None:
        """Read the file as the choices say. That gives a new `upload`, or else a `problem`."""
        self.dataset, self.problem, self.answers = None, None, {}
        try:
            self.parts = self.parts or self._read_parts()
            self._follow_columns(self.column_names)
            self.dataset = self._dataset()
            if self.dataset.X.shape[1] == 0:
                fix = "Choose one to use, below. If it holds only the truth, add the predictions."
                raise ValueError(f"Every column is left out. {fix}")
            upload = Upload(self.name, self.dataset, self.choices.get("split") or "auto")
            upload.rows.usual_split(0, trains=upload.has_pool)  # are there enough rows?
        except ValueError as problem:
            self.problem = str(problem)
            self.answers = problem.answers if isinstance(problem, NeedsAnswer) else {}
        else:
            self.upload = upload
        self.is_stale = False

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
        size = sum(map(len, self.contents.values())) / 2**20
        limits.check_limit(
            self.name, int(size), limits.MAX_UPLOAD_MB, "MB", "Use `ensprune prune`."
        )
        files = [io.BytesIO(content) for content in self.contents.values()]
        for file, name in zip(files, self.contents, strict=True):
            file.name = name
        options: dict[str, Any] = {key: self.choices.get(key) for key in _LAYOUT}
        return read_sheets(files, Options(**options), limits.MAX_PREDICTION_CELLS)

    def _dataset(self) -> Dataset:
        self.sheet = first = self.parts[0]
        said = self.choices.get("is_predictions")
        self.is_predictions = holds_predictions(self.parts) if said is None else said
        # Corrections of another sheet's columns wait until that sheet is read again.
        absent = [role for role in _COLUMNS if self.choices.get(role) not in self.column_names]
        unused = {*absent, *_NOT_THE_READERS}
        options = Options(**{k: v for k, v in self.choices.items() if k not in unused})
        if not self.is_predictions:
            limits.check_shape(first.name, len(first.lines), len(first.names), limits.MAX_CELLS)
            kinds = {n: kind for n, kind in (options.kinds or {}).items() if n in first.names}
            return understand_table(first, replace(options, kinds=kinds or None), preview=True)
        self.sheet = Joined(self.parts, options).sheet
        dataset = understand_outputs(self.parts, options, preview=True)
        return replace(dataset, files=tuple(self.contents))
