import numpy as np
import pytest
from deslib.util import diversity as deslib
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score

from ensprune import Votes
from ensprune.diversity import (
    MEASURES,
    PAIRWISE,
    ensemble_diversity,
    good_bad,
    mean_with_others,
    pairwise,
    rank_members,
)
from tests.helpers import random_votes

tables = st.builds(
    random_votes,
    seed=st.integers(0, 10**6),
    n_rows=st.sampled_from([1, 5, 63, 64, 65, 200]),
    n_members=st.integers(2, 12),
    n_classes=st.integers(2, 10),
)


def votes_of(truth, *members):
    return Votes(np.array([list(member) for member in members]).T, list(truth))


FIXTURE = votes_of("001122", "001220", "011201", "002101", "011022")


@pytest.mark.parametrize(
    ("measure", "expected"),
    [
        ("q", 2 / 3),
        ("correlation", 0.356348),
        ("kappa", 8 / 23),
        ("disagreement", 0.3),
        ("double_fault", 0.2),
    ],
)
def test_pairwise_measures_of_a_worked_table(measure, expected):
    votes = votes_of("1" * 100, "1" * 70 + "0" * 30, "1" * 50 + "0" * 20 + "1" * 10 + "0" * 20)
    matrix = pairwise(votes, measure)
    assert matrix[0, 1] == matrix[1, 0] == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(
    ("measure", "expected"),
    [
        ("entropy", 7 / 12),
        ("kohavi_wolpert", 17 / 96),
        ("interrater", 7 / 143),
        ("difficulty", 41 / 576),
        ("generalised", 17 / 33),
        ("coincident_failure", 3 / 5),
    ],
)
def test_non_pairwise_measures_of_a_worked_table(measure, expected):
    assert ensemble_diversity(FIXTURE, measure) == pytest.approx(expected)


@pytest.mark.parametrize("n_classes", [2, 5])
def test_q_and_double_fault_equal_deslibs(n_classes):
    votes = random_votes(n_classes, 130, 6, n_classes)
    q, double_fault = pairwise(votes, "q"), pairwise(votes, "double_fault")
    for i, j in zip(*np.triu_indices(6, 1), strict=True):
        pair = votes.truth, votes.codes[:, i], votes.codes[:, j]
        assert q[i, j] == pytest.approx(deslib.Q_statistic(*pair))
        assert double_fault[i, j] == pytest.approx(deslib.double_fault(*pair))


@pytest.mark.parametrize("n_classes", [2, 5])
def test_the_two_kappas_are_cohens_on_different_vectors(n_classes):
    votes = random_votes(0, 130, 2, n_classes)
    of_labels, of_hits = cohen_kappa_score(*votes.codes.T), cohen_kappa_score(*votes.correct.T)
    assert pairwise(votes, "label_kappa")[0, 1] == pytest.approx(of_labels)
    assert pairwise(votes, "kappa")[0, 1] == pytest.approx(of_hits)
    assert of_labels != pytest.approx(of_hits)


@given(tables)
def test_pairwise_identities(votes):
    q, rho, kappa, disagreement, double_fault, _ = (pairwise(votes, name) for name in PAIRWISE)
    errors = 1 - votes.member_accuracies
    pair_error = (errors[:, None] + errors) / 2
    assert (abs(kappa) <= abs(rho) + 1e-12).all()
    assert (abs(rho) <= abs(q) + 1e-12).all()
    assert disagreement == pytest.approx(2 * pair_error - 2 * double_fault)
    assert (kappa >= 1 - 1 / np.maximum(pair_error, 1 - pair_error) - 1e-12).all()


@given(tables)
def test_non_pairwise_identities(votes):
    value = {name: ensemble_diversity(votes, name) for name in MEASURES}
    size, p = votes.n_members, votes.member_accuracies.mean()
    e, nobody_wrong = 1 - p, votes.correct.all(axis=1).mean()
    disagreement = value["disagreement"]
    assert value["kohavi_wolpert"] == pytest.approx(disagreement * (size - 1) / (2 * size))
    assert value["difficulty"] == pytest.approx(p * e - value["kohavi_wolpert"], abs=1e-12)
    if size <= 3:
        assert value["entropy"] == pytest.approx(disagreement * size / 2)
    if e > 0:
        assert value["interrater"] == pytest.approx(1 - disagreement / (2 * p * e), abs=1e-12)
        assert value["generalised"] == pytest.approx(1 - value["double_fault"] / e, abs=1e-12)
        expected = (1 - e / (1 - nobody_wrong)) * size / (size - 1)
        assert value["coincident_failure"] == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("measure", ["q", "correlation", "kappa"])
def test_an_undefined_ratio_is_one_for_twins_and_otherwise_zero(measure):
    votes = votes_of("0101", "0101", "0101", "1010", "0110")
    assert pairwise(votes, measure)[0].tolist() == [1, 1, 0, 0]


@pytest.mark.parametrize("measure", MEASURES)
@pytest.mark.filterwarnings("error")
def test_no_measure_is_ever_nan(measure):
    votes = votes_of("0000", "0000", "0000", "1111", "1111", "0110")
    for members in ([0], [2], [4], [0, 1], [2, 3], [0, 2], None):
        assert np.isfinite(ensemble_diversity(votes, measure, members))
    if measure in PAIRWISE:
        assert np.isfinite(mean_with_others(votes, measure)).all()
        assert rank_members(votes.take(members=[0]), measure).tolist() == [0]


@pytest.mark.parametrize("measure", MEASURES)
def test_each_measure_points_the_way_it_says(measure):
    votes = votes_of("010101", "100101", "100101", "100101", "011001", "010110")
    clones, varied = (ensemble_diversity(votes, measure, m) for m in ([0, 1, 2], [0, 3, 4]))
    assert (varied > clones) == MEASURES[measure].higher_is_diverse
    if measure in PAIRWISE:
        assert rank_members(votes, measure).tolist() == [3, 4, 0, 1, 2]


def test_tied_members_rank_by_accuracy():
    votes = votes_of("00000", "11000", "00100", "00000")
    assert rank_members(votes, "double_fault").tolist() == [2, 1, 0]


def test_good_and_bad_of_a_worked_table():
    terms = good_bad(FIXTURE)
    assert (terms.error, terms.mean_error, terms.good, terms.bad) == pytest.approx(
        (1 / 2, 11 / 24, 1 / 8, 1 / 6)
    )


@given(tables, st.sampled_from([None, [1, 3], [2, -1]]))
def test_the_error_identity_is_exact(votes, weights):
    members = None if weights is None else [1, 0]
    terms = good_bad(votes, members, weights)
    assert terms.error == pytest.approx(1 - votes.accuracy(members, weights))
    errors = 1 - votes.member_accuracies[members or slice(None)]
    assert terms.mean_error == pytest.approx(np.average(errors, weights=weights))
    assert terms.error == pytest.approx(terms.mean_error - terms.good + terms.bad)


def test_weights_that_cancel_have_no_decomposition():
    with pytest.raises(ValueError, match="do not apply"):
        good_bad(FIXTURE, [0, 1], [1, -1])
