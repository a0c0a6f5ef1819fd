"""For each method, a case small enough to follow on paper. Members are A, B, C... in order."""

import math

import pytest

from ensprune import Votes, get_pruner


def labels(truth, *members):
    """One letter a row. A tied vote goes to the earlier letter."""
    return Votes(list(zip(*members, strict=True)), list(truth))


def marks(*members):
    """+ where a member is right. A tied vote is wrong."""
    return labels("b" * len(members[0]), *(m.replace("+", "b").replace("-", "a") for m in members))


def letters(members):
    return "".join(chr(ord("A") + member) for member in members)


def prune(name, votes, **params):
    return get_pruner(name, random_state=0, **params).prune(votes)


def kept(name, votes, **params):
    return letters(prune(name, votes, **params).members)


def order(name, votes, size, **params):
    return letters(prune(name, votes, size=size, **params).details["order"])


def test_kappa_corrects_agreement_of_labels_for_chance():
    # A and B agree on 6 rows of 8, but chance gives 50/64: kappa is -1/7. Each agrees with C on
    # only 5, against a chance of 1/2: kappa is 1/4.
    votes = labels("aaaabbbb", "aaaaaaab", "aaaaaaba", "aaaabbbb")
    assert kept("kappa", votes, size=2) == "AB"
    # On right and wrong, A and B have kappa 7/15, and the perfect C has 0 with both.
    assert kept("kappa", votes, size=1, rank="mean") == "C"


def test_reduce_error_scores_the_vote_not_the_member():
    # A and B are tied on the last two rows. The weak D settles both; the better C loses both.
    votes = marks("+++++-", "++++-+", "++++--", "----++")
    assert order("reduce_error", votes, 3) == "ABD"


def test_reduce_error_undoes_an_early_choice_by_backfitting():
    # B, a copy of A, is the best second member, and then no third can outvote them: 5 rows.
    # Swapping either for D wins all 6, and ACD comes before BCD.
    votes = marks("+++++-", "+++++-", "++++-+", "----++")
    assert kept("reduce_error", votes, size=3) == "ABC"
    assert kept("reduce_error", votes, size=3, backfit=True) == "ACD"


def test_complementariness_follows_the_current_vote():
    # Of A's three misses B gets 3, C 2 and D 1. AB wins only row 3: of the rest D gets 4, C 3.
    votes = marks("++++---", "--+-+++", "+-+-++-", "++-+--+")
    assert order("complementariness", votes, 3) == "ABD"


def test_margin_distance_aims_at_its_target():
    # Beside A, the leads are (2 2 2 2 -2) with B, (2 2 0 0 0) with C and all 0 with D.
    votes = marks("++++-", "++++-", "++--+", "----+")
    # The target is 0.375 * 4 = 1.5 votes, and the squared distances 13.25, 7.25 and 11.25.
    assert order("margin_distance", votes, 2, p=0.375) == "AC"
    # 0.375 * 2 = 0.75 votes: 13.81, 4.81 and 2.81.
    assert order("margin_distance", votes, 2, p=0.375, norm="size") == "AD"
    # 2 * sqrt(2 * 2) = 4 votes: 52, 56 and 80.
    assert order("margin_distance", votes, 2, p="moving") == "AB"


def test_agob_cuts_at_the_best_prefix_above_its_floor():
    # The order is A, B, C, then the rest, and its prefixes get 3, 2, 3, 1... rows right.
    # A alone is under a tenth of the 20 members.
    assert kept("agob", marks("+++", "++-", "+-+", *["---"] * 17)) == "ABC"


def test_pobe_keeps_those_under_the_mean_acute_angle():
    # The pool adds up to (4 2 0 -2), so the reference points along (1 2 3 4). Its products with
    # the members are 2, -4, -4 and 6: angles of 79, 111, 111 and 57 degrees. The acute mean is 68.
    votes = marks("+++-", "++--", "++--", "+-++")
    assert order("pobe", votes, 4) == "DABC"
    assert kept("pobe", votes) == "D"


def test_boosting_weighs_mistakes_up():
    # After A the weights are (1 1 1 1 4)/8, and B, C and D have errors of 6/8, 2/8 and 3/8.
    # After C they are (3 1 3 1 4)/12: B has 6/12 and D 5/12.
    votes = marks("++++-", "+-+--", "-+-++", "--+-+")
    assert order("boosting", votes, 4) == "ACDB"


def test_drep_takes_the_best_of_the_most_different():
    # B to E agree with A on 6, 5, 2 and 1 rows. The shortlist holds ceil(0.3 * 4) = 2 of them.
    # AD gets 2 rows right and AE 1, both fewer than A's 5.
    votes = marks("+++++-", "+++++-", "++++--", "++---+", "+----+")
    assert kept("drep", votes, size=2) == "AD"
    halted = prune("drep", votes, stop="no_gain")
    assert (letters(halted.members), halted.stop_reason) == ("A", "no_gain")


def test_moag_weighs_rows_by_the_logarithm_of_the_margin():
    # The margins are 1/5, then 3/5 thrice. A earns ln 5 = 1.61 and B 3 ln(5/3) = 1.53.
    votes = marks("+---", "-+++", "-+++", "-+++", "++++")
    assert order("moag", votes, 5) == "EABCD"
    assert kept("moag", votes) == "E"


def test_mdep_puts_alpha_on_the_margin():
    # The rows have 1, 2 and 3 right votes of 5, and margins of 3, 1 and 1. They are worth
    # 0.2 ln(5/3) + 0.8 ln 5 = 1.39, 0.2 ln 5 + 0.8 ln(5/2) = 1.05
    # and 0.2 ln 5 + 0.8 ln(5/3) = 0.73.
    votes = marks("+--", "-+-", "-++", "--+", "--+")
    assert order("mdep", votes, 5) == "CABDE"


def test_epic_punishes_the_popular_mistake_most():
    # Row 1 has votes (1 3 1): a is worth 2*3 - 1 = 5, b 1 - 3 - 3 = -5 and c 1 - 1 - 3 = -3.
    # Row 2 has (3 1 1): a is worth 1, the others -1. The totals are 4, -4, -4, -6 and -2.
    assert order("epic", labels("aa", "ab", "ba", "ba", "bc", "ca"), 5) == "AEBCD"


def test_sdacc_also_values_rows_that_are_barely_won():
    # B and D each get one of A's misses, and B is more accurate. Then t = (1 1 .5 .5 .5 0), and
    # only the last row is lost. C scores .5 + .5 - .5, and D, which gets that row, 1 - 3 * .5.
    votes = labels("aaaaaa", "aaaabb", "aabbab", "bbaabb", "bbbbba")
    assert order("sdacc", votes, 3) == "ABC"


def test_rre_subtracts_the_worst_member_left_over():
    # Reduce-error's best prefix is ABD, which wins each row by one vote. D is the pool's worst,
    # but E is the worst outside. Subtracting it makes a tie wherever it was right.
    votes = marks("+++++-", "++++-+", "++++--", "----++", "+++---")
    result = prune("rre", votes)
    assert (letters(result.members), result.weights.tolist()) == ("ABDE", [1, 1, 1, -1])
    assert "".join(votes.predict(result.members, result.weights)) == "aaabbb"


def test_caruana_picks_a_member_again():
    # AB gets 1 row. A second A makes it 3, another B 2, and C 1. Later rounds add nothing.
    result = prune("caruana", marks("+++-", "+--+", "----"), n_init=2, rounds=3)
    assert (letters(result.members), result.weights.tolist()) == ("AB", [2, 1])
    assert result.selection_accuracy == 3 / 4


def test_df_d_uses_a_one_sided_bound_on_the_mean():
    # Double faults with the others: 5, 5, 3, 3, 0, 0, with mean 2.67 and deviation 2.25. Tables
    # give t(0.95, 5) = 2.015, so the bound is 2.67 + 2.015 * 2.25 / sqrt(6) = 4.52.
    votes = marks(*["-----+++"] * 2, *["+++++---"] * 2, *["++++++++"] * 2)
    assert kept("df_d", votes) == "CDEF"
    # With t(0.975, 5) = 2.571 it is 5.03.
    assert kept("df_d", votes, alpha=0.025) == "ABCDEF"


def test_ep_fp_measures_support_against_all_uncovered_rows():
    # A and B share 3 of the 6 rows; D would leave 2, which is under half. AB gets 3 rows right.
    # C starts a pattern on the other 3 rows, and ABC gets 4. D cannot cover the one that is left.
    votes = marks("++++--", "+++-+-", "----++", "++---+")
    assert kept("ep_fp", votes) == "ABC"


def test_scg_p_counts_the_coalitions_that_a_member_spoils():
    # Disagreements of 5, 7 and 8 give weights 1, 2 and 3. With a lower quota of 1, A wins alone.
    # With 2, the members lift 0, 2 and 2 coalitions over it, which puts B first and alone, except
    # that they also lift 0, 2 and 2 over an upper quota of 4. Then all tie, and AB is the prefix.
    result = prune("scg_p", labels("aaaaaa", "aaaaab", "aaaaba", "bbbaab"))
    assert (letters(result.members), result.details["quotas"]) == ("AB", (2, 4))


@pytest.mark.parametrize(
    ("agreement", "s"),
    [("kappa", 0.5), ("symmetric_uncertainty", 1 + math.log2(0.25**0.25 * 0.75**0.75))],
)
def test_cap_counts_each_pair_twice(agreement, s):
    # Each agrees s with the truth. B copies A, and C is independent of both. AC has the merit
    # 2s / sqrt(2) = 1.41s, and ABC 3s / sqrt(3 + 2) = 1.34s.
    votes = labels("aaaabbbb", "aaabbbba", "aaabbbba", "aababbab")
    result = prune("cap", votes, agreement=agreement)
    assert letters(result.members) == "AC"
    assert result.details["merit"] == pytest.approx(math.sqrt(2) * s)


@pytest.mark.parametrize("method", ["kmeans", "agglomerative"])
def test_cluster_keeps_one_of_each_group(method):
    # B and C each differ from A on one row. D differs from the three on 9, 8 and 10.
    votes = marks("+++++++---", "++++++++--", "-++++++---", "+------+++")
    for pick, expected in {"centroid": "AD", "accurate": "BD", "distant": "CD"}.items():
        assert kept("cluster", votes, size=2, method=method, pick=pick) == expected


def test_cluster_keeps_copies_only_to_fill_a_size():
    votes = marks(*["+-"] * 15, *["++"] * 15)
    assert kept("cluster", votes) == "AP"
    assert kept("cluster", votes, size=3) == "APQ"


def test_forward_adds_a_pair_only_for_a_gain():
    # Of 6 pairs, CD takes A from 4 rows to 6. The last pair, BE, cancels out and gains nothing.
    result = prune("forward", marks("++++--", "++++--", "++--++", "--++++", "----++"))
    assert letters(result.members) == "ACD"
    assert (result.n_evaluations, result.stop_reason) == (6 + 1, "no_gain")


def test_backward_makes_the_size_odd_and_removes_a_pair_only_for_a_gain():
    # No five members get a row right, so F goes by the rule for ties. Without DE all 6 are right.
    assert kept("backward", marks("++++--", "++--++", "--++++", *["------"] * 3)) == "ABC"
    assert kept("backward", marks(*["++-"] * 4)) == "ABC"


def test_an_ordering_yields_each_addition_and_the_best_so_far():
    votes = marks("+++", "++-", "+-+", *["---"] * 17)
    steps = list(get_pruner("agob").steps(votes))
    assert [step.index for step in steps] == list(range(20))
    assert letters(step.member for step in steps[:4]) == "ABCD"
    assert [round(3 * step.accuracy) for step in steps[:4]] == [3, 2, 3, 1]
    assert [step.best.size for step in steps[:5]] == [1, 2, 3, 3, 3]


@pytest.mark.parametrize(
    ("name", "params", "message"),
    [
        ("drep", {"size": 2, "stop": "no_gain"}, "either size or stop"),
        ("drep", {"rho": 1.5}, "rho must be a number from 0 to 1"),
        ("margin_distance", {"p": "moving", "norm": "size"}, "needs norm='pool'"),
        ("mdep", {"alpha": math.nan}, "alpha must be"),
        ("df_d", {"alpha": 0}, "alpha must be"),
        ("caruana", {"n_init": 4}, "n_init must be a whole number from 0 to 3"),
    ],
)
def test_options_that_cannot_work_are_refused(name, params, message):
    with pytest.raises(ValueError, match=message):
        prune(name, marks("++-", "+-+", "-++"), **params)
