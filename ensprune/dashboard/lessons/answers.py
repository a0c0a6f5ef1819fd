"""The answers about voting, as Markdown. Each says what this run shows, even if that is nothing."""

from ensprune._words import counted
from ensprune.dashboard.widgets.subset_panel import name_members
from ensprune.diversity import GoodBad, good_bad
from ensprune.diversity.voices import error_correlations, kish_size, mean_correlation
from ensprune.evaluation.overfitting import Sweep
from ensprune.evaluation.stages import change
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
    if moved.good + moved.bad <= 0:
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
        f"{finding} The best of {len(found.masks):,} subsets scores {best.selection:.1%} on "
        f"{counted(n_rows, 'selection row')}. On the test rows it scores {best.test:.1%}, and is "
        f"beaten by {int((found.test_accuracies > best.test).sum()):,} of them. Picking the "
        "highest score picks good luck along with skill, and only the skill carries over."
    )
    counts = list(found.first_draws)
    if len(counts) == 1:
        return text
    means = 100 * found.means()
    leads = means.loc["best"] - means.loc["random"]
    luck = leads["selection"] - leads["test"]
    return (
        f"{text} On average, luck adds {luck[counts[0]]:z.1f} points with {counts[0]} rows, and "
        f"{luck[counts[-1]]:z.1f} with all {counts[-1]:,}."
    )


def why_few_voices(trial: Trial) -> str:
    votes, size = trial.selection, trial.selection.n_members
    correlation = mean_correlation(error_correlations(votes))
    voices, doubled = (kish_size(count, correlation) for count in (size, 2 * size))
    if correlation <= 0:
        return f"**Here they are not few:** the {size:,} members share no more errors than chance."
    finding = "They err on the same rows" if voices < size / 2 else "Here they are not so few"
    return (
        f"**{finding}.** Two members' errors have a mean correlation of ρ = {correlation:.2f}, so "
        f"M = {size:,} members count as M / (1 + (M − 1) ρ) = {voices:.1f} voices. Twice as many "
        f"would count as {doubled:.1f}, and no number of them as more than 1 / ρ = "
        f"{1 / correlation:.1f}. To gain a voice, add a member that makes other mistakes."
    )


def _moves(moved: GoodBad) -> str:
    return (
        f"the mean error ē moves by {moved.mean_error:+z.1f} points, good diversity G by "
        f"{moved.good:+z.1f} and bad diversity B by {moved.bad:+z.1f}, so the vote's "
        f"error moves by {moved.error:+z.1f}"
    )
