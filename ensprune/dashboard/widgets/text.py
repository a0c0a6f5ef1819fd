"""Words on a page: users' text kept as text, and terms explained where they appear."""

import re
from collections.abc import Iterable, Mapping, Sequence

import streamlit as st

GLOSSARY = {
    "pool": "All the trained classifiers that a pruner may choose from.",
    "member": "One classifier of the pool.",
    "pruning": "Keeping a few members of a pool, in the hope that they vote as well as all of it.",
    "vote": "Each member names a class and the most named wins. A tie goes to the first class.",
    "training rows": "The rows that the members learn from.",
    "selection rows": "The rows on which a pruner compares subsets. Its choice is fitted to them, "
    "so accuracy there flatters it.",
    "test rows": "Rows that neither the members nor the pruner ever see. They only judge.",
    "double fault": "The share of rows that two members both get wrong. Lower is better.",
    "diversity": "How differently members err. A vote mends only the mistakes that few share.",
    "exact optimum": "The best selection accuracy of any subset of the members named, found by "
    "trying them all.",
    "evaluation": "Scoring one subset on the selection rows: the unit of a search's cost.",
    "sbafdep": "Keeps the members with the least double fault, then lets a swarm of artificial "
    "fish search their subsets.",
    "adp": "Starts from the more accurate members and grows each subset by a diverse pair at a "
    "time, dropping the weaker half of the candidates at each size.",
    "fish": "One subset of the members, which moves by adding or dropping a member.",
    "fitness": "The accuracy of a fish's members, voting together, on the selection rows.",
    "nutrition": "A fish gains 1 when its accuracy rises and loses 1 otherwise. Above an upper "
    "limit it breeds; below a lower one it starves.",
}


def escape(text: object) -> str:
    """A user's text, made safe wherever Streamlit reads Markdown (labels and messages too)."""
    escaped = re.sub(r"(?!%|(?<=\d)\.\d)([!-/:-@\[-`{-~])", r"\\\1", " ".join(str(text).split()))
    # Links and :shortcodes: are found after backslashes are read. A word joiner hides them.
    return re.sub(r"(\\[:@]|(?<=www)\\\.)(?=\S)", "\\1\u2060", escaped)


def bullets(texts: Iterable[str]) -> str:
    """Plain texts as a Markdown list."""
    return "\n".join(f"- {escape(text)}" for text in texts)


def show_scores(rows: Iterable[Sequence[str]]) -> None:
    """A table of Markdown: a heading row, then rows of a name and its figures."""
    heading, *body = rows
    lines = [heading, [":--", *["--:"] * (len(heading) - 1)], *body]
    st.markdown("\n".join(f"| {' | '.join(line)} |" for line in lines))


def define(*terms: str) -> str:
    """The glossary's entries for these terms, as Markdown for any element's `help=`."""
    return "\n\n".join(f"**{term}**: {GLOSSARY[term.lower()]}" for term in terms)


def say(markdown: str, terms: Mapping[str, str] | None = None) -> None:
    """Write a paragraph, with a tooltip that explains its **bold** terms.

    A term is looked up in `terms` (lower-case keys), then in the glossary; plurals are found too.
    """
    known = {**GLOSSARY, **(terms or {})}
    entries = {}
    for phrase in re.findall(r"\*\*(.+?)\*\*", markdown):
        meaning = known.get(phrase.lower()) or known.get(phrase.lower().removesuffix("s"))
        if meaning:
            entries[meaning] = f"**{phrase}**: {meaning}"
    st.markdown(markdown, help="\n\n".join(entries.values()) or None)
