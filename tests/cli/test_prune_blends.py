"""From files of the members' predictions to a file of the blend's."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import log_loss

from ensprune import get_pruner
from ensprune.datasets import read_probabilities
from tests.cli.running import answer, run

NOISE = {"rf": 1.0, "svm": 1.2, "net": 0.8, "knn": 6.0}


def scores(n_rows, seed):
    rng = np.random.default_rng(seed)
    signal = 2 * rng.normal(size=n_rows)
    table = {name: signal + noise * rng.normal(size=n_rows) for name, noise in NOISE.items()}
    ids = pd.Index([f"r{seed}-{row:03}" for row in range(n_rows)], name="id")
    return pd.DataFrame(table, ids), pd.Series(signal + rng.logistic(size=n_rows), ids)


def write_a_file_for_each_model(folder, shares, truth=None):
    Path(folder).mkdir()
    for at, name in enumerate(shares):
        file = pd.DataFrame({"dog": shares[name], "cat": 1 - shares[name]})
        file = file if truth is None else file.assign(truth=truth)
        file.sample(frac=1, random_state=at).to_csv(f"{folder}/{name}.csv")
    return [f"{folder}/{name}.csv" for name in shares]


def test_probabilities_in_several_files_are_blended_and_applied_to_new_ones():
    (old, latent), (new, _) = scores(400, 0), scores(30, 1)
    truth = pd.Series(np.where(latent > 0, "dog", "cat"), latent.index)
    known = write_a_file_for_each_model("oof", expit(old), truth)
    unknown = write_a_file_for_each_model("new", expit(new))[::-1]
    apply = "--apply {} --apply {} {} {}".format(*unknown)  # repeated, or as a shell expands a *
    found = answer(f"{' '.join(known)} --predictions {apply} --save-blend blend.csv")
    names, weights = found["member_names"], found["weights"]
    assert (found["metric"], found["voting"]) == ("log_loss", "soft")
    assert found["test_score"] < found["random_subset_test_score"]

    blend = pd.read_csv("blend.csv", index_col="id").loc[new.index]
    expected = np.average(expit(new[names]), axis=1, weights=weights)
    assert blend["probability_dog"].to_numpy() == pytest.approx(expected)
    assert blend["prediction"].tolist() == np.where(expected > 0.5, "dog", "cat").tolist()

    result = get_pruner("caruana", metric="log_loss").prune(read_probabilities(known))
    in_one_call = read_probabilities(unknown).blend(result.member_names, result.weights)
    expected = np.average(expit(new[list(result.member_names)]), axis=1, weights=result.weights)
    assert np.sort(in_one_call[:, 1]) == pytest.approx(np.sort(expected))


def test_one_column_a_model_is_the_positive_class():
    table, latent = scores(300, 0)
    truth = np.where(latent > 0, "bad", "good")
    expit(table).assign(truth=truth).to_csv("oof.csv")
    assert "positive" in run("oof.csv --predictions").stderr
    found = answer("oof.csv --predictions --positive bad")
    blend = np.average(expit(table[found["member_names"]]), axis=1, weights=found["weights"])
    assert found["selection_score"] == pytest.approx(log_loss(truth == "bad", blend))
    assert "Best single member" in run("oof.csv --predictions --positive bad").stdout


def test_numbers_are_blended_and_without_new_rows_the_sources_own_are():
    table, truth = scores(200, 0)
    table.assign(truth=truth).to_csv("oof.csv")
    found = answer("oof.csv --predictions --regression --save-blend blend.csv")
    expected = np.average(table[found["member_names"]], axis=1, weights=found["weights"])
    assert found["metric"] == "rmse"
    assert pd.read_csv("blend.csv")["prediction"].to_numpy() == pytest.approx(expected)


def test_labels_are_voted_on_and_stay_text():
    (old, latent), (new, _) = scores(200, 0), scores(20, 1)
    label = {True: "=yes", False: "no"}.get
    old.assign(truth=latent).gt(0).map(label).to_csv("votes.csv")
    new.gt(0).map(label).iloc[:, ::-1].to_csv("new.csv")
    found = answer("votes.csv --predictions --size 3 --apply new.csv --save-blend blend.csv")
    wins = np.average(new[found["member_names"]].gt(0), axis=1, weights=found["weights"]) > 0.5
    assert pd.read_csv("blend.csv")["prediction"].tolist() == np.where(wins, "'=yes", "no").tolist()


def test_new_predictions_that_lack_a_kept_member_cost_no_result():
    table, truth = scores(200, 0)
    table.assign(truth=truth).to_csv("oof.csv")
    table.drop(columns="net").to_csv("new.csv")
    ran = run("oof.csv --predictions --regression --apply new.csv --save-blend blend.csv")
    assert (ran.exit_code, Path("blend.csv").exists()) == (2, False)
    assert "'net'" in ran.stderr.splitlines()[-1]
    assert "kept" in ran.stdout


@pytest.mark.parametrize("metric", ["brier", "mae"])
def test_saved_probabilities_and_numbers_open_again(metric):
    table, latent = scores(200, 0)
    table.assign(y=latent if metric == "mae" else np.digitize(latent, [-1, 1])).to_csv("rows.csv")
    pool = "--pool forest --pool-size 4 --method bagging"
    first = answer(f"rows.csv --target y {pool} --metric {metric} --save-predictions saved.csv")
    saved = pd.read_csv("saved.csv")
    saved[:40].to_csv("selection.csv", index=False)
    saved[40:].to_csv("test.csv", index=False)
    again = answer(f"--test test.csv selection.csv --predictions --metric {metric} --size 4")
    assert again["member_names"] == first["member_names"]
    assert again["test_score"] == pytest.approx(first["test_score"])
