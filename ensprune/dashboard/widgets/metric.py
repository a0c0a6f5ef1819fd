"""The sidebar's metric, and a trial as that metric judges it."""

from collections.abc import Generator
from typing import Any

import streamlit as st

from ensprune.dashboard.runtime import url, work
from ensprune.datasets import Dataset, is_present
from ensprune.runs.defaults import default_metric
from ensprune.runs.rows import Rows
from ensprune.runs.trial import Trial
from ensprune.scoring.metrics import METRICS
from ensprune.scoring.objective import Objective

_TITLES = {name: metric.heading for name, metric in METRICS.items() if metric.needs != "numbers"}
_HELP = (
    "Overview, Size against accuracy and Shrink a forest optimise this. The other pages are about "
    "votes. Under a metric such as ROC AUC or log loss, the members' probabilities are averaged."
)


def pick_metric(upload: Rows | None, dataset: str) -> None:
    """Draw the control and, if the metric asks for one, that of the positive class."""
    default, why = (None, "")
    if upload:
        default, why = work.private_store().get_or_make("metric", lambda: default_metric(upload))
    metric = url.choice("Metric", _TITLES, key="metric", default=default, help=_HELP)
    if why and metric == default:
        st.caption(why)
    positive = None
    if metric in ("f1", "average_precision") and (upload or is_present(dataset)):
        data = (upload and upload.dataset) or work.shared_dataset(dataset)
        if metric == "f1" or data.y.nunique() == 2:
            positive = _pick_positive(data)
    is_plain_vote = metric == "accuracy" and default != "log_loss"
    st.session_state["_metric"] = None if is_plain_vote else metric, positive


def _pick_positive(data: Dataset) -> Any:
    """By default the class that the file named, or else 1, or else the rarest."""
    rarest_first = data.y.value_counts(ascending=True).index.tolist()
    best = next(label for label in (data.pos_label, 1, *rarest_first) if label in rarest_first)
    # An upload's words stay out of the link, which counts its classes instead.
    labels = {
        str(place if data.columns else label): label
        for place, label in enumerate(sorted(rarest_first))
    }
    options = {slug: str(label) for slug, label in labels.items()}
    default = next(slug for slug, label in labels.items() if label == best)
    return labels[url.choice("Positive class", options, key="positive", default=default)]


def judged(trial: Trial) -> Trial:
    """The trial under the sidebar's metric. For plain accuracy, that is the trial itself."""
    metric, positive = st.session_state["_metric"]
    if metric is None:
        return trial
    return work.made_from(trial, _judged(trial, metric, positive), (metric, positive))


def note_votes() -> None:
    """On a page that ignores the metric, say so if one is chosen, and leave the picture room."""
    if st.session_state["_metric"][0] is not None:
        st.sidebar.caption("This page is about votes, so it does not follow the Metric above.")


@work.long_work("Asking the members")
def _judged(trial: Trial, metric: str, positive: Any) -> Generator[None, None, Trial]:
    other = trial.judged_by(metric, positive)
    for outputs in (other.selection, other.test):
        yield
        Objective.of(outputs, metric).score()  # gathers any probabilities, which it keeps
    return other
