"""What a user can see of each stored thing. The release that writes a sample records this too."""

from pathlib import Path

import numpy as np
import pandas as pd

HERE = Path(__file__).parent
TABLE = pd.read_csv(HERE / "rows.csv", dtype={"town": "category"})
X, NUMBERS = TABLE[["width", "height", "town"]], TABLE[["width", "height"]].fillna(0)
NEW = slice(120, None)  # the rows that nothing was fitted on

_TABLE = "n_rows n_members classes member_names truth pos_label sample_weight"
# The documented attributes. Those that a release lacks are not recorded for it.
ATTRIBUTES = {
    "Votes": f"{_TABLE} n_classes codes correct member_hits member_accuracies source",
    "Predictions": f"{_TABLE} source",
    "Source": "in_bag training_rows",
    "PruneResult": "members member_names weights size metric selection_score selection_accuracy "
    "n_evaluations stop_reason details",
    "Step": "index best n_evaluations",
    "PrunedEnsembleClassifier": "classes_ members_ member_names_ weights_ result_ selected_on_ "
    "n_features_in_ feature_names_in_",
    "PrunedEnsembleRegressor": "members_ member_names_ weights_ result_ selected_on_ "
    "n_features_in_ feature_names_in_",
    "ShrinkResult": "model strategy n_bytes full_n_bytes frontier notes",
    "Dataset": "X y name description notes columns sample_weight groups ids pos_label",
    "Column": "name kind note examples decimal",
    "ExitPolicy": "names weights threshold classes rule bend",
    "GoodBad": "error mean_error good bad",
    "Decomposition": "loss bias variance diversity",
}


def rows_for(model):
    return (X if getattr(model, "n_features_in_", 3) == 3 else NUMBERS)[NEW]


def observe(thing):
    """Its attributes, parameters, predictions and scores, in JSON's own types."""
    if isinstance(thing, pd.DataFrame):
        return {str(name): observe(column) for name, column in thing.items()}
    if isinstance(thing, np.ndarray | np.generic | pd.Series | pd.Index):
        thing = thing.tolist()
    if isinstance(thing, dict):
        return {str(key): observe(value) for key, value in thing.items()}
    if isinstance(thing, list | tuple) and not hasattr(thing, "_fields"):
        return [observe(item) for item in thing]
    if thing is None or isinstance(thing, str | int | float):
        return thing

    kinds = [cls.__name__ for cls in type(thing).__mro__]
    names = " ".join(ATTRIBUTES.get(kind, "") for kind in kinds).split()
    seen = {name: getattr(thing, name) for name in names if hasattr(thing, name)}
    if seen.get("sample_weight") is not None and hasattr(thing, "costs"):
        seen["costs"] = thing.costs  # these samples were given theirs; others measure them afresh
    if "members_" in seen:
        seen["members_"] = len(seen["members_"])
    if hasattr(thing, "get_params") and type(thing).__module__.startswith("ensprune"):
        parameters = thing.get_params(deep=False)
        seen["parameters"] = {k: v for k, v in parameters.items() if not hasattr(v, "fit")}
    if {"Votes", "Predictions"} & {*kinds}:
        subset = [0, 2], [2.0, 1.0]
        calls = [call for call in ("predict", "blend", "accuracy", "score") if hasattr(thing, call)]
        seen |= {call: getattr(thing, call)(*subset) for call in calls}
    elif hasattr(thing, "n_features_in_"):
        calls = [call for call in ("predict", "predict_proba") if hasattr(thing, call)]
        seen |= {call: getattr(thing, call)(rows_for(thing)) for call in calls}
    return observe(seen)


def run_onnx(content):
    """A file's answers on the new rows, fed as the manual says."""
    import onnxruntime

    session, feed = onnxruntime.InferenceSession(content), {}
    for entry in session.get_inputs():
        values = (NUMBERS if entry.name == "X" else X[[entry.name]])[NEW]
        kind = {"tensor(float)": np.float32, "tensor(double)": np.float64}.get(entry.type, str)
        feed[entry.name] = values.to_numpy(kind)
    return observe(session.run(None, feed))
