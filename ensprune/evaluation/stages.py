"""Good and bad diversity from one stage of a search to the next."""

import math
from collections.abc import Generator

from ensprune.diversity import GoodBad
from ensprune.pruners.sbafdep import SBAFDEP
from ensprune.runs.trial import Trial


def swarm_records(trial: Trial, **parameters: object) -> Generator[float, None, dict[int, tuple]]:
    """SBAFDEP's best subset at each iteration where it changed. Yields the share done."""
    pruner, records, best = SBAFDEP().set_params(**parameters), {}, None
    for step in pruner.steps(trial.selection):
        if (members := tuple(step.best.members.tolist())) != best:
            records[step.index] = best = members
        yield step.index / pruner.iterations
    return records


def change(before: GoodBad, after: GoodBad) -> GoodBad:
    """How far each term moved, in points: the difference of what `in_points` shows."""
    old, new = vars(in_points(before)), vars(in_points(after))
    return GoodBad(**{term: round(new[term] - old[term], 1) for term in new})


def in_points(terms: GoodBad) -> GoodBad:
    """The terms in points, to one decimal, such that they still add up.

    Both errors are rounded as everywhere else. G or B may take its second-nearest value.
    """
    error, mean_error = (round(10 * round(100 * x, 1)) for x in (terms.error, terms.mean_error))
    good, bad, gap = 1000 * terms.good, 1000 * terms.bad, mean_error - error
    tenths = math.floor((good + bad + gap) / 2 + 0.5)  # the G that moves both least
    return GoodBad(error / 10, mean_error / 10, tenths / 10, (tenths - gap) / 10)
