"""The one way a page shows a figure."""

from typing import Any

import plotly.graph_objects as go
import streamlit as st

from ensprune.figures.table import figure_table, spreadsheet_csv


def chart(
    figure: go.Figure, *, key: str, caption: str, clickable: bool = False
) -> dict[str, Any] | None:
    """Show a figure, its caption (Markdown, also read to screen readers) and a CSV of its data.

    If `clickable`, return the selected point, with its `customdata`, or None. Plotly forgets the
    selection whenever the figure changes, so keep what was clicked in your own state.
    """
    event: Any = st.plotly_chart(
        figure,
        key=key,
        on_select="rerun" if clickable else "ignore",
        selection_mode="points",
        config={"displayModeBar": False},
        alt=caption,
    )
    with st.container(horizontal=True, wrap=False):
        st.caption(caption)
        st.download_button(
            "CSV",
            lambda: spreadsheet_csv(figure_table(figure)),
            file_name=f"{key}.csv",
            mime="text/csv",
            key=f"{key}_csv",
            help="Download this chart's data",
            on_click="ignore",
            type="tertiary",
            icon=":material/download:",
        )
    points = event["selection"]["points"] if clickable else []
    return points[0] if points else None
