"""Every view of the four analysis pages, on the uploads most likely to trip it."""

import json
import re

import numpy as np
import pytest

from tests.dashboard.driving import charts, healthy, open_page, page_text, shown
from tests.dashboard.tables import uploaded

VIEWS = {
    "diversity": (
        "view",
        ["diagnosis", "matrix", "kappa_error", "errors", "subsets", "ordering", "pair_sets"],
    ),
    "lattice": ("level", ["result", "1", "pairs", "3"]),
    "good_bad": ("view", ["adp"]),
    "explorer": ("x", ["interrater"]),
}
MARKUP = ["<b>bold</b>", "![x](picture.png)", "**loud** | $x$", "%{x}"]


def each_view(stem, upload):
    key, views = VIEWS[stem]
    app = open_page(stem, state=upload, **{key: views[0]}, method="bagging", members=0)
    yield app
    for view in views[1:]:
        app.query_params[key] = view
        yield healthy(app.run())


@pytest.mark.parametrize("stem", VIEWS)
def test_names_stay_text_and_members_may_abstain(stem):
    for app in each_view(stem, uploaded(MARKUP, gaps=0.4)):
        assert not re.search(r"\bnan\b", page_text(app))
        assert all(chart["data"] for chart in charts(app).values())
        assert not any(name in page_text(app) for name in MARKUP)
        assert MARKUP[0] not in json.dumps(charts(app), default=np.ndarray.tolist)


@pytest.mark.parametrize("stem", VIEWS)
def test_two_perfect_members_leave_nothing_to_find(stem):
    for app in each_view(stem, uploaded(["a", "b"], wrong=0)):
        assert charts(app) or app.get("bidi_component")
        assert "little to find" in page_text(app)
        assert not re.search(r"\bnan\b", page_text(app))


@pytest.mark.parametrize(
    ("stem", "key", "query"),
    [
        ("lattice", "lattice_size", {}),
        ("good_bad", "swarm_stage", {"view": "swarm"}),
        ("diversity", "subset_size", {"view": "subsets"}),
    ],
)
def test_an_untouched_control_shows_what_a_fresh_link_would(stem, key, query):
    app = open_page(stem, pool_size=6, **query)
    before = shown(app, key)
    healthy(app.number_input("pool_size").set_value(30).run())
    fresh = open_page(stem, pool_size=30, **query)
    assert before != shown(app, key) == shown(fresh, key)
