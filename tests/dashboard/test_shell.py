import tomllib

import pytest
from streamlit import config

from ensprune._paths import ROOT
from ensprune.dashboard.runtime.work import shared_trial
from ensprune.dashboard.sidebar import EXAMPLE
from ensprune.dashboard.widgets.text import escape
from ensprune.datasets import downloads
from tests.dashboard.driving import address, charts, open_page, page_text


def settings_in(table, prefix=""):
    for name, value in table.items():
        if isinstance(value, dict):
            yield from settings_in(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def test_the_configuration_is_known_to_streamlit_and_keeps_to_this_machine():
    text = (ROOT / ".streamlit" / "config.toml").read_text(encoding="utf-8")
    settings = dict(settings_in(tomllib.loads(text)))
    assert set(settings) <= set(config.get_config_options())
    assert settings["server.address"] == "127.0.0.1"
    assert settings["browser.gatherUsageStats"] is False


def test_the_sidebar_reads_slugs_from_the_url_and_writes_them_back():
    app = open_page("overview", dataset="iris", pool="trees", pool_size=4, seed=7, method="random")
    assert app.session_state["_settings"] == ("iris", "trees", 4, 7, ())
    app.selectbox("pool_picker").select("forest").run()
    assert app.session_state["_settings"] == ("iris", "forest", 4, 7, ())
    assert "forest" in app.query_params["pool"]


def test_nonsense_in_a_link_falls_back_to_the_example():
    app = open_page("overview", dataset="../x", pool="?", pool_size=10**6, seed=-1, method="random")
    assert app.session_state["_settings"] == EXAMPLE


def test_a_missing_dataset_is_marked_and_not_fetched_unasked(monkeypatch, tmp_path):
    monkeypatch.setenv("ENSPRUNE_DATA_HOME", str(tmp_path))
    monkeypatch.setattr(downloads, "fetch", lambda *_: pytest.fail("fetched without a click"))
    app = open_page("overview", dataset="ilpd")
    assert "ilpd (not downloaded)" in app.selectbox("dataset_picker").options
    assert not charts(app)

    def offline(*_):
        raise downloads.DatasetUnavailable("Put the file here")

    monkeypatch.setattr(downloads, "fetch", offline)
    next(button for button in app.button if button.label == "Download ilpd").click().run()
    assert not app.exception
    assert app.error[0].value == "Put the file here"


@pytest.mark.parametrize(
    ("text", "escaped"),
    [
        ("![](x)", r"\!\[\]\(x\)"),
        ("a|b\n# $c$", r"a\|b \# \$c\$"),
        (":smile:", "\\:\u2060smile\\:"),
        ("71.6% of 1. www.1a.b", "71.6% of 1\\. www\\.\u20601a\\.b"),
        ("größe 3", "größe 3"),
    ],
)
def test_markdown_is_escaped(text, escaped):
    assert escape(text) == escaped


def test_the_dials_train_the_pool_and_those_of_another_kind_leave_the_link():
    app = open_page("overview", dataset="iris", pool_size=5, hidden_units=3, max_depth=2)
    assert shared_trial(*app.session_state["_settings"]).pool.dials == {"hidden_units": 3}
    assert "max_depth" not in address(app)
    app.number_input("label_noise").set_value(0.25).run()
    assert address(app)["label_noise"] == "0.25"
    assert "Label noise 0.25 · ELM units 3" in page_text(app)
