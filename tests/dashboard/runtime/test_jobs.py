import pytest
from streamlit.testing.v1 import AppTest

from ensprune.dashboard.runtime import jobs, work
from tests.dashboard.driving import healthy, make_all_work_long
from tests.dashboard.runtime.diary import Diary


def counting_page():
    import streamlit as st
    from streamlit.runtime.scriptrunner import get_script_run_ctx

    from ensprune.dashboard.runtime import jobs, work

    state = st.session_state
    diary, store = state["diary"], state.get("store") or work.private_store()

    def interrupt(_):
        if state.pop("interrupt", False):
            get_script_run_ctx().script_requests.request_stop()  # as any click does

    try:
        start = state.get("start", diary.count)
        st.text(jobs.finish("Counting", start, store, "key", on_wait=interrupt))
    except jobs.Cancelled:
        st.text("cancelled")


def filling_page():
    import streamlit as st
    from streamlit.runtime.scriptrunner import get_script_run_ctx

    from ensprune.dashboard.runtime import work

    state = st.session_state
    trial = state["trial"]
    with work.filling("Squaring", state["diary"].square, trial, range(state["count"])) as done:
        state.setdefault("drawn", []).append(done)
        st.text(str(done))
        if len(done) == state.get("interrupt_at"):
            del state["interrupt_at"]
            get_script_run_ctx().script_requests.request_stop()


@pytest.fixture
def diary(tmp_path, monkeypatch):
    make_all_work_long(monkeypatch)
    monkeypatch.setattr(jobs, "_FILL_SECONDS", 0)
    return Diary(tmp_path / "diary")


def visitor(page, **state):
    app = AppTest.from_function(page, default_timeout=120)
    for key, value in state.items():
        app.session_state[key] = value
    return app


def test_interrupted_work_carries_on_and_is_not_done_twice(diary):
    page = visitor(counting_page, diary=diary, interrupt=True)
    assert not page.run().text
    assert healthy(page.run().run()).text[0].value == "done"
    assert diary.entries == ["0", "1", "2", "closed"]
    assert not page.button


def test_cancelling_closes_the_work_until_it_is_started_again(diary):
    page = visitor(counting_page, diary=diary)
    page.session_state["start"] = diary.never_end
    stop_at_the_first_progress(page).button[0].click().run()
    assert page.run().text[0].value == "cancelled"
    diary.wait_for("closed")
    page.session_state["start"] = diary.count
    assert page.button[0].click().run().text[0].value == "done"


def test_two_visitors_follow_one_job_and_one_cancels_only_for_themselves(diary):
    store = jobs.Store(10_000)
    first, second = (visitor(counting_page, diary=diary, store=store) for _ in range(2))
    stop_at_the_first_progress(first)
    stop_at_the_first_progress(second)
    assert first.button[0].click().run().text[0].value == "cancelled"
    assert second.run().text[0].value == "done"
    assert diary.entries == ["0", "1", "2", "closed"]


def stop_at_the_first_progress(page):
    from streamlit.runtime.scriptrunner import get_script_run_ctx

    with pytest.MonkeyPatch.context() as patch:
        stop = lambda *_: get_script_run_ctx().script_requests.request_stop()  # noqa: E731
        patch.setattr(jobs, "_show_progress", stop)
        return page.run()


def test_an_error_in_long_work_reaches_the_page_and_is_not_remembered(diary):
    page = visitor(counting_page, diary=diary, start=diary.fail)
    assert page.run().exception[0].value == "no good"
    page.session_state["start"] = diary.count
    assert page.run().text[0].value == "done"


class Private:
    """Stands for an upload's trial."""

    def __init__(self):
        self.origin = work._Origin("settings", is_shared=False)


def test_a_page_fills_in_and_more_items_reuse_the_first(diary):
    page = healthy(visitor(filling_page, diary=diary, trial=Private(), count=3).run())
    assert page.session_state["drawn"] == [[], [0], [0, 1], [0, 1, 4]]
    assert not page.button
    page.session_state["count"] = 4
    assert page.run().text[0].value == "[0, 1, 4, 9]"
    assert diary.entries == ["0", "1", "2", "3"]


def test_what_was_filled_in_stays_after_cancel(diary):
    page = visitor(filling_page, diary=diary, trial=Private(), count=9, interrupt_at=2).run()
    assert page.button[0].click().run().text[0].value == "[0, 1]"
    assert page.button[0].label == "Start again"
    assert page.button[0].click().run().text[0].value == str([n**2 for n in range(9)])


def test_what_follows_work_keeps_its_place_once_the_work_is_cached(diary):
    def places(page):
        return {place: element.type for place, element in healthy(page.run()).main.children.items()}

    page = visitor(counting_page, diary=diary)
    assert places(page) == places(page) == {0: "empty", 1: "text"}
