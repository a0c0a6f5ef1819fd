"""Showing a study's results, whoever made them."""

from typing import Any

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ensprune.dashboard.runtime import url
from ensprune.dashboard.widgets.charts import chart, csv_button
from ensprune.dashboard.widgets.text import escape
from ensprune.report.cells import column_text, number_format
from ensprune.report.exhibits import Exhibit, setting_exhibits, slugs
from ensprune.report.paper_exhibits import paper_exhibits
from ensprune.studies import tables
from ensprune.studies.papers import reproduction
from ensprune.studies.results import Results

_VIEWS = {
    "methods": "Side by side",
    "ranks": "Ranks and tests",
    "datasets": "By dataset",
    "paper": "Paper's figures",
    "claims": "Claims",
}


def show_results(results: Results, controls: DeltaGenerator, *, is_shipped: bool = False) -> None:
    """Draw the chosen view here, and the choices that lead to it in `controls`."""
    for caveat in tables.caveats(results):
        st.warning("\n\n".join(map(escape, caveat.splitlines())))
    if note := tables.describe_splits(results):
        st.caption(escape(note))
    of_paper = paper_exhibits(results)
    has_claims = is_shipped and results.study["name"] in reproduction.CLAIMS
    offered = {"paper": bool(of_paper), "claims": has_claims}
    views = {key: label for key, label in _VIEWS.items() if offered.get(key, len(results.table))}
    if not views:
        st.info("No run finished, so there is nothing to compare.")
        return

    with controls:
        view = url.choice("View", views, key="view", width=150)
    if view == "claims":
        st.caption(reproduction.RULES)
        st.markdown(reproduction.claims_markdown(results.study["name"]))
    elif view == "paper":
        by_slug = dict(zip(slugs(e.title for e in of_paper), of_paper, strict=True))
        titles = {key: exhibit.title for key, exhibit in by_slug.items()}
        with controls:
            slug = url.choice("Table or figure", titles, key="exhibit")
        _show(by_slug[slug], "exhibit_chart")
    else:
        _show_setting(results, view, controls)
    if results.study["description"]:
        st.caption(escape(results.study["description"]))


def _show_setting(results: Results, view: str, controls: DeltaGenerator) -> None:
    settings = tables.settings(results)
    titles = [setting.title(results) for setting in settings]
    keys = slugs(titles)
    with controls:
        with st.container() if len(keys) > 1 else url.hidden("setting"):
            key = url.choice("Pool", dict(zip(keys, titles, strict=True)), key="setting")
        exhibits = setting_exhibits(results, settings[keys.index(key)])
        if view == "methods":
            parts = ["accuracy", "summary", "sizes"]
        elif view == "ranks":
            kinds = {"test": "Test", "selection": "Selection"}
            rows = url.choice("Rows", kinds, key="rows", width=130)
            parts = [f"ranks_{rows}", f"tests_{rows}"]
        else:
            parts = [name for name in exhibits if name.startswith("datasets")]
    if not exhibits:
        st.info("Some method failed on every split of this pool, so none can be compared.")
    elif parts[0] not in exhibits:
        st.info("Ranks and tests need at least two datasets and two methods.")
    else:
        for name in parts:
            _show(exhibits[name], name)


def _show(exhibit: Exhibit, key: str) -> None:
    st.markdown(f"**{escape(exhibit.title)}**")
    content = exhibit.make()
    if not isinstance(content, pd.DataFrame):
        chart(content, key=key, caption=escape(exhibit.caption))
        return
    # Numbers stay numbers, so that a click sorts them; a column with a tally in it cannot.
    shown = content.apply(lambda column: column_text(column) if column.dtype == object else column)
    formats = {
        name: st.column_config.NumberColumn(format=number_format(column))
        for name, column in content.select_dtypes(float).items()
    }
    formats[content.columns[0]] = st.column_config.Column(pinned=True)
    height: Any = "content" if len(content) <= 30 else 600
    st.dataframe(shown, hide_index=True, column_config=formats, height=height, key=key)
    with st.container(horizontal=True, wrap=False):
        st.caption(escape(exhibit.caption))
        csv_button("CSV", lambda: content, key=key)
