"""An ONNX graph under construction, which computes in double precision as scikit-learn does."""

from __future__ import annotations

import json
from collections.abc import Sequence
from itertools import count, groupby, product
from typing import Any, NamedTuple

import numpy as np
import onnx
import onnxruntime
from numpy.typing import ArrayLike
from onnx import TensorProto, helper, numpy_helper
from sklearn.base import is_classifier

OPSETS = {"": 19, "ai.onnx.ml": 3}
DOUBLE, FLOAT, INT64 = TensorProto.DOUBLE, TensorProto.FLOAT, TensorProto.INT64

_OUTPUTS = ("label", "probabilities", "value")
_ML_OPERATORS = ("LabelEncoder", "TreeEnsembleRegressor")


class Column(NamedTuple):
    """A column of a matrix in the graph or, with no `tensor`, of the user's table."""

    tensor: str | None
    place: int
    single: bool = False  # scikit-learn holds it in single precision, and rounds what it computes


Columns = Sequence[Column]


def columns_of(tensor: str | None, width: int, like: Columns = ()) -> Columns:
    """Every column of a matrix, in the precision that scikit-learn gives the columns `like`."""
    single = is_single(like)
    return [Column(tensor, place, single) for place in range(width)]


def is_single(columns: Columns) -> bool:
    return bool(columns) and all(column.single for column in columns)


def refusal(part: Any, reason: str = "") -> ValueError:
    """The error for a part that has no ONNX form."""
    name = type(part).__name__
    return ValueError(f"{name}{reason} cannot be converted to ONNX. Save the model as .joblib.")


def open_session(content: bytes) -> Any:
    """Load a file's content into onnxruntime."""
    options = onnxruntime.SessionOptions()
    options.log_severity_level, options.intra_op_num_threads = 4, 1
    return onnxruntime.InferenceSession(content, options, providers=["CPUExecutionProvider"])


class Graph:
    """Operators over a table whose inputs are declared last, once it is known how each is read.

    Attributes:
        names: The names of the table's columns.
        needs_doubles: Whether rounding the input to single precision could change a prediction.
    """

    def __init__(self, names: list[str]) -> None:
        self.names, self.needs_doubles = names, False
        self._inputs = [f"{name}_" if name in _OUTPUTS else name for name in names]
        self._nodes: list[Any] = []
        self._constants: list[Any] = []
        self._text_inputs: set[int] = set()
        self._number_inputs: set[int] = set()
        self._serials = count()

    def op(self, operator: str, *inputs: str | ArrayLike, **attributes: Any) -> str:
        """Add an operator, and return its output's name. An input is a name, or a constant."""
        output, domain = self._new_name(), "ai.onnx.ml" if operator in _ML_OPERATORS else ""
        names = [given if isinstance(given, str) else self._constant(given) for given in inputs]
        self._nodes.append(helper.make_node(operator, names, [output], domain=domain, **attributes))
        return output

    def numbers(self, columns: Columns) -> str:
        """The columns as one matrix of doubles."""
        parts = []
        for tensor, run in groupby(columns, key=lambda column: column.tensor):
            places = [column.place for column in run]
            if tensor is None:
                self._number_inputs.update(places)
            parts.append(self.op("Gather", tensor or "_numbers", places, axis=1))
        return self.op("Concat", *parts, axis=1) if len(parts) > 1 else parts[0]

    def text(self, column: Column) -> str:
        """A column as text, (rows, 1), in which a gap is the empty string."""
        if column.tensor is None:
            self._text_inputs.add(column.place)
        return column.tensor or self._inputs[column.place]

    def borrow(self, model: Any, columns: Columns) -> list[str]:
        """Add skl2onnx's conversion of a fitted estimator, and return the names of its outputs."""
        from skl2onnx import to_onnx  # slow to import, and a forest does without it

        self.needs_doubles = True
        # Some converters have no doubles, and some no option to leave probabilities a matrix.
        kinds = (np.float64, DOUBLE), (np.float32, FLOAT)
        for (dtype, code), is_matrix in product(kinds, (is_classifier(model), False)):
            try:
                row, options = np.zeros((1, len(columns)), dtype), {"zipmap": False}
                part = to_onnx(
                    model, row, options=options if is_matrix else None, target_opset=OPSETS
                )
                open_session(part.SerializeToString())
            except Exception:  # each converter fails in a way of its own
                continue
            if part.functions or any(node.op_type == "ZipMap" for node in part.graph.node):
                continue
            graph = onnx.compose.add_prefix(part, f"{self._new_name()}_").graph
            table = self.numbers(columns)
            cast = helper.make_node("Cast", [table], [graph.input[0].name], to=code)
            self._nodes += [cast, *graph.node]
            self._constants += graph.initializer
            return [output.name for output in graph.output]
        raise refusal(model)

    def finish(self, outputs: dict[str, tuple[str, int, list[int]]]) -> bytes:
        """The file. Each output has a tensor, a type, and its shape after the rows."""
        for name, (tensor, _, _) in outputs.items():
            self._nodes.append(helper.make_node("Identity", [tensor], [name]))
        body, self._nodes = self._nodes, []
        inputs, places = self._declare_inputs()
        nodes, needed = [], set(outputs)
        for node in reversed(self._nodes + body):
            if needed.intersection(node.output):
                needed.update(node.input)
                nodes.append(node)
        declared = [_declare(name, *output[1:]) for name, output in outputs.items()]
        constants = [constant for constant in self._constants if constant.name in needed]
        graph = helper.make_graph(nodes[::-1], "ensemble", inputs, declared, constants)
        opsets = [helper.make_opsetid(*opset) for opset in OPSETS.items()]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=9)
        helper.set_model_props(
            model, {"columns": json.dumps(self.names), "inputs": json.dumps(places)}
        )
        return model.SerializeToString()

    def _declare_inputs(self) -> tuple[list[Any], dict[str, list[int]]]:
        """One matrix if every column is read as a number; else an input for each that is read."""
        number, every = DOUBLE if self.needs_doubles else FLOAT, list(range(len(self.names)))
        used = sorted(self._text_inputs | self._number_inputs)
        if not self._text_inputs and used == every:
            self._nodes.append(helper.make_node("Cast", ["X"], ["_numbers"], to=DOUBLE))
            return [_declare("X", number, [len(every)])], {"X": every}
        if both := self._text_inputs & self._number_inputs:
            raise ValueError(
                f"The column {self.names[min(both)]!r} is read both as text and as a number, which "
                "cannot be converted to ONNX. Save the model as .joblib."
            )
        if numeric := sorted(self._number_inputs):
            # A column that is not read as a number holds its place with a copy of one that is.
            names = [self._inputs[p if p in self._number_inputs else numeric[0]] for p in every]
            table = self.op("Concat", *names, axis=1)
            self._nodes.append(helper.make_node("Cast", [table], ["_numbers"], to=DOUBLE))
        kinds = {p: TensorProto.STRING if p in self._text_inputs else number for p in used}
        inputs = [_declare(self._inputs[place], kind, [1]) for place, kind in kinds.items()]
        return inputs, {self._inputs[place]: [place] for place in used}

    def _constant(self, values: ArrayLike) -> str:
        self._constants.append(numpy_helper.from_array(np.asarray(values), self._new_name()))
        return self._constants[-1].name

    def _new_name(self) -> str:
        return f"~{next(self._serials)}"


def _declare(name: str, kind: int, shape: list[int]) -> Any:
    return helper.make_tensor_value_info(name, kind, ["rows", *shape])
