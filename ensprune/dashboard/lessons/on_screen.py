"""Hands each answer the run that its page has just drawn. The keys are the pages' URL keys."""

from collections.abc import Callable

from ensprune.dashboard.lessons import answers, fish_answer, lab_answers, lattice_answers
from ensprune.dashboard.lessons.catalog import Lesson
from ensprune.dashboard.runtime import url, work
from ensprune.dashboard.runtime.adp_run import run_adp
from ensprune.dashboard.runtime.overfitting_run import run_sweep
from ensprune.dashboard.sidebar import current_settings, current_trial
from ensprune.dashboard.views.lab_view import shown_sweep
from ensprune.dashboard.views.swarm_view import record_search
from ensprune.dashboard.widgets.swarm_controls import CONTROLS
from ensprune.pruners.adp.climb import MAX_WHOLE_LATTICE, Climb
from ensprune.pruners.sbafdep import SBAFDEP
from ensprune.runs.trial import Trial


def answer(lesson: Lesson) -> str:
    view = lesson.preset.get("view")
    if view and url.shown("view") != view:
        return "The question is about another view of this page. Go back to it, or press Restart."
    if lesson.page == "lab":
        return _in_the_lab(lesson)
    return _ANSWERS[lesson.slug](current_trial())


def _in_the_lab(lesson: Lesson) -> str:
    if (sweep := shown_sweep()) is None:
        return "The answer needs a sweep. Press Start again."
    if lesson.slug == "worse_members":
        return lab_answers.why_worse_is_better(sweep)
    return lab_answers.what_more_members_change(sweep, url.shown("loss"))


def _lattice(trial: Trial) -> tuple[Trial, Climb]:
    part = work.first_members(trial, url.shown("lattice_size"))
    return part, run_adp(part)


def _on_whole_lattice(tell: Callable[[Trial, Climb], str]) -> Callable[[Trial], str]:
    def tell_if_small(trial: Trial) -> str:
        if url.shown("lattice_size") > MAX_WHOLE_LATTICE:
            return (
                f"The answer scores every subset. Set Lattice size to {MAX_WHOLE_LATTICE} or less."
            )
        return tell(*_lattice(trial))

    return tell_if_small


def _good_bad(trial: Trial) -> str:
    return answers.good_against_bad(*_lattice(trial), url.shown("rows"))


def _one_fish(trial: Trial) -> str:
    parameters = {name: url.shown(name) for name in (*CONTROLS, "moves")}
    pruner = SBAFDEP(**parameters, random_state=current_settings().seed)
    trace = record_search(trial, pruner, show=lambda _: None).trace
    return fish_answer.one_life(trace, url.shown("fish"), url.shown("iteration"))


def _overfitting(trial: Trial) -> str:
    found = run_sweep(trial, url.shown("subset_size"), current_settings().seed)
    return answers.lead_that_lasts(found, int(url.shown("selection_rows")))


_ANSWERS: dict[str, Callable[[Trial], str]] = {
    "three_voters": answers.vote_against_best,
    "good_bad": _good_bad,
    "lattice_of_five": _on_whole_lattice(lattice_answers.subsets_scored),
    "one_fish": _one_fish,
    "adp_misses": _on_whole_lattice(lattice_answers.price_of_the_optimum),
    "overfitting": _overfitting,
    "few_voices": answers.why_few_voices,
}
