from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr

from ensprune import diagnose, get_pruner
from ensprune.dashboard.runtime.work import shared_trial
from ensprune.diversity import ensemble_diversity, pairwise, rank_members
from ensprune.diversity.maps import sample_subsets
from ensprune.diversity.pair_sets import pair_sets
from ensprune.diversity.payoff import rank_correlation
from tests.dashboard.driving import open_page, page_text, plain_text, plotted

LINK = {"dataset": "vehicle", "pool_size": 12, "seed": 2}


@pytest.fixture(scope="module")
def trial():
    return shared_trial("vehicle", "elm", 12, 2)


def test_the_page_opens_on_the_packages_diagnosis(trial, download):
    app, found = open_page("diversity", **LINK), diagnose(trial.selection, random_state=2)
    assert found.verdict in plain_text(app) and found.advice in plain_text(app)
    assert plotted(app, "voices")["This pool"]["y"] == [found.effective_votes]
    named = [name for trace in plotted(app, "standings").values() for name in trace["y"]]
    assert set(named) == set(trial.selection.member_names)
    assert found.best_member in download("diagnosis.html").read_text()


@pytest.mark.parametrize("measure", ["q", "correlation", "kappa", "disagreement", "double_fault"])
def test_the_matrix_and_the_worked_pair_are_the_packages(trial, measure):
    app = open_page("diversity", **LINK, measure=measure)
    (cells,) = plotted(app, "matrix").values()
    order = [trial.selection.member_names.index(name) for name in cells["x"]]
    expected = pairwise(trial.selection, measure)[np.ix_(order, order)]
    assert sorted(order) == list(range(12))
    np.testing.assert_allclose(cells["z"], expected, atol=1e-6)
    np.fill_diagonal(expected, np.nan)  # drawn, but no part of the scale
    assert (cells["zmin"], cells["zmax"]) == pytest.approx(
        (np.nanmin(expected), np.nanmax(expected))
    )

    most_diverse = np.nanmax(expected) if measure == "disagreement" else np.nanmin(expected)
    _, numbers, result = app.latex[0].value.split(r"\\[8pt]")
    assert f"= {most_diverse:.3f}" in result
    for latex, python in {
        r"&= \frac{": "(", "}{": ")/(", r"\sqrt{": "sqrt(", "}": ")", r"\cdot": "*",
        "2(": "2*(",
    }.items():  # fmt: skip
        numbers = numbers.replace(latex, python)
    assert eval(numbers, {"sqrt": np.sqrt}) == pytest.approx(most_diverse)
    assert ")(" not in numbers  # four sums in a row overflow a phone


def test_the_kappa_error_diagram_picks_out_the_methods_pairs(trial):
    app = open_page("diversity", **LINK, view="kappa_error", method="rre")
    pruner, traces = get_pruner("rre"), plotted(app, "kappa_error")
    kappa, error = pairwise(trial.selection, "kappa"), 1 - trial.selection.member_accuracies
    kept = pruner.prune(trial.selection).members
    for name, members in (("Pairs of the pool", range(12)), ("Pairs kept", kept)):
        expected = [(kappa[i, j], (error[i] + error[j]) / 2) for i, j in combinations(members, 2)]
        np.testing.assert_allclose(np.c_[traces[name]["x"], traces[name]["y"]], expected)
    assert r"\(after " in page_text(app)
    assert "from all 12" in page_text(app)


def test_the_grid_marks_each_members_errors(trial):
    votes, traces = (
        trial.selection,
        plotted(open_page("diversity", **LINK, view="errors"), "errors"),
    )
    members = [votes.member_names.index(name) for name in traces["Wrong"]["y"]]
    marks = traces["Wrong"]["z"].T.tolist()
    assert sorted(marks) == sorted((~votes.correct[:, members]).tolist())
    assert [sum(row) for row in marks] == sorted(map(sum, marks), reverse=True)
    assert len(traces["Vote right"]["x"]) / votes.n_rows == votes.accuracy()


def test_subsets_are_measured_on_selection_rows_and_scored_on_both(trial):
    app = open_page("diversity", **LINK, view="subsets", measure="entropy", subset_size=3)
    subsets = sample_subsets(12, 3, 300, 2)
    diversity = [ensemble_diversity(trial.selection, "entropy", subset) for subset in subsets]
    for rows in ("selection", "test"):
        points = plotted(app, f"subsets_{rows}")["Subsets"]
        assert list(points["x"]) == diversity
        assert list(points["y"]) == [getattr(trial, rows).accuracy(subset) for subset in subsets]


def test_orders_and_peaks_come_from_the_selection_rows(trial):
    app = open_page("diversity", **LINK, view="ordering", order="q")
    order, sizes = rank_members(trial.selection, "q"), range(1, 12, 2)
    for rows in ("selection", "test"):
        curve = plotted(app, f"ordering_{rows}")["Q statistic"]
        assert list(curve["x"]) == list(sizes)
        assert list(curve["y"]) == [getattr(trial, rows).accuracy(order[:size]) for size in sizes]
    peak = max(sizes, key=lambda size: trial.selection.accuracy(order[:size]))
    assert f"That subset scores {trial.test.accuracy(order[:peak]):.1%}" in page_text(app)


def test_pair_sets_stand_beside_their_share_of_all_pairs(trial):
    traces = plotted(open_page("diversity", **LINK, view="pair_sets"), "pair_sets")
    pools = [trial.selection.take(members=members) for members in sample_subsets(12, 11, 30, 2)]
    assert list(traces["11 members"]["y"]) == [s for pool in pools for s in pair_sets(pool).shares]
    assert traces["Share of all pairs"]["y"][::3] == [15 / 55, 10 / 55, 30 / 55]


def test_the_printed_correlation_is_that_of_the_points_with_equal_values_tied():
    app = open_page("diversity", **LINK, view="subsets", measure="double_fault", subset_size=3)
    points = plotted(app, "subsets_selection")["Subsets"]
    faults = np.rint(points["x"] * 3 * 169)  # of three pairs on 169 rows
    expected = spearmanr(faults, points["y"]).statistic
    assert expected < 0
    assert f"more accurate. The rank correlation is {expected:+.2f}." in page_text(app)
    assert rank_correlation(pd.Series(points["x"]), pd.Series(points["y"])) == pytest.approx(
        expected
    )
