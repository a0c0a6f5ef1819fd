"""Every view of the four analysis pages, on the uploads most likely to trip it."""

import json

import numpy as np
import pytest

from tests.dashboard.driving import charts, healthy, open_page, page_text
from tests.dashboard.tables import uploaded

VIEWS = [
    *(("diversity", {"view": view}) for view in ("matrix", "errors", "subsets", "ordering")),
    ("diversity", {"view": "pair_sets"}),
    ("diversity", {"view": "kappa_error", "method": "bagging"}),
    *(("lattice", {"level": level}) for level in ("1", "pairs", "3", "result")),
    ("lattice", {"node": 0}),
    ("good_bad", {}),
    ("good_bad", {"view": "swarm"}),
    ("explorer", {"x": "interrater", "members": 0}),
]
MARKUP = ["<b>bold</b>", "![x](picture.png)", "**loud** | $x$", "%{x}"]


@pytest.mark.parametrize(("stem", "query"), VIEWS)
def test_names_stay_text(stem, query):
    app = open_page(stem, state=uploaded(MARKUP), **query)
    assert all(chart["data"] for chart in charts(app).values())
    assert not any(name in page_text(app) for name in MARKUP)
    assert MARKUP[0] not in json.dumps(charts(app), default=np.ndarray.tolist)


@pytest.mark.parametrize(("stem", "query"), VIEWS)
def test_two_perfect_members_leave_nothing_to_find(stem, query):
    app = open_page(stem, state=uploaded(["a", "b"], wrong=0), **query)
    assert charts(app)
    assert "little to find" in page_text(app)
    assert "nan" not in page_text(app).split()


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
    before = app.session_state[key]
    healthy(app.number_input("pool_size").set_value(30).run())
    fresh = open_page(stem, pool_size=30, **query)
    assert before != app.session_state[key] == fresh.session_state[key]
