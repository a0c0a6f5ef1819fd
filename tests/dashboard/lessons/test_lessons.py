"""Each preset shows its phenomenon, by the obvious routines, and its page opens on it."""

import html
import json
import re
from itertools import combinations
from urllib.parse import parse_qsl, urlsplit

import numpy as np
import pytest

from ensprune._generators import completed
from ensprune._paths import ROOT
from ensprune.dashboard.lessons.catalog import LESSONS
from ensprune.dashboard.runtime.work import shared_trial
from ensprune.dashboard.sidebar import EXAMPLE
from ensprune.evaluation.overfitting import sweep
from ensprune.pruners.adp.climb import Climb
from ensprune.pruners.adp.method import ADP
from ensprune.pruners.sbafdep import SBAFDEP
from tests.dashboard.driving import (
    component_data,
    healthy,
    open_page,
    page_text,
    plotted,
    settle,
    shown,
)
from tests.reference.voting import adp, hits

BY_SLUG = {lesson.slug: lesson for lesson in LESSONS}


def trial_of(slug):
    preset = BY_SLUG[slug].preset
    return shared_trial(*(preset.get(name, value) for name, value in EXAMPLE._asdict().items()))


def start(slug, **changes):
    lesson = BY_SLUG[slug]
    return open_page(lesson.page, **{**dict(parse_qsl(urlsplit(lesson.link).query)), **changes})


def links_on(app):
    bodies = "".join(element.proto.body for element in app.get("html"))
    return [html.unescape(address) for address in re.findall(r'href="(.+?)"', bodies)]


def answered(slug):
    """The preset's page, and the Markdown that asking for the answer adds to it."""
    app = start(slug)
    before = [element.value for element in app.markdown]
    place, route = list(BY_SLUG).index(slug), [*(lesson.link for lesson in LESSONS), "lessons"]
    assert links_on(app) == route[max(place - 1, 0) : place + 2]  # previous, restart, next
    assert LESSONS[place].question in page_text(app)
    healthy(app.toggle(key="answer").set_value(True).run())
    (answer,) = [element.value for element in app.main.markdown if element.value not in before]
    return app, answer


def said(answer, term):
    return [float(points) for points in re.findall(rf"{term} by ([-+]\d+\.\d)", answer)]


def every_subset(votes):
    everyone = range(votes.n_members)
    return {s: hits(votes, s) for size in everyone for s in combinations(everyone, size + 1)}


def test_three_voters_beat_the_best_one():
    trial = trial_of("three_voters")
    for votes in (trial.test, trial.selection):
        best, together = max(hits(votes, [m]) for m in range(3)), hits(votes, range(3))
        assert votes.n_members == 3 and together > best

    app, answer = answered("three_voters")
    wrong = plotted(app, "errors")["Wrong"]["z"].astype(bool)
    mended = (wrong[0] & ~wrong[1] & ~wrong[2]).sum()
    spoilt = (~wrong[0] & wrong[1] & wrong[2]).sum()
    assert "The vote wins" in answer and f"{best} + {mended} − {spoilt} = {together}" in answer


def test_worse_members_vote_better_and_then_more_disagreement_hurts():
    app, answer = answered("good_bad")
    votes = trial_of("good_bad").selection.take(members=range(shown(app, "lattice_size")))
    path = Climb.of(list(ADP().steps(votes))).growth(votes)
    assert path[-2] == adp(votes)[0] and shown(app, "adp_stage") == str(len(path[-2]))

    def terms(members):
        right = votes.correct[:, list(members)].mean(axis=1)
        wins = right > 0.5  # two classes, an odd vote
        return np.array([~wins, 1 - right, (1 - right) * wins, right * ~wins]).mean(axis=1)

    first, best, too_far = (terms(members) for members in (path[0], *path[-2:]))
    error, mean_error, good, _ = best - first
    assert error < 0 < mean_error
    assert "Worse members do" in answer
    assert said(answer, "G")[0] == pytest.approx(100 * good, abs=0.15)
    error, _, good, bad = too_far - best
    assert error > 0 and good + bad > 0 and good < 0 < bad
    assert "not always better" in answer
    assert said(answer, "B")[1] == pytest.approx(100 * bad, abs=0.15)


def test_adp_finds_the_best_of_the_31_while_scoring_few():
    votes = trial_of("lattice_of_five").selection
    scores, (found, levels) = every_subset(votes), adp(votes)
    n_scored = sum(map(len, levels))
    assert len(scores) == 31 and n_scored < 31 / 2 and len(found) == 3
    assert all(scores[found] > score for subset, score in scores.items() if subset != found)

    app, answer = answered("lattice_of_five")
    assert (
        shown(app, "level") == "1" and len(json.loads(component_data(app)["trace"])["nodes"]) == 31
    )
    assert f"scores {n_scored} of the 31 and finds the best" in answer


def test_the_fish_is_born_breeds_and_starves_though_accurate():
    preset, votes = BY_SLUG["one_fish"].preset, trial_of("one_fish").selection
    fish, scores, children = preset["fish"], [], 0
    for step in SBAFDEP(random_state=preset["seed"]).steps(votes):
        swarm = step.swarm
        parents = dict(swarm.births)
        assert (fish in parents) == (step.index == preset["iteration"])
        children += list(parents.values()).count(fish)
        scores += [hits(votes, step.survivors[b]) for b in swarm.fish.bits[swarm.fish.ids == fish]]
        if fish in swarm.starved:
            break
    assert fish in swarm.starved and children > 1 and len(scores) < 12
    assert scores[-1] / votes.n_rows >= np.median(swarm.fish.fitness)

    app, answer = answered("one_fish")
    cue = component_data(app)["cue"]["position"]
    assert (cue["iteration"], cue["fish"]) == (preset["iteration"], fish)
    assert f"{len(scores) - 1} moves: {(np.diff(scores) > 0).sum()} raised" in answer
    assert f"{children} children" in answer and f"starved at iteration {step.index}" in answer


def test_adp_misses_for_want_of_a_diverse_pair():
    trial = trial_of("adp_misses")
    scores, (found, levels) = every_subset(trial.selection), adp(trial.selection)
    optimum = max((subset for subset in scores if len(subset) % 2), key=scores.get)
    assert len(optimum) == 3 and scores[optimum] > scores[found]
    assert optimum not in [subset for _, subset in levels[1]]
    reached, wider = adp(trial.selection, pair_share=1)
    assert reached == optimum and hits(trial.test, optimum) == hits(trial.test, found)

    app, answer = answered("adp_misses")
    assert shown(app, "level") == "result" and "ADP missed it" in page_text(app)
    assert "The pair rule loses it" in answer and "it is no better" in answer
    assert f"{sum(map(len, wider))} subsets against {sum(map(len, levels))}, and reaches" in answer


def test_the_best_on_selection_loses_most_of_its_lead():
    preset, trial = BY_SLUG["overfitting"].preset, trial_of("overfitting")
    found = completed(sweep(trial.selection, trial.test, preset["subset_size"], preset["seed"]))
    few = trial.selection.take(rows=found.first_draws[preset["selection_rows"]].rows)
    selection, test = (
        100 * np.array([hits(votes, np.flatnonzero(mask)) for mask in found.masks]) / votes.n_rows
        for votes in (few, trial.test)
    )
    best = selection.argmax()
    seeming, real = selection[best] - selection.mean(), test[best] - test.mean()
    assert seeming > 10 and real < seeming / 4

    app, answer = answered("overfitting")
    assert shown(app, "selection_rows") == str(few.n_rows)
    assert shown(app, "subset_size") == found.masks[best].sum()
    assert f"{real:.1f} of its {seeming:.1f} points" in answer
    assert f"beaten by {(test > test[best]).sum():,}" in answer


def test_a_hundred_trees_are_a_few_voices():
    votes = trial_of("few_voices").selection
    correlation = np.corrcoef(~votes.correct.T)[np.triu_indices(100, 1)].mean()
    voices, doubled = (size / (1 + (size - 1) * correlation) for size in (100, 200))
    assert voices < 5 and doubled - voices < 0.1

    app, answer = answered("few_voices")
    assert plotted(app, "voices")["This pool"]["y"] == [pytest.approx(voices)]
    assert "They err on the same rows" in answer and f"= {voices:.1f} voices" in answer


@pytest.mark.parametrize(
    ("slug", "changes", "expected"),
    [
        ("adp_misses", {"dataset": "tic-tac-toe", "pool": "elm", "seed": 7}, "nothing to gain"),
        ("lattice_of_five", {"dataset": "heart", "pool": "trees", "seed": 24}, "misses the best"),
        ("lattice_of_five", {"pool_size": 13, "lattice_size": 13}, "Lattice size to 11 or less"),
        ("three_voters", {"view": "kappa_error"}, "another view"),
    ],
)
def test_the_answer_follows_the_page(slug, changes, expected):
    assert expected in page_text(start(slug, answer="true", **changes))


def test_a_lesson_stays_on_its_own_page():
    app = start("three_voters", lesson="adp_misses", answer="true")
    assert not [toggle for toggle in app.toggle if toggle.key == "answer"]


def test_the_notes_link_to_every_preset():
    notes = (ROOT / "docs" / "teaching.md").read_text(encoding="utf-8")
    links = re.findall(r"\[\d\. (.+?)\]\(http://localhost:8501/(.+?)\)", notes)
    assert links == [(lesson.title, lesson.link) for lesson in LESSONS]


def test_the_lessons_page_lists_them_in_order():
    assert links_on(open_page("lessons")) == [lesson.link for lesson in LESSONS]


@pytest.mark.browser
def test_a_student_walks_from_lesson_to_lesson(visit):
    first = LESSONS[2]
    page = visit(first.page, lesson=first.slug, **{**first.preset, "pool": "mixed"})
    banner, answer = page.locator(".st-key-lesson_banner"), page.locator(".st-key-lesson_aside")
    for lesson in LESSONS[2:5]:
        if lesson is not first:
            banner.get_by_role("link", name="Next lesson").click()
        banner.get_by_text(f"Lesson {lesson.number} of {len(LESSONS)}: {lesson.title}").wait_for()
        pictures = settle(page).locator(".tank, .lattice, .js-plotly-plot")
        picture = pictures.first.bounding_box()
        assert picture["y"] + picture["height"] / 2 < 720 and not answer.count()
        banner.get_by_text("Answer", exact=True).click()
        answer.get_by_text("test rows").first.wait_for()
        assert pictures.first.bounding_box() == picture
        dials, words = (
            page.get_by_role("button", name="Dials").bounding_box(),
            answer.bounding_box(),
        )
        assert dials["y"] + dials["height"] <= words["y"] and words["y"] + words["height"] <= 720
        query = dict(parse_qsl(urlsplit(page.url).query))
        assert (query["lesson"], query["answer"]) == (lesson.slug, "true")
        assert (query.get("pool") == "mixed") == (lesson is first)  # a change does not travel on
    assert "The pair rule loses it" in answer.inner_text()
    page.set_viewport_size({"width": 390, "height": 800})
    banner.get_by_text("The pair rule loses it").wait_for()
