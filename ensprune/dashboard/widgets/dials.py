"""The sidebar's controls for a pool's dials, made from their descriptions."""

from typing import Any

import streamlit as st

from ensprune.dashboard.runtime import url
from ensprune.dashboard.runtime.work import Dials
from ensprune.pools.dials import Dial, dials_for

# Well beyond the lab's sweeps, and short of what would hold up a shared server.
_HIGHEST = {"hidden_units": 500}


def pick_dials(kind: str) -> Dials:
    """Draw the dials of this kind of pool, and give those that are off their default."""
    summary = st.empty()
    with url.panel(st.popover("Dials", icon=":material/tune:", width="stretch"), "Dials"):
        values = {dial: _control(dial) for dial in dials_for(kind)}
        defaults = dict.fromkeys(dial.name for dial in values)
        st.button("Back to the defaults", "default_dials", on_click=url.go, kwargs=defaults)
    turned = {dial: value for dial, value in values.items() if value != dial.default}
    if turned:
        summary.caption(" · ".join(_describe(*setting) for setting in turned.items()))
    return tuple((dial.name, value) for dial, value in turned.items())


def _control(dial: Dial) -> Any:
    common: dict[str, Any] = {"key": dial.name, "help": dial.help}
    if dial.type is bool:
        return url.toggle(dial.title, dial.default, **common)
    low, high = dial.type(dial.low), dial.type(_HIGHEST.get(dial.name, dial.high))
    look = {"step": 0.05, "format": "%g"} if dial.type is float else {"placeholder": "its own"}
    return url.number(dial.title, low, high, dial.default, **common, **look)


def _describe(dial: Dial, value: Any) -> str:
    return f"{dial.title} {('off', 'on')[value] if dial.type is bool else format(value, 'g')}"
