"""A player on a page. The browser plays by itself, and reports only where it comes to rest."""

import uuid
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any

import streamlit as st

from ensprune.dashboard.runtime import url
from ensprune.players.assets import COLORS, sources


@dataclass
class _Link:
    """What the server and one visitor's player have agreed."""

    search: Hashable = None
    known: Mapping[str, Any] | None = None
    cue: dict[str, Any] | None = None
    serial: str = ""  # unique, since the browser's player may outlive this session


def show_player(name: str, search: Hashable, position: Mapping[str, Any], **data: Any) -> None:
    """Show the player of that name at `position`, which holds parameters of the address.

    `search` names the run: the same run may come again with more data, and the player keeps its
    place. Where the visitor moves the player, the address follows.
    """
    state, key = st.session_state, f"{name}_player"
    link = state.setdefault(f"_{key}_link", _Link())
    # The player's own moves are not sent back: unchanged data need not cross the network again.
    if (search, position) != (link.search, link.known) or key not in state:
        link.search, link.known, link.serial = search, position, uuid.uuid4().hex
        link.cue = {"position": position, "serial": link.serial}

    def take_report() -> None:
        report = state[key]["report"]
        if report and report["serial"] == link.serial:  # else it crossed with a newer cue
            link.known = {parameter: report["position"][parameter] for parameter in position}
            (url.go if report["asked"] else url.amend)(**link.known)

    st.components.v2.component(key, **sources(name)._asdict())(
        key=key, data={**data, "colors": COLORS, "cue": link.cue}, on_report_change=take_report
    )
