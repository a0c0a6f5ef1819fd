"""The report's templates. HTML escapes by itself, and LaTeX through the filter `latex`."""

import unicodedata
from typing import Any

import jinja2
import plotly.graph_objects as go

from ensprune._io import printable

_NO_LINKS = {"displaylogo": False, "showSendToCloud": False}
_ESCAPES = {
    **{character: "\\" + character for character in "&%$#_{}"},
    **{
        letter: rf"$\{unicodedata.name(letter).split()[-1].lower().replace('lamda', 'lambda')}$"
        for letter in "αβγδεζηθικλμνξπρστυφχψω"
    },
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "±": r"$\pm$",
    "•": r"$\bullet$",
    "≤": r"$\le$",
    "≥": r"$\ge$",
    "−": "$-$",
    "²": "$^2$",
    "∘": r"$\circ$",
    # After the \\ that ends a row, LaTeX would read these as its options.
    "[": "{[}",
    "*": "{*}",
}


def latex(text: object) -> str:
    """A user's text, which LaTeX prints and never runs."""
    return printable(" ".join(str(text).split())).translate(str.maketrans(_ESCAPES))


def figure_html(figure: go.Figure, name: str) -> str:
    """For a page that holds Plotly's script already."""
    figure.update_layout(template="plotly_white")
    return figure.to_html(_NO_LINKS, include_plotlyjs=False, full_html=False, div_id=name)


def render(template: str, **values: Any) -> str:
    return (_HTML if template.endswith(".html") else _TEX).get_template(template).render(values)


_HTML = jinja2.Environment(
    loader=jinja2.PackageLoader("ensprune.report"),
    autoescape=True,
    trim_blocks=True,
    keep_trailing_newline=True,
)
_HTML.filters |= {"latex": latex, "printable": printable}
# Braces belong to TeX, so its templates say <% for ... %> and << value >>.
_TEX = _HTML.overlay("<%", "%>", "<<", ">>", "<#", "#>", autoescape=False)
