"""The answer never leaks in unnoticed."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.datasets import load_iris, make_blobs, make_classification
from sklearn.ensemble import RandomForestClassifier

from ensprune import Predictions, Votes
from ensprune._errors import NeedsAnswer
from ensprune.datasets import read_for_model, read_like, read_predictions, read_table
from ensprune.datasets.leaks import check_leaks
from ensprune.runs.rows import Rows
from ensprune.runs.unseen import new_rows
from tests.datasets.saving import assert_holds, file, people, told, votes_table, workbook


def sorted_sample():
    return people(400).sort_values("label", ignore_index=True).sample(100, random_state=0)


def concatenated():
    return pd.concat([people(60)[:20].assign(label="yes"), people(60).assign(label="no")])


SAVERS = {
    "parquet": lambda t: t.to_parquet(),
    "parquet, named": lambda t: t.rename_axis("position").to_parquet(),
    "csv": lambda t: t.to_csv(),
    "csv, twice": lambda t: pd.read_csv(file(t.to_csv())).to_csv(),
    "csv, two levels": lambda t: t.set_index(t["label"].rename(None), append=True).to_csv(),
    "reset": lambda t: t.reset_index().to_csv(index=False),
    "excel": lambda t: workbook(data=t.reset_index(names="Unnamed: 0")),
}


@pytest.mark.parametrize("save", SAVERS.values(), ids=SAVERS)
@pytest.mark.parametrize("make", [sorted_sample, concatenated])
def test_a_saved_index_is_left_out_and_is_never_guessed_to_be_the_target(make, save):
    table = make()
    data = read_table(file(save(table)))
    assert_holds(data, table)
    assert "saved index" in told(data)
    unusual = table.rename(columns={"label": "bought"}).to_parquet()
    assert read_table(file(unusual)).y.name == "bought"


def test_a_saved_index_may_be_named_as_the_target_or_kept():
    table = people().set_index("label").rename_axis(None)
    assert read_table(file(table.to_csv()), 1).y.tolist() == table.index.tolist()
    assert "column_1" in read_table(file(sorted_sample().to_csv()), kinds={"column_1": "number"}).X


@pytest.mark.parametrize(
    "leak",
    [
        lambda yes, noise: yes * np.exp(noise).round(2),
        lambda yes, noise: yes + noise / 10,
        lambda yes, noise: np.where(yes, "paid", np.where(noise > 0, "late", "lost")),
        lambda yes, noise: np.where(yes, noise, np.nan),
        lambda yes, noise: yes ^ (np.arange(len(yes)) == 0),
    ],
    ids=["amount", "number", "category", "gaps", "almost"],
)
@pytest.mark.parametrize(("n_rows", "share"), [(200, 0.5), (5_000, 0.01)])
def test_a_column_that_restates_the_class_stops_the_run(leak, n_rows, share):
    rng = np.random.default_rng(0)
    yes = rng.random(n_rows) < share
    table = people(n_rows).assign(label=yes, rare=rng.random(n_rows) < 0.01)
    check(read_table(file(table)))
    leaky = table.assign(refund=leak(yes, rng.normal(size=n_rows)))
    with pytest.raises(NeedsAnswer, match="Column 'refund' gives the answer away") as stop:
        check(read_table(file(leaky)))
    without, confirmed = (read_table(file(leaky), **way) for way in stop.value.answers.values())
    assert "refund" not in without.X and "refund" in confirmed.X
    check(without), check(confirmed)
    with pytest.raises(NeedsAnswer, match=r'`kinds={"refund": "ignore"}`'):
        check_leaks(leaky.drop(columns="label"), yes, False)


def check(data, **options):
    check_leaks(data.X, data.y, data.regression, data.options.get("kinds", ()), **options)


def test_a_fitted_model_cannot_lose_its_leak_but_the_user_can_confirm_it():
    table = people(100).assign(refund=lambda t: (t["label"] == "yes") * t["income"])
    model = RandomForestClassifier(1).fit(table[["age", "refund"]], table["label"])
    with pytest.raises(NeedsAnswer, match="Train the model again") as stop:
        check(read_for_model(file(table), model), fitted=True)
    (way,) = stop.value.answers.values()
    confirmed = read_for_model(file(table), model, **way)
    check(confirmed, fitted=True)
    assert list(confirmed.X) == ["age", "refund"]


def test_a_function_of_a_numeric_target_stops_and_a_close_predictor_is_only_named():
    table = people(100).assign(tax=lambda t: np.log(t["income"]))
    with pytest.raises(NeedsAnswer, match="Column 'tax'"):
        check(read_table(file(table), "income", regression=True))
    guess = table["income"] + np.random.default_rng(0).normal(0, 1_500, 100)
    data = read_table(file(table.assign(tax=guess)), "income", regression=True)
    check(data)
    assert data.warnings[0].startswith("Column 'tax' alone predicts 'income'")


@pytest.mark.parametrize("seed", range(5))
def test_easy_problems_are_no_leaks(seed):
    flowers, species = load_iris(return_X_y=True)
    shops = np.random.default_rng(seed).integers(200, size=2_000)
    for X, y in [
        make_blobs(200, centers=2, random_state=seed),
        make_classification(200, n_clusters_per_class=1, class_sep=4, random_state=seed),
        (flowers, species == seed % 3),
        (shops.astype(str)[:, None], shops % 2),
    ]:
        check_leaks(pd.DataFrame(X).add_prefix("x"), y, False)


def test_a_second_truth_and_folds_are_no_members():
    table = votes_table(labels=(0, 1, 2))
    truth, folds = table["truth"], np.arange(40) % 3
    extras = {"label": truth, "trueClass": (truth + 1) % 3, "fold_id": folds, "cv_fold": folds}
    data = read_predictions(file(table.assign(**extras)))
    assert_holds(data, table)
    assert "('label', 'trueClass') is left out: it is a second copy" in told(data)
    assert data.warnings == ()
    data = read_predictions(file(table.assign(oracle=truth, predicted_label=truth, y=folds)))
    assert list(data.X)[-3:] == ["oracle", "predicted_label", "y"]


def test_a_perfect_member_stops_the_run_unless_the_problem_is_easy():
    table = votes_table(200).assign(oracle=lambda t: t["truth"])
    with pytest.raises(NeedsAnswer, match="'oracle' is right on all 200 rows") as stop:
        Rows.of(read_predictions(file(table)))
    ways = stop.value.answers.values()
    assert [Rows.of(read_predictions(file(table), **way)).X.n_members for way in ways] == [5, 6]
    votes = Votes(table.drop(columns="truth"), table["truth"])
    assert [Rows.of(votes, **way).X.n_members for way in ways] == [5, 6]
    close = table.assign(close=table["truth"].where(table.index > 5, "cat"))
    assert Rows.of(read_predictions(file(close))).X.n_members == 7


@pytest.mark.parametrize("share", [0.5, 0.05])
def test_a_member_with_swapped_classes_stops_the_run_and_a_guessing_one_does_not(share):
    rng = np.random.default_rng(0)
    y = rng.random(1_000) < share
    honest = expit(y + rng.normal(size=1_000) - 2)
    members = {"honest": honest} | {f"guess {n}": rng.random(1_000) for n in range(50)}
    Rows.of(Predictions.from_probabilities(members, y))
    with pytest.raises(NeedsAnswer, match="'swapped' does far worse than chance"):
        Rows.of(Predictions.from_probabilities(members | {"swapped": 1 - honest}, y))


def test_a_test_file_needs_new_ids_and_no_second_answer():
    table = people(200).assign(patient=np.arange(200) // 4, refund=lambda t: t["label"] == "yes")
    data = read_table(file(table[:150]), "label", kinds={"refund": "number"})
    seen = Rows.of(data)
    assert len(new_rows(Rows.of(read_like(file(table[152:]), data), only_test=True), seen)) == 48
    with pytest.raises(ValueError, match="1 of the groups in column 'patient', such as '37'"):
        new_rows(Rows.of(read_like(file(table[150::4]), data), only_test=True), seen)
