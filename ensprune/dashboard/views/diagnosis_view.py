"""The Diversity page's first view: what `diagnose` finds on the selection rows."""

from collections.abc import Generator
from dataclasses import replace

import streamlit as st

from ensprune.dashboard.runtime import work
from ensprune.dashboard.sidebar import current_settings
from ensprune.dashboard.widgets.charts import chart
from ensprune.dashboard.widgets.downloads import offer
from ensprune.dashboard.widgets.text import escape, show_scores
from ensprune.figures.diversity import voices_figure
from ensprune.figures.panels import MOST_MEMBERS_DRAWN, standings_figure
from ensprune.runs.panels.diagnosis import FEWEST_ROWS, diagnosis_steps
from ensprune.runs.panels.diagnosis_report import Diagnosis
from ensprune.runs.report import Section
from ensprune.runs.trial import Trial

_ABOUT = (
    "The diagnosis reads only the selection rows. It divides them into folds, and judges each "
    "choice on the fold that was held out."
)


def show_diagnosis(trial: Trial) -> None:
    if trial.selection.n_rows < FEWEST_ROWS:
        st.info(f"A diagnosis needs {FEWEST_ROWS} selection rows. The other views need fewer.")
        return
    found = _diagnose(trial, current_settings().seed)
    n_members, (advice, *evidence) = len(found.members), found.sections()
    st.markdown(escape(found.verdict), help=_ABOUT)
    left, right = st.columns(2, gap="medium")
    with left:
        chart(
            voices_figure(n_members, found.correlation),
            key="voices",
            caption="Members that err on the same rows repeat one another.",
        )
        _show(advice)
        offer("Report", found.to_html, "diagnosis.html")
    with right:
        some = f"The best {MOST_MEMBERS_DRAWN}" if n_members > MOST_MEMBERS_DRAWN else "The"
        caption = f"{some} members, each alone on the {found.table.n_rows:,} selection rows."
        chart(standings_figure(found), key="standings", caption=caption)
    for section in evidence:
        _show(section)


def _show(section: Section) -> None:
    if section.blocks:
        st.subheader(section.heading, anchor=False)
    for block in section.blocks:
        if isinstance(block, str):
            st.markdown(escape(block))
        elif len(block[0]) == 1:
            st.code(block[1][0], language="python", wrap_lines=True)
        else:
            show_scores([escape(cell) for cell in row] for row in block)


@work.long_work("Diagnosing")
def _diagnose(trial: Trial, seed: int) -> Generator[None, None, Diagnosis]:
    rows = replace(trial.rows.take(trial.split.selection), X=trial.selection)  # with their groups
    return diagnosis_steps(rows, random_state=seed)
