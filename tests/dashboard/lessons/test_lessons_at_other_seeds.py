"""Away from its preset's seed, a lesson's answer still agrees with the page under it."""

import re

import pytest

from ensprune.dashboard.lessons.catalog import LESSONS
from tests.dashboard.driving import (
    component_data,
    healthy,
    open_page,
    page_text,
    plotted,
    shown,
)

SEEDS = range(2, 8)
QUICK = {
    "one_fish": {"pool_size": 15, "iterations": 30},
    "overfitting": {"pool_size": 9},
    "few_voices": {"pool_size": 5},
    "good_bad": {"pool_size": 11},
}


def three_voters(app, text):
    wrong = plotted(app, "errors")["Wrong"]["z"]
    assert ("The vote wins" in text) == ((wrong.sum(axis=0) > 1).sum() < wrong[0].sum())


def good_bad(app, text):
    lines, answer = plotted(app, "terms"), int(shown(app, "adp_stage")) // 2
    members, vote = (lines[name]["y"] for name in ("Members' error ē", "Vote's error E"))
    assert ("Worse members do" in text) == (vote[answer] < vote[0] and members[answer] > members[0])


def lattice_of_five(app, text):
    assert ("misses the best" in text) == ("ADP missed it" in text)
    assert ("finds the best" in text) == ("ADP missed it" not in text)


def adp_misses(app, text):
    assert ("nothing to gain" in text) == ("ADP missed it" not in text)


def one_fish(app, text):
    cue = component_data(app)["cue"]["position"]
    born, died = map(
        int, re.search(r"at iteration (\d+), with nut.*at iteration (\d+), with", text).groups()
    )
    assert f"Fish {cue['fish']} was" in text and born <= cue["iteration"] <= died


def overfitting(app, text):
    star = plotted(app, "cloud")["Best on selection"]
    assert text.count(f"scores {star['x'][0]:.1%}") >= 2 and text.count(f"{star['y'][0]:.1%}") >= 2


def few_voices(app, text):
    (voices,) = plotted(app, "voices")["This pool"]["y"]
    assert f"= {voices:.1f} voices" in text


CHECKS = [three_voters, good_bad, lattice_of_five, one_fish, adp_misses, overfitting, few_voices]


ON_ONE_POOL = [lesson for lesson in LESSONS if lesson.page != "lab"]  # see test_lab_lessons.py


@pytest.mark.parametrize(("lesson", "check"), list(zip(ON_ONE_POOL, CHECKS, strict=True)))
def test_the_answer_agrees_with_the_page(lesson, check):
    link = {**lesson.preset, **QUICK.get(lesson.slug, {}), "level": "result"}
    app = open_page(lesson.page, **link, lesson=lesson.slug, answer=True)
    for seed in SEEDS:
        check(app, page_text(healthy(app.number_input("seed").set_value(seed).run())))
