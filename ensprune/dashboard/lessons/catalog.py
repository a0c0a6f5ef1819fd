"""The lessons, in order. Each preset is a chosen example, which the tests hold to its point."""

from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import urlencode


class Lesson(NamedTuple):
    slug: str
    title: str
    page: str
    preset: Mapping[str, str | int]
    question: str
    task: str

    @property
    def number(self) -> int:
        return LESSONS.index(self) + 1

    @property
    def link(self) -> str:
        """Relative to the dashboard's address."""
        return f"{self.page}?{urlencode({'lesson': self.slug, **self.preset})}"


LESSONS = (
    Lesson(
        "three_voters",
        "Why three voters can beat the best one",
        "diversity",
        {"dataset": "heart", "pool": "trees", "pool_size": 3, "seed": 4, "view": "errors"},
        "How can voting with two worse members help the best one?",
        "The best is on top. Count the columns where only it is wrong, and where only it is right.",
    ),
    Lesson(
        "good_bad",
        "Good against bad diversity",
        "good_bad",
        {"dataset": "tic-tac-toe", "seed": 1, "view": "adp"},
        "Can worse members make a better vote? And is more disagreement always better?",
        "Step Subset from 1 member to the one that goes too far, and watch ē, G and B. "
        "Then set Rows to Test.",
    ),
    Lesson(
        "lattice_of_five",
        "The whole lattice of five",
        "lattice",
        {"dataset": "tic-tac-toe", "pool_size": 5, "seed": 7, "level": "1"},
        "Five members make 31 subsets. How few can ADP score and still find the best odd one?",
        "Guess the best trio, step forward to the result, and click a subset that ADP skipped.",
    ),
    Lesson(
        "one_fish",
        "One fish's life",
        "swarm",
        {"dataset": "tic-tac-toe", "seed": 1, "view": "search", "iteration": 26, "fish": 64},
        "What keeps a fish alive: being accurate, or getting better?",
        "Step on until the outlined fish dies. Predict its nutrition, and check its panel below.",
    ),
    Lesson(
        "adp_misses",
        "Where ADP misses the optimum",
        "lattice",
        {"dataset": "heart", "pool": "trees", "pool_size": 5, "seed": 24},
        "ADP cuts weak subsets, adds only diverse pairs and stops early. Which loses the optimum, "
        "and does it matter?",
        "Click the starred subset and read its test accuracy. Then step back to Diverse pairs.",
    ),
    Lesson(
        "overfitting",
        "How selection accuracy deceives",
        "overfitting",
        {"dataset": "tic-tac-toe", "seed": 1, "selection_rows": 40, "subset_size": 5},
        "The best of many subsets is far ahead on the selection rows. How much of its lead "
        "is real?",
        "Find the star: are other dots higher? Then give the choice fewer rows, and more.",
    ),
    Lesson(
        "worse_members",
        "Why worse members can be better",
        "lab",
        {"dataset": "tic-tac-toe", "seed": 1, "dial": "label_noise", "value": "0.0"},
        "Each tree learns from labels that were spoilt on purpose. How can that help their vote?",
        "Drag the dial up a step at a time, and watch which rows the members get wrong.",
    ),
    Lesson(
        "more_members",
        "What more members change",
        "lab",
        {"dataset": "tic-tac-toe", "seed": 1, "dial": "size", "value": "1", "loss": "squared"},
        "A larger ensemble loses less. Is that less bias, less variance or more diversity?",
        "Guess, then drag the dial to 51 and watch the three terms beside the chart.",
    ),
    Lesson(
        "few_voices",
        "Why many members can be few voices",
        "diversity",
        {"dataset": "vehicle", "pool": "forest", "pool_size": 100, "seed": 1, "view": "diagnosis"},
        "A hundred members vote. Why do they count for so few, and would a hundred more help?",
        "Set Pool size to 10, then 200, and watch the voices. Then look at Who errs where.",
    ),
)
