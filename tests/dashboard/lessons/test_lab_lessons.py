"""The lab's presets show their points, and its answers are true at other seeds too."""

import json

import pytest

from ensprune._generators import completed
from ensprune.dashboard.lessons.catalog import LESSONS
from ensprune.dashboard.lessons.lab_answers import what_more_members_change, why_worse_is_better
from ensprune.datasets import load_dataset
from ensprune.evaluation import lab
from ensprune.evaluation.lab import LabSweep, Setup, run_trial
from ensprune.runs.trial import make_trial
from tests.dashboard.driving import component_data, open_page, page_text

PRESETS = {lesson.slug: lesson.preset for lesson in LESSONS}


@pytest.fixture
def answered(monkeypatch):
    def open_lesson(slug):
        app = open_page("lab", lesson=slug, answer="true", **PRESETS[slug])
        return json.loads(component_data(app)["lab"])["sweep"], page_text(app)

    monkeypatch.setattr(lab, "N_TRIALS", 4)
    return open_lesson


def test_worse_members_vote_better_and_then_worse(answered):
    sweep, text = answered("worse_members")
    errors, best = sweep["zero_one"], sweep["best"]
    assert errors["member_loss"] == sorted(errors["member_loss"])
    assert errors["loss"][best] < errors["loss"][0] / 2 < errors["loss"][-1] / 4
    assert "on different rows" in text and sweep["words"]["zero_one"]["loss"][best] in text


def test_more_members_move_diversity_alone(answered):
    sweep, text = answered("more_members")
    terms = sweep["squared"]
    gain = terms["diversity"][-1]
    assert terms["diversity"][0] == 0
    assert all(max(terms[name]) - min(terms[name]) < gain / 4 for name in ("bias", "variance"))
    assert "Diversity moves most" in text


def small_sweep(setup, seed):
    trial = make_trial(load_dataset("iris"), "trees", 3, seed)
    trials = [completed(run_trial(trial, (setup, number), seed)) for number in range(2)]
    return LabSweep.of(trial, setup, trials)


@pytest.mark.parametrize("seed", range(4))
def test_a_gain_is_claimed_only_where_there_is_one(seed):
    sweep = small_sweep(Setup("label_noise", "trees", 5, False), seed)
    start, best = (sweep.errors.iloc[place] for place in (sweep.reference, sweep.best))
    text = why_worse_is_better(sweep)
    gains = best["loss"] < start["loss"] and best["member_loss"] > start["member_loss"]
    assert gains or "no clearly better vote" in text
    assert f"{best['loss']:.1%}" in text
    assert "Pick that dial" in what_more_members_change(sweep, "squared")
