"""How a page reads its view from the address, and how an action changes it.

Every value is checked on every run, so options, limits and defaults may move freely. The address
holds slugs, never labels: rewording a label breaks no link.
"""

import functools
import itertools
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ensprune.dashboard.runtime.address import current_address

_MOST_CHARACTERS = 40
_SERIALS = itertools.count()


def go(**changes: object) -> None:
    """In a callback: change parameters as one action, which one Back undoes. None removes one."""
    current_address().act(changes)


def amend(**changes: object) -> None:
    """Change parameters that are yet to be read, adding nothing to the history."""
    current_address().change(changes)


def belong_to(context: Hashable, *keys: str) -> None:
    """Drop these parameters when `context` changes, unless a link or one action brought both."""
    address = current_address()
    for key in keys:
        if address.contexts.get((address.page, key), context) != context:
            amend(**{key: None})
        address.contexts[address.page, key] = context


@contextmanager
def shared() -> Iterator[None]:
    """The parameters read inside follow the visitor to every page that reads them so."""
    address = current_address()
    address.is_shared = True
    try:
        yield
    finally:
        address.is_shared = False


@contextmanager
def panel(container: DeltaGenerator, name: str) -> Iterator[None]:
    """Draw into a popover or an expander. Every one that holds controls must go through this.

    While it is closed, the browser does not hear of its controls' values: see `_bind`.
    """
    address = current_address()
    outer, address.panel = address.panel, name
    try:
        with container:
            yield
    finally:
        address.panel = outer


def fragment(function: Callable[..., None]) -> Callable[..., None]:
    """`st.fragment`, for one that reads the address. Run alone, it cannot reach the page's slot."""

    @functools.wraps(function)
    def with_own_slot(*args: Any) -> None:
        address = current_address()
        outer, address.slot = address.slot, hidden(function.__name__).empty()
        try:
            function(*args)
        finally:
            address.slot = outer

    return st.fragment(with_own_slot)


def shown(key: str) -> Any:
    """The value that this run has read for a parameter, or None."""
    return current_address().shown.get(key)


def slug(key: str, allowed: Collection[str], default: str | None = None) -> Any:
    """The parameter, if it is one of `allowed`, or else the default."""
    return _read(key, default, lambda texts: texts[-1] if texts[-1] in allowed else None)


def slugs(key: str, allowed: Collection[str], default: Sequence[str] = ()) -> list[str]:
    """Those of `?key=a&key=b` that are allowed. A bare `?key=` is the empty list."""

    def parse(texts: list[str]) -> list[str] | None:
        valid = [text for text in dict.fromkeys(texts) if text in allowed]
        return valid if valid or texts == [""] else None

    return _read(key, list(default), parse)


def integer(key: str, low: int, high: int, default: int | None = None) -> Any:
    """The parameter, if it is a whole number from `low` to `high`, or else the default."""
    return _number(key, low, high, default)


def switch(key: str, default: bool = False) -> bool:
    """The parameter, if it is `true` or `false`, or else the default."""
    return _read(key, default, lambda texts: {"true": True, "false": False}.get(texts[-1].lower()))


def choice(
    label: str,
    options: Mapping[str, str],
    *,
    key: str,
    default: str | None = None,
    widget: Callable[..., Any] = st.selectbox,
    also: Mapping[str, object] | None = None,
    **widget_options: Any,
) -> str:
    """Let the user pick from `options` (slug to label). The default is the first.

    A change makes the changes in `also` too.
    """
    asked = current_address().find(key)
    value = slug(key, options, default or next(iter(options)))
    if asked and asked[-1] not in options:
        _say_dropped(label, "that choice does not apply here")
    bound = _bind(key, value, f"{key}_picker", options, also or {})
    widget(label, list(options), format_func=options.get, **bound, **widget_options)
    return value


def choices(
    label: str,
    options: Mapping[str, str],
    *,
    key: str,
    default: Sequence[str] = (),
    **widget_options: Any,
) -> list[str]:
    """Like `choice`, for any number of slugs."""
    asked = set(current_address().find(key)) - {""}
    values = slugs(key, options, default)[: widget_options.get("max_selections")]
    if not asked <= set(values):
        _say_dropped(label, "some choices do not apply here")
    bound = _bind(key, values, f"{key}_picker", options)
    st.multiselect(label, list(options), format_func=options.__getitem__, **bound, **widget_options)
    return values


def view(options: Mapping[str, str]) -> str:
    """A row of tabs. The page draws, and so computes, only the one returned."""
    tabs: dict[str, Any] = {"required": True, "label_visibility": "collapsed"}
    return choice("View", options, key="view", widget=st.segmented_control, **tabs)


def number(
    label: str, low: float, high: float, default: float | None, *, key: str, **widget_options: Any
) -> Any:
    """Let the user type a number of the type of `low`. With no default, it may be left empty."""
    asked = current_address().find(key)
    value = _number(key, low, high, default)
    if asked and _parse_number(asked, low, high) is None:
        _say_dropped(label, f"it must be from {low:,} to {high:,} here")
    st.number_input(label, low, high, default, **_bind(key, value, key), **widget_options)
    return value


def text(label: str, *, key: str, **widget_options: Any) -> str:
    """Let the user type a short value. It is empty by default."""
    value = _read(key, "", lambda texts: texts[-1].strip()[:_MOST_CHARACTERS])
    st.text_input(label, **_bind(key, value, key), max_chars=_MOST_CHARACTERS, **widget_options)
    return value


def toggle(label: str, default: bool = False, *, key: str, **widget_options: Any) -> bool:
    value = switch(key, default)
    st.toggle(label, **_bind(key, value, key), **widget_options)
    return value


def expander(label: str, *, key: str, **widget_options: Any) -> Any:
    """An expander that is closed by default. Its `open` says whether to fill it."""
    return st.expander(label, **_bind(key, switch(key), key), **widget_options)


def hidden(name: str) -> DeltaGenerator:
    """A container that is not shown. Controls in it keep their place in the address."""
    return st.container(key=f"hidden_{name}")


def _read(key: str, default: Any, parse: Callable[[list[str]], Any]) -> Any:
    address = current_address()
    texts = address.find(key)
    value = parse(texts) if texts else None
    value = default if value is None else value
    address.keep(key, value, default)
    return value


def _number(key: str, low: float, high: float, default: float | None) -> Any:
    return _read(key, default, lambda texts: _parse_number(texts, low, high))


def _parse_number(texts: list[str], low: float, high: float) -> float | None:
    try:
        value = float(texts[-1])
    except ValueError:
        return None
    return type(low)(value) if low <= value <= high else None


def _say_dropped(label: str, reason: str) -> None:
    st.toast(f"**{label}** was reset: {reason}.", duration="long")


def _bind(
    key: str,
    value: object,
    widget_key: str,
    labels: Mapping[str, str] = {},
    also: Mapping[str, object] = {},
) -> dict[str, Any]:
    """A widget's arguments, so that it shows `value` and a change of it is an action."""
    state, address = st.session_state, current_address()
    panel = address.panel
    if panel is not None:
        # A closed panel would report its old value as a change. Under a new key, it has none.
        name = address.renamed.get(widget_key, widget_key)
        if state.get(name, value) != value:
            name = address.renamed[widget_key] = f"{widget_key}_{next(_SERIALS)}"
        widget_key = name
    # An action reports the widgets on screen. Sending those values back would undo a quick second
    # action. A panel may have been closed, unless the action came from it.
    is_reported = address.is_action and panel in (None, address.acting_panel)
    # The browser knows a choice by its label, so it must be told again when the labels change.
    is_reported &= address.labels.get(widget_key) == labels
    address.labels[widget_key] = labels
    if not (is_reported and widget_key in state and state[widget_key] == value):
        state[widget_key] = value
    return {
        "key": widget_key,
        "on_change": lambda: address.act({key: state[widget_key], **also}, panel),
    }
