"""The site: `make docs` builds it with Sphinx, into build/site."""

import re
from pathlib import Path

from docs.tools import live_players, method_pages
from ensprune import __version__

project = html_title = "ensprune"
release = __version__
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon", "sphinx_click"]

myst_heading_anchors = 3
smartquotes = False  # they would turn the two hyphens of a flag into a dash
default_role = "literal"  # the docstrings quote code as Markdown does
add_module_names = False
autodoc_member_order = "bysource"
autodoc_typehints = "none"  # most types have private names, which a reader cannot look up
napoleon_use_ivar = True
napoleon_attr_annotations = False
napoleon_custom_sections = ["Returns"]  # as prose, or the words before a colon become a type
autodoc_preserve_defaults = True
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_favicon = "../ensprune/dashboard/brand/mark.svg"
html_theme_options = {
    "light_css_variables": {"color-brand-primary": "#6544dd", "color-brand-content": "#6544dd"},
    "dark_css_variables": {"color-brand-primary": "#a48cff", "color-brand-content": "#a48cff"},
}
html_static_path = ["static"]
html_css_files = ["site.css"]
html_copy_source = html_show_copyright = False
html_show_search_summary = False  # it fetches the pages, which a browser forbids under file://

# In the repository, the picture that may follow the comment stands in for the player.
_PLAYER = re.compile(r"<!-- player: (\w+) -->\n(!\[.*\n)?")


def _complete(app, name, source):
    """Add what the code makes: the players, and an entry for each method."""
    source[0] = _PLAYER.sub(lambda found: live_players.embed(found[1], Path(app.outdir)), source[0])
    if name == "methods":
        source[0] += f"\n{method_pages.entries()}"


def setup(app):
    app.connect("source-read", _complete)
