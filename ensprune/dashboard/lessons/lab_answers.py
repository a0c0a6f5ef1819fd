"""The answers about the lab's sweep, as Markdown."""

from ensprune.evaluation.lab import LabSweep
from ensprune.players.lab_data import change_words, term_words, value_words


def why_worse_is_better(sweep: LabSweep) -> str:
    if sweep.setup.dial == "size":
        return "The question is about a dial that changes the members. Pick one, or press Restart."
    start, best, last = sweep.reference, sweep.best, int(sweep.errors["member_loss"].argmax())
    values = [value_words(value) for value in sweep.setup.values]
    terms = term_words(sweep, "zero_one")
    alone, vote, diversity = terms["member_loss"], terms["loss"], terms["diversity"]
    if not all(sweep.change(term, best)[1] for term in ("member_loss", "loss")):
        least = f" Its least error is {vote[best]}, at {values[best]}." * (best != start)
        return (
            f"**Here worse members make no clearly better vote.** The members are best at "
            f"{values[start]}, where the vote errs on {vote[start]} of the selection rows.{least}"
        )
    text = (
        f"**They err more, but on different rows.** From {values[start]} to {values[best]}, the "
        f"members' error goes from {alone[start]} to {alone[best]} and diversity from "
        f"{diversity[start]} to {diversity[best]}, so the vote's error falls from {vote[start]} to "
        f"{vote[best]}."
    )
    if last == best:
        return f"{text} This dial ends before the gain does."
    return (
        f"{text} At {values[last]} the members err on {alone[last]}, and the vote is "
        f"{change_words(sweep, 'loss', last)} ({vote[last]})."
    )


def what_more_members_change(sweep: LabSweep, loss: str) -> str:
    if sweep.setup.dial != "size":
        return "The question is about the number of members. Pick that dial, or press Restart."
    table, words = sweep.tables[loss], term_words(sweep, loss)
    moved = (table.iloc[-1] - table.iloc[0]).abs()
    if moved["diversity"] > max(moved["bias"], moved["variance"]):
        finding = "**Diversity moves most.**"
    else:
        finding = "**Here diversity does not stand out:** the members are too much alike."
    changes = ", ".join(
        f"{term} from {words[term][0]} to {words[term][-1]}"
        for term in ("bias", "variance", "diversity")
    )
    return (
        f"{finding} From 1 member to {sweep.setup.values[-1]}: {changes}. Bias and variance are "
        "means over members made by one recipe, so more members only measure them better. "
        "Diversity is the part of their loss that the ensemble wins back."
    )
