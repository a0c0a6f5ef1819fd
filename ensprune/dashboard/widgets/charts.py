"""The one way a page shows a figure."""

from collections.abc import Callable, Iterator
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from ensprune._io import spreadsheet_csv
from ensprune.figures.theme import SELECTION, TEST, Look
from ensprune.report.chart_data import figure_table
from ensprune.runs.trial import Trial

ROWS = ("selection", "test")


def chart(
    figure: go.Figure,
    *,
    key: str,
    caption: str,
    on_click: Callable[[Any], object] | None = None,
    table: Callable[[], pd.DataFrame] | None = None,
) -> None:
    """Show a figure, its caption (Markdown, also read to screen readers) and a CSV of its data.

    `on_click` is a callback, given the `customdata` of the point clicked. `table` makes the CSV
    where the figure's coordinates are mere places on the screen.
    """

    def pass_click() -> None:
        for point in st.session_state[key]["selection"]["points"][:1]:
            if on_click and "customdata" in point:
                on_click(point["customdata"])

    st.plotly_chart(
        figure,
        key=key,
        on_select=pass_click if on_click else "ignore",
        selection_mode="points",
        config={"displayModeBar": False},
        alt=caption,
    )
    with st.container(horizontal=True, wrap=False):
        st.caption(caption)
        csv_button("CSV", table or (lambda: figure_table(figure)), key=key)


def both_sets_of_rows(trial: Trial) -> Iterator[tuple[str, Look]]:
    """Two headed columns. The loop's body draws in each, given its rows' name and look."""
    for column, rows, look in zip(st.columns(2), ROWS, (SELECTION, TEST), strict=True):
        with column.container(gap="xsmall"):
            st.markdown(f"**{getattr(trial, rows).n_rows:,} {rows} rows**")
            yield rows, look


def csv_button(
    label: str,
    make_table: Callable[[], pd.DataFrame],
    *,
    key: str,
    help: str | None = "Download these numbers",
) -> None:
    """A download of a table as `key`.csv. The table is made only if it is asked for."""
    st.download_button(
        label,
        lambda: spreadsheet_csv(make_table()),
        file_name=f"{key}.csv",
        mime="text/csv",
        key=f"{key}_csv",
        help=help,
        on_click="ignore",
        type="tertiary",
        icon=":material/download:",
    )
