"""The guided lessons, in order."""

import streamlit as st

from ensprune.dashboard import shell
from ensprune.dashboard.lessons.banner import link, use_lesson_style
from ensprune.dashboard.lessons.catalog import LESSONS

PER_ROW = 2

shell.require_shell()
use_lesson_style()
st.markdown(
    "Each lesson opens a real page with a question and something to try. Its answer stays hidden "
    "until you ask, and is worked out from whatever the page then shows."
)
for start in range(0, len(LESSONS), PER_ROW):
    columns = st.columns(PER_ROW, gap="small")
    for column, lesson in zip(columns, LESSONS[start : start + PER_ROW], strict=False):
        with column.container(border=True, height="stretch", gap="xsmall"):
            st.html(link(lesson.link, f"{lesson.number}. {lesson.title}"))
            st.markdown(lesson.question)
st.caption(
    "The lessons start from chosen examples, picked because they show their point clearly. "
    "Change the seed or the dataset to see what is typical: the answer says if the effect is gone."
)
