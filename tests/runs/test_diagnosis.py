import json
import shlex

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from ensprune import Votes, diagnose
from ensprune.cli import main
from ensprune.diversity import voices
from ensprune.scoring.objective import Objective
from ensprune.scoring.panels import Marks
from tests.helpers import random_numbers, random_probabilities, random_votes

WEIGHTS = np.random.default_rng(0).integers(1, 4, 60)
TABLES = [
    random_votes(0, 60, 5, 3, gaps=0.2),
    random_votes(1, 60, 5, sample_weight=WEIGHTS),
    random_probabilities(2, 60, 5, 3),
    random_numbers(3, 60, 5, sample_weight=WEIGHTS),
]


def panel(accuracies, n_rows=1000, seed=0):
    """The labels of members whose errors are independent, and the truth."""
    rng = np.random.default_rng(seed)
    y = rng.integers(4, size=(n_rows, 1))
    wrong = (y + rng.integers(1, 4, size=(n_rows, len(accuracies)))) % 4
    return np.where(rng.random(wrong.shape) < accuracies, y, wrong), y.ravel()


def near_copies(n_members=6, slip_share=0.01):
    said, y = panel([0.7])
    rng = np.random.default_rng(1)
    slips = rng.random((len(y), n_members)) < slip_share
    return np.where(slips, rng.integers(4, size=slips.shape), said), y


@pytest.mark.parametrize("table", TABLES, ids=repr)
def test_the_figures_are_the_obvious_ones(table):
    found, objective, everyone = diagnose(table), Objective.of(table), range(table.n_members)
    said = np.array([table.predict([member]) for member in everyone])
    errors = said - table.truth if table.classes is None else said != table.truth
    repeats = 1 if table.sample_weight is None else WEIGHTS
    matrix = np.corrcoef(errors.astype(float).repeat(repeats, axis=1))
    mean = matrix[np.triu_indices(5, 1)].mean()
    assert found.correlations == pytest.approx(matrix, abs=1e-6)
    assert found.effective_votes == pytest.approx(5 / (1 + 4 * max(mean, 0)), abs=1e-5)
    members = found.members.sort_index()
    assert members["score"].tolist() == pytest.approx([objective.score([m]) for m in everyone])
    without = [objective.score(np.delete(everyone, member)) for member in everyone]
    assert members["score_without"].tolist() == pytest.approx(without)
    assert json.loads(json.dumps(found.to_dict()))["verdict"] == found.verdict


def test_independent_members_pay_and_more_of_them_would():
    said, y = panel([0.42] * 42, n_rows=3000)
    found = diagnose(Votes(said[:, :21], y))
    assert found.effective_votes > 19 and not found.copies and not found.one_is_enough
    assert found.verdict.startswith("Combining the members pays")
    assert found.payoff.pruned.baseline + 0.03 < found.forecast.doubled < Votes(said, y).accuracy()


def test_unlike_members_get_no_forecast_and_the_good_ones_are_kept():
    found = diagnose(Votes(*panel([0.8, 0.75, 0.75, *[0.15] * 9])))
    assert found.forecast is None and found.payoff.result.members.tolist() == [0, 1, 2]
    assert found.verdict.startswith("Combining all 12 does not pay, but weighing 3 of them does")


@pytest.mark.parametrize("table", [near_copies(), panel([0.4, 0.95, 0.4])])
def test_one_member_is_enough_among_copies_or_beside_poor_ones(table):
    found = diagnose(Votes(*table))
    best = f"member_{Votes(*table).member_hits.argmax()}"
    assert found.verdict.startswith(f"One member is enough: keep {best}.")
    assert found.next_call is None


def test_copies_whose_vote_gains_are_still_one_voice_and_the_gain_is_told():
    found = diagnose(Votes(*near_copies(slip_share=0.05)))
    assert found.verdict.startswith("Keep one member") and found.payoff.alone.loss > 1
    assert f"{found.payoff.pruned.baseline:.1%}" in found.verdict


def test_the_luckiest_of_many_guessers_is_not_flattered():
    said, y = panel([0.25] * 80, n_rows=100)
    for table in (Votes(said, y), Marks(said == y[:, None])):
        found = diagnose(table)
        assert found.members["score"].iloc[0] > 0.33 > found.best_held_out


def test_copies_are_named_in_groups_and_perfect_members_are_copies():
    (copies, y), others = near_copies(3), panel([0.7] * 3)[0][:, 1:]
    table = pd.DataFrame(np.column_stack([copies, others, y, y]), columns=[*"abcdefg"])
    assert [sorted(group) for group in diagnose(Votes(table[[*"adbec"]], y)).copies] == [[*"abc"]]
    assert voices.effective_votes(Votes(table, y), ["f", "g"]) == 1


@pytest.mark.parametrize(
    "table", [Marks(TABLES[0].correct), TABLES[0], TABLES[3]], ids=["marks", "votes", "numbers"]
)
def test_the_page_names_the_members_as_text(table):
    page = diagnose(table._with(names=["<b>x</b>", *"bcde"])).to_html()
    assert "&lt;b&gt;x" in page and "<b>x</b>" not in page and "picture-1" in page


def test_the_command_recognises_a_panel_and_its_suggestion_runs(tmp_path):
    said, y = panel([0.8, 0.75, 0.75, 0.2], n_rows=400)
    path, letters = tmp_path / "my panel.csv", np.array([*"ABCD"])
    pd.DataFrame(letters[said], columns=[*"wxyz"]).assign(truth=letters[y]).to_csv(
        path, index=False
    )
    run = CliRunner().invoke
    done = run(main, ["diagnose", str(path), "--report", f"{tmp_path}/found.html", "--json"])
    found = json.loads(done.stdout)
    pruned = json.loads(run(main, [*shlex.split(found["next_call"])[1:], "--json"]).stdout)
    assert pruned["member_names"] == found["pruned"]["member_names"] == [*"wxy"]
    assert pruned["test_score"] == found["pruned"]["test_score"]
    assert (tmp_path / "found.html").exists()


def test_the_command_diagnoses_a_pool_on_rows_that_did_not_train_it():
    done = CliRunner().invoke(main, ["diagnose", "wine", "--pool-size", "12", "--json"])
    found = json.loads(done.stdout)
    assert found["rows"] in (71, 72) and found["mean_member_score"] < 0.95
