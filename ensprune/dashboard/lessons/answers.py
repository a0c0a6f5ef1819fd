"""The answers about voting, as Markdown. Each says what this run shows, even if that is nothing."""

from ensprune._words import counted
from ensprune.dashboard.widgets.subset_panel import name_members
from ensprune.diversity import GoodBad, good_bad
from ensprune.evaluation.overfitting import Sweep
from ensprune.evaluation.stages import change, in_points
from ensprune.pruners.adp.climb import Climb
from ensprune.runs.trial import Trial


def vote_against_best(trial: Trial) -> str:
    votes = trial.selection
    best = int(votes.member_hits.argmax())
    alone, together = votes.correct[:, best], votes.vote() == votes.truth
    mended, spoilt = int((together & ~alone).sum()), int((alone & ~together).sum())
    if mended > spoilt:
        finding = "**The vote wins, because its members are wrong on different rows.**"
    else:
        finding = f"**Here the vote {'only ties with' if mended == spoilt else 'loses to'} it.**"
    return (
        f"{finding} The best of the {votes.n_members}, {name_members(votes, [best])}, is right on "
        f"{alone.sum():,} of {votes.n_rows:,} selection rows. The others outvote it on "
        f"{counted(mended, 'row')} where it is wrong and on {spoilt:,} where it is right, so the "
        f"vote gets {alone.sum():,} + {mended:,} − {spoilt:,} = {together.sum():,}. On "
        f"{trial.test.n_rows:,} test rows, it scores {trial.test.accuracy([best]):.1%} and the "
        f"vote {trial.test.accuracy():.1%}. A vote gains only if it mends more than it spoils."
    )


def good_against_bad(trial: Trial, climb: Climb, rows: str) -> str:
    """`rows` is "selection" or "test"."""
    subsets, votes = climb.growth(trial.selection), getattr(trial, rows)
    size = climb.result.size
    terms = {len(members): good_bad(votes, members) for members in subsets}
    if size == 1:
        first = "**Not here:** no subset that ADP built beats its best single member."
    else:
        moved = change(terms[1], terms[size])
        if moved.error >= 0:
            finding = "**Here the vote is no better than the first member.**"
        elif moved.mean_error > 0:
            finding = "**Worse members do make a better vote:** their mistakes are outvoted."
        else:
            finding = "**The vote is better, though here its members are no worse.**"
        first = f"{finding} From 1 member to {size}, on the {rows} rows, {_moves(moved)}."
    if size == max(terms):
        return f"{first} No diverse pair is left with which to go too far."

    moved = change(terms[size], terms[size + 2])
    if moved.good <= -moved.bad:
        finding = "**The next pair adds no disagreement here.**"
    elif moved.error < 0:
        finding = "**Here more disagreement does help.**"
    else:
        finding = "**More disagreement is not always better.**"
    return (
        f"{first}\n\n{finding} From {size} to {size + 2}, {_moves(moved)}. "
        "Disagreement helps only on rows that the vote gets right."
    )


def lead_that_lasts(found: Sweep, n_rows: int) -> str:
    landings = found.landings(n_rows)
    best = landings.loc["best"]
    seeming, real = (100 * (best - landings.loc["random"])).round(1)
    if seeming <= 0:
        return (
            f"**Here it has no lead:** the best subset scores the same as the mean one, "
            f"{best.selection:.1%} on {counted(n_rows, 'selection row')} and {best.test:.1%} on "
            "the test rows."
        )
    if real <= 0:
        finding = "**None of it.**"
    elif real < seeming:
        finding = f"**{real:.1f} of its {seeming:.1f} points.**"
    else:
        finding = "**This time, all of it.**"
    text = (
        f"{finding} On {counted(n_rows, 'selection row')}, the best of "
        f"{len(found.masks):,} subsets scores {best.selection:.1%}, {seeming:+.1f} points from "
        f"the mean subset. On the test rows it scores {best.test:.1%}, {real:+z.1f} from the mean, "
        f"and is beaten by {int((found.test_accuracies > best.test).sum()):,} of them. Picking "
        "the highest score picks good luck along with skill, and only the skill carries over."
    )
    counts = list(found.first_draws)
    if len(counts) == 1:
        return text
    means = 100 * found.means()
    leads = means.loc["best"] - means.loc["random"]
    drift = leads["test"] - leads["selection"]
    return (
        f"{text} From selection to test rows, the lead moves by {drift[counts[0]]:+z.1f} points "
        f"with {counts[0]} rows, on average, and by {drift[counts[-1]]:+z.1f} with all "
        f"{counts[-1]:,}."
    )


def _moves(moved: GoodBad) -> str:
    points = in_points(moved)
    return (
        f"the mean error ē moves by {points.mean_error:+z.1f} points, good diversity G by "
        f"{points.good:+z.1f} and bad diversity B by {points.bad:+z.1f}, so the vote's "
        f"error moves by {points.error:+z.1f}"
    )
