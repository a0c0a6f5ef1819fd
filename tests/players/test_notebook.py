import html
import re

import numpy as np
import pandas as pd
import pytest

from ensprune import Votes
from ensprune.datasets import load_dataset
from ensprune.evaluation import sweep_dial
from ensprune.players import lab_player, lattice_player, swarm_player
from ensprune.pools import make_pool
from ensprune.pruners import ADP, SBAFDEP
from tests.helpers import random_votes

ODD_NAME = '</script><b id="bold">"it"</b>'


@pytest.fixture(scope="module")
def votes():
    plain = random_votes(3, 120, 7)
    names = [f"{ODD_NAME}{member}" for member in range(7)]
    return Votes(pd.DataFrame(plain.codes, columns=names), plain.truth)


def test_a_player_runs_the_real_search_and_a_notebook_shows_what_is_saved(votes, tmp_path):
    swarm = {"iterations": 5, "random_state": 1}
    for player, pruner in (
        (swarm_player(votes, **swarm), SBAFDEP(**swarm)),
        (lattice_player(votes, measure="kappa"), ADP(measure="kappa")),
    ):
        assert player.result.members.tolist() == pruner.prune(votes).members.tolist()
        player.save(tmp_path / "player.html")
        inside = re.search('srcdoc="(.*?)"', player._repr_html_(), re.DOTALL)[1]
        assert html.unescape(inside) == (tmp_path / "player.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"iteratons": 3}, "no parameter 'iteratons'"),
        ({"test": random_votes(0, 10, 7)}, "same members"),
        ({"metric": "mcc"}, "takes no metric"),
        ({"optimizer": "ga", "iterations": 1}, "record their fish"),
    ],
)
def test_what_cannot_be_played_is_named(votes, arguments, message):
    with pytest.raises(ValueError, match=message):
        swarm_player(votes, **arguments)


@pytest.mark.browser
@pytest.mark.parametrize("make", [swarm_player, lattice_player])
def test_a_saved_player_plays_offline_and_shows_names_as_text(chromium, votes, tmp_path, make):
    make(votes, test=votes).save(tmp_path / "player.html")
    page, problems = chromium.new_page(offline=True), []
    page.on("pageerror", lambda error: problems.append(str(error)))
    page.on("request", lambda request: request.url.startswith("file:") or problems.append(request))
    page.goto((tmp_path / "player.html").as_uri())
    page.locator(".player").press("Home")
    page.get_by_label("Speed").select_option("4")
    page.get_by_role("button", name="Play", exact=True).click()
    page.wait_for_function("() => document.querySelector('.player').dataset.step >= 2")
    assert ODD_NAME in page.locator(".inspector").inner_text()
    assert not page.locator("#bold").count() and not problems
    page.close()


def test_the_labs_player_holds_what_sweep_dial_gives():
    iris, weights = load_dataset("iris"), np.arange(150) % 3
    X, y, how = iris.X.to_numpy(), iris.y.to_numpy(), {"trials": 2, "sample_weight": weights}
    player = lab_player((X, y), "hidden_units", size=3, random_state=5, **how)
    expected = sweep_dial(make_pool("elm", 3), X, y, "hidden_units", random_state=5, **how)
    pd.testing.assert_frame_equal(player.result, expected, atol=1e-6)
    with pytest.raises(ValueError, match="with the dial max_depth"):
        lab_player(iris, "max_depth", pool="elm")


@pytest.mark.browser
@pytest.mark.parametrize("width", [1280, 390])
def test_a_saved_lab_turns_offline_and_fits_the_screen(chromium, tmp_path, width):
    player = lab_player(load_dataset("moons"), size=3, trials=2)
    player.save(tmp_path / "lab.html")
    page, problems = chromium.new_page(offline=True, viewport={"width": width, "height": 720}), []
    page.on("pageerror", lambda error: problems.append(str(error)))
    page.goto((tmp_path / "lab.html").as_uri())
    page.locator(".dial").press("End")
    page.wait_for_timeout(400)  # in the dashboard, it would now report
    assert page.locator(".sum .loss b").inner_text() == f"{player.result['loss'].iloc[-1]:.1%}"
    assert page.evaluate("document.documentElement.scrollWidth") <= width and not problems
    page.close()
