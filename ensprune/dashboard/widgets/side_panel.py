"""Settings behind a button. They open over the sidebar, so that the picture stays in view."""

from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from ensprune.dashboard.runtime import url

BOX_WIDTH = 135  # two fit side by side


@contextmanager
def side_panel(label: str = "Parameters") -> Iterator[None]:
    """What is drawn inside goes into the panel, which shell.css places."""
    button = st.popover(label, icon=":material/tune:")
    with url.panel(button, label), st.container(key=f"side_panel_{label}"):
        st.markdown(f"**{label}**")
        yield
