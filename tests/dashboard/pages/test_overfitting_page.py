import numpy as np
import pytest

from ensprune._generators import completed
from ensprune.dashboard.runtime.work import shared_trial
from ensprune.evaluation.overfitting import N_DRAWS, row_counts, sweep
from ensprune.pruners.distill.method import Distill
from tests.dashboard.driving import address, healthy, open_page, page_text, plotted
from tests.helpers import random_votes

LINK = {"dataset": "vehicle", "pool_size": 30, "seed": 2, "subset_size": 5}


@pytest.fixture(scope="module")
def trial():
    return shared_trial("vehicle", "elm", 30, 2)


@pytest.fixture(scope="module")
def found(trial):
    return completed(sweep(trial.selection, trial.test, 5, 2))


def test_the_cloud_and_the_choices_are_the_packages_numbers(trial, found):
    app = open_page("overfitting", **LINK, selection_rows=20)
    traces, votes = plotted(app, "cloud"), trial.selection.take(rows=found.first_draws[20].rows)
    seen, unseen = votes.score_masks(found.masks), trial.test.score_masks(found.masks)
    dots = traces["Random subsets"]
    repeated = np.repeat(np.column_stack([dots["x"], dots["y"]]), dots["customdata"], axis=0)
    assert repeated.tolist() == sorted(np.column_stack([seen, unseen]).tolist())

    kept = Distill(size=5).prune(votes.bare()).members
    expected = {
        "Best on selection": (seen.max(), unseen[seen.argmax()]),
        "Distill": (votes.accuracy(kept), trial.test.accuracy(kept)),
        "Random, mean": (seen.mean(), unseen.mean()),
        "Whole pool": (votes.accuracy(), trial.test.accuracy()),
    }
    for name, point in expected.items():
        assert (*traces[name]["x"], *traces[name]["y"]) == pytest.approx(point)
    text = page_text(app)
    assert f"scores {seen.max():.1%} on 20 rows. It scores {unseen[seen.argmax()]:.1%}" in text
    assert f"where {(unseen > unseen[seen.argmax()]).sum():,} beat it." in text
    assert "| 20 selection rows |" in text


def test_the_curves_average_the_draws_and_the_controls_are_in_the_link(trial, found):
    app = open_page("overfitting", **LINK)
    lines = plotted(app, "growth")
    few = found.table.query("choice == 'best' and n_rows == 10")
    assert len(few) == N_DRAWS and few["test"].nunique() > 1
    assert lines["Best: test"]["x"] == row_counts(trial.selection.n_rows)
    assert lines["Best: test"]["y"][0] == pytest.approx(few["test"].mean())
    assert lines["Best: selection"]["y"][0] == pytest.approx(few["selection"].mean())
    gain = 100 * (few["test"].mean() - found.test_accuracies.mean())
    assert f"really gains {gain:z.1f}." in page_text(app)

    healthy(app.number_input(key="subset_size").set_value(30).run())
    assert "The best of 1 random subset scores" in page_text(app)


def test_the_test_rows_change_no_choice():
    selection = random_votes(0, 25, 12)
    one, other = (completed(sweep(selection, random_votes(s, 30, 12), 3, 0)) for s in (1, 2))
    assert len(one.masks) == len(np.unique(one.masks, axis=0)) == 220
    assert one.table["selection"].equals(other.table["selection"])
    assert not one.table["test"].equals(other.table["test"])
    for count, draw in one.first_draws.items():
        for name, members in draw.choices.items():
            assert (members == other.first_draws[count].choices[name]).all()


@pytest.mark.parametrize(
    ("n_rows", "counts"), [(1, [1]), (12, [12]), (42, [10, 20, 42]), (100, [10, 20, 40, 100])]
)
def test_row_counts_double_and_end_with_all(n_rows, counts):
    assert row_counts(n_rows) == counts


def test_the_size_that_a_link_omits_follows_the_pool():
    app = open_page("overfitting", dataset="iris", pool_size=30)
    assert app.number_input("subset_size").value == 11
    healthy(app.number_input("pool_size").set_value(45).run())
    assert "subset_size" not in address(app)
    assert app.number_input("subset_size").value == 15
