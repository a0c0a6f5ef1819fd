"""Controls for the parameters of any method, made from its class."""

import inspect
from collections.abc import Collection, Sequence
from typing import Any, Literal, get_args, get_origin

import streamlit as st

from ensprune.dashboard.runtime import url
from ensprune.dashboard.runtime.methods import Method, method_labels
from ensprune.dashboard.widgets.side_panel import BOX_WIDTH, side_panel
from ensprune.dashboard.widgets.swarm_controls import CONTROLS, MOVES
from ensprune.dashboard.widgets.text import escape
from ensprune.diversity import PAIRWISE
from ensprune.optimizers import OPTIMIZERS
from ensprune.pruners import get_pruner
from ensprune.pruners.settings import read_docstring
from ensprune.scoring.outputs import MAX_MEMBERS

# The sidebar and the server decide these.
_DECIDED = {"random_state", "metric", "n_jobs"}
# What several methods share, and so do not each explain.
_SHARED = {
    "size": "How many members to keep.",
    "max_cost": "The most that the members kept may cost together.",
    "max_evaluations": "The search stops after scoring this many subsets.",
    "population": "How many subsets the search holds at a time.",
    "iterations": "How long the search runs.",
    "generations": "How long the search runs.",
}
# The words that a parameter takes, where its type does not list them.
_WORDS = {"measure": list(PAIRWISE), "optimizer": list(OPTIMIZERS), "moves": list(MOVES)}


def pick_method(default: str, pool_size: int, label: str = "Method") -> Method:
    """Draw the choice of one method, with its size and a button for its other parameters."""
    name = url.choice(label, method_labels(), key="method", default=default, width=195)
    size = _pick_size(pool_size) if "size" in get_pruner(name).get_params() else None
    with side_panel():
        typed = _type_parameters(name, skip={"size"})
    return Method(name, typed if size is None else (*typed, ("size", str(size))))


def pick_parameters(names: Collection[str]) -> dict[str, Method]:
    """Draw a button for the parameters of several methods."""
    labels, methods = method_labels(), {}
    with side_panel():
        for name in names:
            with url.panel(st.expander(escape(labels[name])), name):
                methods[name] = Method(name, _type_parameters(name))
    return methods


def _pick_size(pool_size: int) -> int | None:
    if (url.integer("size", 1, MAX_MEMBERS) or 0) > pool_size:
        url.amend(size=pool_size)
    return url.number(
        "Members to keep", 1, pool_size, None, key="size", placeholder="its default", width=160
    )


def _type_parameters(name: str, skip: Collection[str] = ()) -> tuple[tuple[str, str], ...]:
    """A control for each parameter, in the link as `name.parameter`. Gives those that are set."""
    pruner = get_pruner(name)
    about = _SHARED | read_docstring(type(pruner))[1]
    if name == "sbafdep":
        about |= {key: control.help for key, control in CONTROLS.items()}
    hidden = {*_DECIDED, *skip, *(["keep"] if name == "exact" else [])}  # the page bounds that
    in_order = inspect.signature(type(pruner)).parameters
    defaults = {k: getattr(pruner, k) for k in in_order if k in pruner.get_params().keys() - hidden}
    st.caption(
        "An empty box keeps its default." if defaults else "This method has nothing more to set."
    )
    typed = []
    with st.container(horizontal=True, vertical_alignment="bottom"):
        for key, default in defaults.items():
            box: dict[str, Any] = {"key": f"{name}.{key}", "help": about.get(key)}
            if default in (words := _words_for(in_order[key])):
                options = {str(word): str(word) for word in words}
                text = url.choice(
                    escape(key), options, default=str(default), width=2 * BOX_WIDTH, **box
                )
                if text != str(default):
                    typed.append((key, text))
            elif text := url.text(escape(key), placeholder=str(default), width=BOX_WIDTH, **box):
                typed.append((key, text))
    return tuple(typed)


def _words_for(parameter: inspect.Parameter) -> Sequence[object]:
    if get_origin(parameter.annotation) is Literal:
        return get_args(parameter.annotation)
    return (True, False) if parameter.annotation is bool else _WORDS.get(parameter.name, ())
