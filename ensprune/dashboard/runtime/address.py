"""The one owner of what a visitor is looking at: the query of the page's address.

An action adds one entry to the browser's history. Everything else that changes the query, such as
dropping a value that is not allowed, rewrites the current entry. Pages reach this through `url`.
"""

import json
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlencode

import streamlit as st
from streamlit.delta_generator import DeltaGenerator
from streamlit.runtime.scriptrunner import get_script_run_ctx

Query = dict[str, list[str]]

_REWRITE = Path(__file__).with_name("rewrite_address.js").read_text(encoding="utf-8")


@dataclass
class Address:
    """One visitor's view.

    Attributes:
        page: The page's URL path.
        query: Its parameters. An empty list is one that was removed, and must not be recalled.
        shown: What this run has read, by parameter.
        remembered: By page and parameter, the values that a returning control takes up again.
        contexts: By page and parameter, what the value was chosen for.
        held: The queries that the browser may hold in its current entry.
        n_visits: How many times the page has changed.
        is_link: Whether a link or Back brought the query, so that what it omits is the default.
        is_action: Whether this run answers an action.
        is_shared: Whether the parameters being read are the same on every page.
        panel: The panel whose controls are being drawn.
        acting_panel: The panel that the last action came from.
        renamed: The keys that panels' widgets now go by.
        labels: By widget, those of its options when it was last drawn.
        slot: Where the script that rewrites the address goes.
    """

    page: str | None = None
    query: Query = field(default_factory=dict)
    shown: dict[str, object] = field(default_factory=dict)
    remembered: dict[tuple[str | None, str], list[str]] = field(default_factory=dict)
    contexts: dict[tuple[str | None, str], Hashable] = field(default_factory=dict)
    held: list[Query] = field(default_factory=list)
    n_visits: int = 0
    is_link: bool = True
    is_action: bool = False
    is_shared: bool = False
    panel: str | None = None
    acting_panel: str | None = None
    renamed: dict[str, str] = field(default_factory=dict)
    labels: dict[str, Mapping[str, str]] = field(default_factory=dict)
    slot: DeltaGenerator | None = None
    _has_acted: bool = False
    _n_rewrites: int = 0
    _rewritten: Query | None = None

    def begin(self, page: str, slot: DeltaGenerator) -> None:
        """Start a run of `page`. The script that rewrites the address goes into `slot`."""
        sent = {key: st.query_params.get_all(key) for key in st.query_params}
        is_news, has_moved = sent not in self.held, page != self.page
        is_link = self.page is None or _is_back_or_forward() or (is_news and not has_moved)
        self.is_action = self._has_acted and not (is_link or has_moved)
        self.page, self.shown, self.slot, self._has_acted = page, {}, slot, False
        self.n_visits += has_moved
        if is_link:
            self.contexts = {key: value for key, value in self.contexts.items() if key[0] != page}
        if is_link or has_moved:
            self.query, self.held, self.is_link = {}, [sent], is_link
            self.change(sent if is_link or is_news else {})
        self._rewritten = self.held[0] if len(self.held) == 1 else None  # the last may not have run

    def end(self) -> None:
        """End a run that drew the whole page: what it did not read is no part of the view."""
        self.query = {key: values for key, values in self.query.items() if key in self.shown}
        self.is_link = False
        self._rewrite()

    def find(self, key: str) -> list[str]:
        """A parameter's values as written, unchecked."""
        if key in self.query or self.is_link:
            return self.query.get(key, [])
        return self.remembered.get(self._place(key), [])

    def keep(self, key: str, value: object, default: object) -> None:
        """Record the value that the page shows. A default is left out of the address."""
        self.shown[key] = value
        self.remembered[self._place(key)] = self.query[key] = (
            [] if value == default else _as_texts(value)
        )
        self._rewrite()

    def change(self, changes: Mapping[str, object]) -> None:
        for key, value in changes.items():
            self.query[key] = _as_texts(value)
            self.contexts.pop((self.page, key), None)

    def act(self, changes: Mapping[str, object], panel: str | None = None) -> None:
        if _is_back_or_forward():  # the controls still show the view that is being left
            return
        self.change(changes)
        self.acting_panel = panel
        self.held, self._rewritten, self._has_acted = [self.written], self.written, True
        st.query_params.from_dict(self.written)

    @property
    def written(self) -> Query:
        return {key: values for key, values in self.query.items() if values}

    def _place(self, key: str) -> tuple[str | None, str]:
        return None if self.is_shared else self.page, key

    def _rewrite(self) -> None:
        """Streamlit can only add entries to the history, so a script rewrites the current one."""
        if self.slot is None or self.written == self._rewritten:
            return
        self._n_rewrites += 1  # the browser runs a script only if its text is new
        *old, new = (urlencode(query, doseq=True) for query in (*self.held, self.written))
        call = f"({_REWRITE})({json.dumps([self.page, old, new, self._n_rewrites])})"
        self.slot.html(f"<script>{call}</script>", unsafe_allow_javascript=True)
        self._rewritten = self.written
        if self.written not in self.held:
            self.held.append(self.written)


def current_address() -> Address:
    return st.session_state.setdefault("_address", Address())


def _is_back_or_forward() -> bool:
    run = get_script_run_ctx()
    return run is not None and run.is_history_navigation


def _as_texts(value: object) -> list[str]:
    if isinstance(value, list | tuple):
        return [str(item) for item in value] or [""]
    if isinstance(value, bool):
        return [str(value).lower()]
    return [] if value is None else [str(value)]
