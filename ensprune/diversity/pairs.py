"""Measures of two members at a time."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ensprune._checks import check_choice
from ensprune._types import Floats
from ensprune.kernels.pairs import count_equal_codes, count_shared_bits
from ensprune.scoring.votes import Votes, check_votes


class Measure(NamedTuple):
    title: str
    higher_is_diverse: bool


PAIRWISE = {
    "q": Measure("Q statistic", False),
    "correlation": Measure("Correlation", False),
    "kappa": Measure("Kappa", False),
    "disagreement": Measure("Disagreement", True),
    "double_fault": Measure("Double fault", False),
    "label_kappa": Measure("Label kappa", False),
}


def pairwise(votes: Votes, measure: str) -> Floats:
    """A measure for every two members.

    All but "label_kappa" see only who is right and who is wrong; that one is Cohen's kappa of the
    predicted labels. A ratio of 0/0 is 1 for members that behave identically, and otherwise 0.

    Args:
        votes: The pool's votes.
        measure: One of `PAIRWISE`.

    Returns:
        A symmetric matrix, (members, members).
    """
    check_votes(votes)
    check_choice("pairwise measure", measure, PAIRWISE)
    if measure == "label_kappa":
        return _label_kappa(votes)

    # The papers' table: a rows both right, b and c only one right, d both wrong.
    n_rows, right = votes.n_rows, votes.member_hits.astype(np.float64)
    wrong = n_rows - right
    a = np.empty((votes.n_members, votes.n_members))
    count_shared_bits(votes._correct_bits, a)
    b = right[:, np.newaxis] - a
    d = wrong - b
    if measure == "double_fault":
        return d / n_rows
    c = right - a
    if measure == "disagreement":
        return (b + c) / n_rows
    ad, bc = a * d, b * c
    if measure == "q":
        scale = ad + bc
    elif measure == "correlation":
        scale = np.sqrt(np.outer(right * wrong, right * wrong))
    else:
        scale = (np.outer(right, wrong) + np.outer(wrong, right)) / 2
    return _ratio(ad - bc, scale, identical=b + c == 0)


def label_agreement(votes: Votes) -> NDArray[np.int64]:
    """On how many rows every two members predict the same label, or both abstain.

    Args:
        votes: The pool's votes.

    Returns:
        The counts, (members, members).
    """
    check_votes(votes)
    equal = np.empty((votes.n_members, votes.n_members), dtype=np.int64)
    count_equal_codes(votes.codes.T, equal)
    return equal


def mean_with_others(votes: Votes, measure: str) -> Floats:
    """Each member's mean of a pairwise measure with all the others.

    Args:
        votes: The pool's votes.
        measure: One of `PAIRWISE`.

    Returns:
        A value for each member; 0 in a pool of one.
    """
    matrix = pairwise(votes, measure)
    np.fill_diagonal(matrix, 0)
    n_others = max(votes.n_members - 1, 1)
    # Equal means must tie exactly, whatever order they were added in.
    if measure in ("double_fault", "disagreement"):
        return np.rint(matrix * votes.n_rows).sum(axis=1) / (votes.n_rows * n_others)
    return np.round(np.sort(matrix, axis=1).sum(axis=1) / n_others, 12)


def rank_members(votes: Votes, measure: str = "double_fault") -> NDArray[np.intp]:
    """Rank the members by how much they differ from the others.

    Args:
        votes: The pool's votes.
        measure: One of `PAIRWISE`.

    Returns:
        Their indices, most diverse first. Ties go to the more accurate, then to the lower index.
    """
    means = mean_with_others(votes, measure)
    alike = -means if PAIRWISE[measure].higher_is_diverse else means
    return np.lexsort((-votes.member_hits, alike))


def label_counts(votes: Votes) -> NDArray[np.int64]:
    """How often each member names each class, and last how often it abstains."""
    return np.array([np.bincount(codes, minlength=votes.n_classes + 1) for codes in votes.codes.T])


def _label_kappa(votes: Votes) -> Floats:
    n_rows = votes.n_rows
    counts = label_counts(votes)
    by_chance = counts.astype(np.float64) @ counts.T  # whole numbers, so exact
    agreed = label_agreement(votes)
    return _ratio(n_rows * agreed - by_chance, n_rows**2 - by_chance, identical=agreed == n_rows)


def _ratio(top: NDArray[Any], bottom: NDArray[Any], identical: NDArray[np.bool_]) -> Floats:
    return np.divide(top, bottom, out=identical.astype(np.float64), where=bottom != 0)
