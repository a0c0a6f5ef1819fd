"""What a fitted model says of the columns that it takes."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ensprune.ensembles.adapters import NoMembersError, column_names, members_of


class Expected(NamedTuple):
    """Of one column: its categories, whether as pandas' type, and the words that are gaps."""

    categories: list[Any] | None = None
    is_typed: bool = False
    gaps: tuple[str, ...] = ()


class ModelInputs:
    """Any fitted predictor, or a list of them. Names and width are None where it does not know."""

    def __init__(self, model: Any) -> None:
        try:
            members = members_of(model)
            reader, self.classes = members.reader, members.classes
            self._steps = [step for _, step in members.preprocessing]
            self._steps += [member.estimator for member in members.items if member.columns is None]
        except NoMembersError:
            if not hasattr(model, "predict"):
                raise
            reader = model[0] if hasattr(model, "steps") else model
            self.classes, self._steps = getattr(model, "classes_", None), [model]
        self.names = column_names(reader) or None
        self.width = getattr(reader, "n_features_in_", None) or None
        self.reads_text = not self.names and hasattr(reader, "build_analyzer")
        self._is_fitted_on_array = not self.names and hasattr(reader, "n_features_in_")

    def shaped(self, X: Any) -> Any:
        """A frame as the model was fitted: the columns that it knows, an array, or texts."""
        if not isinstance(X, pd.DataFrame):
            return X
        if self.reads_text:
            return X.iloc[:, 0]
        if self.names is None:
            is_named = all(isinstance(name, str) for name in X)
            return X.to_numpy() if is_named and self._is_fitted_on_array else X
        spelt = {str(name).replace(" ", "_"): name for name in X} | {name: name for name in X}
        if missing := [n for n in self.names if n not in spelt]:  # LightGBM writes _ for a space
            raise ValueError(f"The rows have no column {missing[0]!r}, which the model needs.")
        return X[[spelt[name] for name in self.names]]

    def expected(self, names: list[str]) -> dict[str, Expected]:
        found = dict.fromkeys(names, Expected())
        for name, facts in (pair for step in self._steps for pair in _facts(step, names)):
            gaps = found[name].gaps + facts.pop("gaps", ())
            found[name] = found[name]._replace(**facts, gaps=gaps)
        return found


def _facts(step: Any, names: list[str]) -> Iterator[tuple[str, dict[str, Any]]]:
    """What the parts of a fitted step know, by input column."""
    if hasattr(step, "steps"):
        for _, inner in step.steps:
            yield from _facts(inner, names)
            if hasattr(inner, "transformers_"):  # it rearranges the columns
                return
    elif hasattr(step, "transformers_") and step.n_features_in_ == len(names):
        for _, inner, columns in step.transformers_:
            index = pd.Series(names, index=names)
            by_name = isinstance(next(iter(np.ravel(columns)), None), str)
            chosen = index.loc[columns] if by_name else index.iloc[columns]
            yield from _facts(inner, np.ravel(chosen).tolist())
    elif len(getattr(step, "categories_", ())) == len(names) > 0:
        for name, known in zip(names, step.categories_, strict=True):
            # Our own encoders know a code both as a number and as text. The first is its own.
            labels = [value for value in known.tolist() if not pd.isna(value)]
            own = [v for v in labels if isinstance(v, str) == isinstance(labels[0], str)]
            yield name, {"categories": own}
    elif isinstance(getattr(step, "missing_values", None), str):
        yield from ((name, {"gaps": (step.missing_values,)}) for name in names)
    elif hasattr(step, "known_categories"):  # an ONNX file
        yield from ((names[j], {"categories": own}) for j, own in step.known_categories.items())
    else:
        for place, own in _pandas_categories(step):
            if place < len(names):
                yield names[place], {"categories": own, "is_typed": True}


def _pandas_categories(model: Any) -> Iterator[tuple[int, list[Any]]]:
    """By position, the columns that LightGBM or XGBoost was given as pandas' categories."""
    if known := getattr(getattr(model, "booster_", None), "pandas_categorical", None):
        yield from zip(model.booster_.params.get("categorical_column", ()), known, strict=False)
    elif hasattr(model, "get_booster") and "c" in (model.get_booster().feature_types or ()):
        columns = model.get_booster().get_categories(export_to_arrow=True).to_arrow()
        yield from ((j, own.to_pylist()) for j, (_, own) in enumerate(columns) if own is not None)
