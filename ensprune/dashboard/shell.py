"""What surrounds every page: the navigation, the sidebar, and mistakes turned into messages."""

import logging
from contextvars import ContextVar
from pathlib import Path
from typing import Any, NamedTuple

import streamlit as st

from ensprune._paths import ROOT
from ensprune.dashboard.lessons.banner import lesson_above
from ensprune.dashboard.runtime import url
from ensprune.dashboard.runtime.address import current_address
from ensprune.dashboard.runtime.startup import first_page
from ensprune.dashboard.widgets.text import escape


class Page(NamedTuple):
    title: str
    menu: str = ""  # with none, it stands in the bar itself
    shows_sidebar: bool = True
    shows_pool: bool = True
    on_votes: bool = True  # it ignores the sidebar's metric


# By file stem in pages/, which is also the URL path. The first is the home page.
PAGES = {
    "overview": Page("Overview", on_votes=False),
    "lab": Page("Lab", shows_pool=False),
    "swarm": Page("Fish swarm", "Watch a search"),
    "lattice": Page("ADP lattice", "Watch a search"),
    "lessons": Page("Lessons", "Learn", shows_sidebar=False),
    "good_bad": Page("Good and bad diversity", "Learn"),
    "diversity": Page("Diversity", "Learn"),
    "overfitting": Page("Overfitting", "Learn"),
    "regions": Page("Decision regions", "Learn"),
    "explorer": Page("Size against accuracy", "Compare methods", on_votes=False),
    "studies": Page("Studies", "Compare methods", shows_sidebar=False),
    "your_data": Page("Your data", "Do your own", on_votes=False),
    "shrink": Page("Shrink a forest", "Do your own", shows_pool=False, on_votes=False),
}

BRAND = Path(__file__).with_name("brand")
_inside_shell = ContextVar("inside_shell", default=False)
_log = logging.getLogger(__name__)


def main() -> None:
    """Draw the shell and, inside it, the page that the URL names."""
    page = _navigation()
    stem = page.url_path or next(iter(PAGES))
    st.set_page_config(f"{page.title} · ensprune", BRAND / "mark.svg", layout="wide")
    st.logo(BRAND / "logo.svg", size="large")
    st.html(Path(__file__).with_name("shell.css"))
    st.title(page.title, anchor=False)
    address = current_address()
    with url.hidden("scripts"):
        script = Path(__file__).with_name("shell.js").read_text(encoding="utf-8")
        st.html(f"<script>{script}</script>", unsafe_allow_javascript=True)
        address.begin(page.url_path, st.empty())

    with first_page(is_quick=not (page.url_path or address.written)):
        _run(page, stem)


def _run(page: Any, stem: str) -> None:
    from ensprune.dashboard.runtime.jobs import Cancelled
    from ensprune.dashboard.sidebar import draw_sidebar, is_upload_lost
    from ensprune.dashboard.widgets.metric import note_votes

    draw_sidebar(visible=PAGES[stem].shows_sidebar, shows_pool=PAGES[stem].shows_pool)
    if PAGES[stem].shows_sidebar and is_upload_lost():
        _say_upload_is_lost(stem)
        if stem != "your_data":
            return
    if PAGES[stem].shows_sidebar and PAGES[stem].on_votes:
        note_votes()
    token = _inside_shell.set(True)
    try:
        with lesson_above(stem):
            page.run()
        current_address().end()
    except Cancelled:
        pass
    except (ValueError, OSError) as mistake:
        _log.info("Shown as a message", exc_info=True)
        st.error(escape(mistake), icon=":material/error:")
    finally:
        _inside_shell.reset(token)


def _say_upload_is_lost(stem: str) -> None:
    from ensprune.dashboard.runtime.upload import bring_forward, own_files

    held = next((own for own in own_files() if own.upload), None)
    why = "" if held else " An upload lasts only until its tab is reloaded."
    st.info(
        f"This view was of an uploaded file, which is no longer in use.{why}",
        icon=":material/upload_file:",
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        if held:
            st.button(f"Use {escape(held.name)} again", on_click=bring_forward, args=(held,))
        elif stem != "your_data":
            st.page_link("pages/your_data.py", label="Upload it again →")
        st.button("Use the named datasets", on_click=url.go, kwargs={"upload": None})


def require_shell() -> None:
    """Every page calls this first.

    Until `st.navigation` has run once, Streamlit answers a link to a page by running that file
    without app.py. The page then runs the shell, which runs the page.
    """
    if not _inside_shell.get():
        main()
        st.stop()


def _navigation() -> Any:
    menus: dict[str, list[Any]] = {}
    for stem, page in PAGES.items():
        # No Material icons: the browser would fetch a page's icon from Google, for its tab.
        entry = st.Page(ROOT / "pages" / f"{stem}.py", title=page.title)
        menus.setdefault(page.menu, []).append(entry)
    return st.navigation(menus, position="top", expanded=True)
