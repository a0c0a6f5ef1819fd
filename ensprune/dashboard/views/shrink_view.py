"""The parts of the Shrink page below its frontier: the account, the downloads and a tree."""

import pandas as pd
import streamlit as st

from ensprune._words import counted, in_bytes
from ensprune.dashboard.runtime import url
from ensprune.dashboard.widgets.charts import chart
from ensprune.dashboard.widgets.downloads import offer, offer_report, show_how_to_predict
from ensprune.dashboard.widgets.text import bullets, escape, show_scores
from ensprune.datasets import Dataset
from ensprune.ensembles.adapters import members_of
from ensprune.figures.shrinking import MOST_NODES, trimmed_tree_figure, whole_tree_figure
from ensprune.shrinking.frontier import Frontier, Point
from ensprune.shrinking.report import ShrinkReport


def pick_format() -> str:
    """Draw the choice of a file format, and give its suffix."""
    about = "The budget counts this file's bytes. joblib needs scikit-learn, and ONNX onnxruntime."
    return "." + url.choice("File", {"joblib": "joblib", "onnx": "ONNX"}, key="format", help=about)


def show_downloads(report: ShrinkReport, suffix: str) -> None:
    """A file is made only when it is asked for."""
    size = in_bytes(report.shrunk.point.n_bytes)
    offer(f"Model, {size}", report.model_file, f"small{suffix}")
    offer_report(report)


def show_report(report: ShrinkReport, data: Dataset, suffix: str) -> None:
    st.markdown(escape(report.shrunk.reason))
    for table in (report.scores(), report.strategies(), report.before_and_after()):
        show_scores([escape(cell) for cell in row] for row in table)
    for warning in report.warnings:
        st.warning(escape(warning))
    st.markdown(bullets(report.notes))
    st.caption("Both models were timed on this server, on one thread, with their preprocessing.")
    show_how_to_predict(data, f"small{suffix}")


def show_tree(frontier: Frontier, trimmed: Point) -> None:
    """One tree of a trimmed model beside the forest's tree that it was cut from."""
    st.subheader("A tree before and after trimming", anchor=False)
    tops = sorted(trimmed.tops, key=lambda top: -len(top.splits))
    label = f"Trimmed tree, of {len(tops):,}"
    top = tops[url.number(label, 1, len(tops), 1, key="tree", width=200, help="Largest first.") - 1]
    tree = members_of(frontier.whole.model).items[top.tree].estimator.tree_
    classes = getattr(frontier.whole.model, "classes_", None)
    score = (
        "the prediction" if classes is None else f"the score of class {escape(classes[top.output])}"
    )
    before, after = st.columns(2, gap="medium")
    with before:
        drawn = " Its deepest levels are not drawn." * (tree.node_count > MOST_NODES)
        caption = (
            f"Tree {top.tree} of the forest has {counted(tree.node_count // 2, 'split')}.{drawn}"
        )
        nodes = {
            "left": tree.children_left,
            "right": tree.children_right,
            "rows": tree.n_node_samples,
        }
        table = pd.DataFrame(nodes).rename_axis("node").reset_index
        chart(whole_tree_figure(tree, top), key="whole_tree", caption=caption, table=table)
    with after:
        caption = (
            f"Trimmed, it has {counted(len(top.splits), 'split')}. Its leaves were fitted together "
            f"with those of the other trimmed trees, and add to {score}."
        )
        kept = pd.DataFrame(
            top.nodes[["left", "right", "count", "value"]].tolist(), columns=[*nodes, "value"]
        )
        table = kept.rename_axis("node").reset_index
        chart(trimmed_tree_figure(top), key="trimmed_tree", caption=caption, table=table)
