import numpy as np
import pandas as pd
import pytest

from ensprune.datasets import load_dataset, read_table
from ensprune.runs.preparation import preparation_lines
from ensprune.runs.trial import make_trial


@pytest.mark.parametrize("kind", ["elm", "forest"])
def test_the_lines_give_the_saved_model_a_messy_file_as_it_was_read(kind, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    income, region = rng.uniform(1e3, 9e4, 200), rng.choice(["North", "north", "South", "?"], 200)
    frame = pd.DataFrame(
        {
            "id": range(200),
            "income": [f"${amount:,.2f}" for amount in income],
            "age": rng.choice(["?", "25", "40", "61"], 200),
            "region": region,
            "label": np.where((income > 45_000) ^ np.isin(region, ["North", "north"]), "yes", "no"),
        }
    )
    frame.to_csv("mine.csv", index=False)
    data = read_table("mine.csv", "label")
    committee = make_trial(data, kind, 5, 0).committee([0, 1, 3])
    expected = committee.predict(data.X)

    odd_spelling = region == "north"
    for rows, table in ((slice(None), frame), (odd_spelling, frame.drop(columns="label"))):
        table[rows].to_csv("mine.csv", index=False)
        names = {"model": committee.to_sklearn()}
        exec(preparation_lines(data), names)
        assert names["predictions"].tolist() == expected[rows].tolist()


def test_a_named_dataset_needs_none():
    assert preparation_lines(load_dataset("iris")) is None
