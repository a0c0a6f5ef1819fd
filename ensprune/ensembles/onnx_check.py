"""An ONNX file as a model again, and the check that it answers as the model that it came from."""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
import onnx
import pandas as pd
from numpy.typing import NDArray
from onnxruntime.capi.onnxruntime_pybind11_state import InvalidArgument
from sklearn.base import is_classifier
from sklearn.calibration import CalibratedClassifierCV
from sklearn.pipeline import Pipeline
from sklearn.utils import gen_batches

from ensprune._compat import take_rows
from ensprune.ensembles.adapters import is_fitted, members_of
from ensprune.ensembles.committee import Committee
from ensprune.ensembles.members import BAGGING, FORESTS, VOTING
from ensprune.ensembles.onnx_export import convert as convert
from ensprune.ensembles.onnx_graph import open_session, refusal

TOLERANCE = 1e-4  # in a probability, or in standard deviations of the predicted numbers

_ALIKE_AFTER = 5  # a bagged model repeats one kind of member, and a mixed pool five
_BATCH_ROWS = 2_000
_INPUT_TYPES = {"tensor(float)": np.float32, "tensor(double)": np.float64}


class OnnxModel:
    """A file from `to_onnx`, run by onnxruntime on tables like those that the model took.

    Attributes:
        known_categories: By position, the categories of each column that is read as text.
    """

    def __init__(self, content: bytes) -> None:
        self.session = open_session(content)
        notes = self.session.get_modelmeta().custom_metadata_map
        self._names, self._places = json.loads(notes["columns"]), json.loads(notes["inputs"])
        self.n_features_in_ = len(self._names)
        if self._names != [f"x{place}" for place in range(len(self._names))]:
            self.feature_names_in_ = np.array(self._names, dtype=object)

        graph = onnx.load_from_string(content).graph
        makers = {node.output[0]: node for node in graph.node}
        if "label" in makers:
            classes = makers[makers["label"].input[0]].input[0]
            constant = next(each for each in graph.initializer if each.name == classes)
            self.classes_ = onnx.numpy_helper.to_array(constant)
        self.known_categories: dict[int, list[str]] = {}
        for node in graph.node:
            keys = [key for each in node.attribute for key in each.strings if key]
            if node.op_type == "LabelEncoder" and keys:
                text = makers[node.input[0]].input[0]
                while text in makers:  # an imputer passes the column on as its last input
                    text = makers[text].input[-1]
                if text in self._places:
                    known = self.known_categories.setdefault(self._places[text][0], [])
                    known += [key.decode() for key in keys if key.decode() not in known]

    def predict(self, X: Any) -> NDArray[Any]:
        """Each row's label, or its number."""
        return self.answers(X)[0]

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """A classifier's probabilities."""
        return self.answers(X)[1]

    def answers(self, X: Any) -> list[NDArray[Any]]:
        """Every output of the file."""
        try:
            batches = [self.session.run(None, self._feed(rows)) for rows in _batches(X)]
        except InvalidArgument as error:
            raise ValueError(
                f"The model refuses these rows, as for a category that it never met: {error}"
            ) from error
        return [np.concatenate(output) for output in zip(*batches, strict=True)]

    def _feed(self, X: Any) -> dict[str, NDArray[Any]]:
        table = pd.DataFrame(X.toarray() if hasattr(X, "toarray") else X, copy=False)
        if set(self._names) <= set(table.columns):
            table = table[self._names]
        feed = {}
        for wanted in self.session.get_inputs():
            part = table.iloc[:, self._places[wanted.name]]
            if dtype := _INPUT_TYPES.get(wanted.type):
                feed[wanted.name] = part.astype(dtype).to_numpy()
            else:
                feed[wanted.name] = part.astype(object).fillna("").to_numpy(str)
        return feed


def checked_onnx(model: Any, X: Any) -> bytes:
    """The model's file, once it has answered every row of X as the model does."""
    if X is None or not np.shape(X)[0]:
        raise ValueError("An ONNX file is checked against its model, so give some rows as `X`.")
    content = convert(model, X)
    if n_wrong := _count_wrong(model, content, X):
        raise ValueError(
            f"As ONNX, {_culprit(model, X)} answers otherwise than in scikit-learn, which changes "
            f"{n_wrong:,} of the {np.shape(X)[0]:,} rows at hand. Save the model as .joblib."
        )
    return content


def check_onnx(pool: Any, X: Any = None) -> None:
    """Raise a ValueError now if a part of this ensemble would stop a pruned one from converting."""
    if hasattr(pool, "to_members") and not is_fitted(pool):
        return  # every pool that this package trains converts
    members = members_of(pool)
    if members.calibration:
        raise refusal(CalibratedClassifierCV())
    is_bagged = isinstance(members.ensemble, (*FORESTS, *BAGGING)) or hasattr(pool, "to_members")
    kept = np.arange(min(len(members), _ALIKE_AFTER)) if is_bagged else None
    # A member of its own kind that answers otherwise may yet be pruned away.
    (checked_onnx if is_bagged and X is not None else convert)(
        Committee.of(members, kept).to_sklearn(), X
    )


def _batches(X: Any) -> Iterator[Any]:
    return (take_rows(X, rows) for rows in gen_batches(np.shape(X)[0], _BATCH_ROWS))


def _count_wrong(model: Any, content: bytes, X: Any) -> int:
    answers = OnnxModel(content).answers(X)
    expected = np.concatenate([model.predict(rows) for rows in _batches(X)]).ravel()
    if not is_classifier(model):
        allowed = TOLERANCE * expected.std() + 1e-6 * abs(expected)
        return int((~(abs(answers[0] - expected) <= allowed)).sum())
    wrong = answers[0] != expected
    if hasattr(model, "predict_proba"):
        shares = np.concatenate([model.predict_proba(rows) for rows in _batches(X)])
        wrong |= ~(abs(answers[1] - shares) <= TOLERANCE).all(axis=1)
    return int(wrong.sum())


def _culprit(model: Any, X: Any) -> str:
    """The innermost part that answers otherwise when it is converted alone."""
    model = getattr(model, "estimator_", model) if hasattr(model, "response_method") else model
    parts = []
    if isinstance(model, Pipeline):
        if len(model) == 1:
            return _culprit(model[0], X)
        step = model.steps[0][1]
        parts = [("", model[1:], step.transform(X) if hasattr(step, "transform") else X)]
    elif isinstance(model, (*VOTING, *BAGGING)):
        members = members_of(model)
        table = members.prepare(X)
        for member in members.items:
            own = table if member.columns is None else table[:, member.columns]
            parts.append((f" in the member {member.name!r}", member.estimator, own))
    for where, part, rows in parts:
        with suppress(ValueError):
            if _count_wrong(part, convert(part, rows), rows):
                return _culprit(part, rows) + where
    if isinstance(model, Pipeline):
        return f"the step {model.steps[0][0]!r} ({type(model.steps[0][1]).__name__})"
    return type(model).__name__
