"""A saved model reads its own file, through pandas, as our reader did; or it refuses."""

import numpy as np
import pandas as pd
import pytest

from ensprune.datasets import read_for_model, read_table
from ensprune.ensembles.committee import Committee
from ensprune.ensembles.model_files import load_model, model_bytes, reload_model
from ensprune.ensembles.portable import packages_needed
from ensprune.pools import make_pool
from tests.datasets.saving import file, people

N = 120
KINDS = {"year": "category", "zip": "category"}


def drawn(*values):
    return np.random.default_rng(len(str(values))).choice(values, N)


MESSY = people(N).assign(
    region=drawn("north", "North", " north", "south", "SOUTH ", "?", ""),
    garage=drawn("None", "none", "attached", "NA", "?", ""),
    size=drawn("?", "", "unknown", "-", *map(str, range(40))),
    year=drawn("2020", "2021", "2022.0", ""),
    zip=drawn("01067", "10115", "80331"),
    flag=drawn("TRUE", "false", "true", ""),
    id=range(N),
)


def trained(content, **options):
    data = read_table(file(content), "label", **options)
    pool = make_pool("elm", 3, 0).fit(data.X.iloc[::2], data.y.iloc[::2])
    committee = Committee.of(pool.to_members().with_voting("soft"))
    return data, committee.to_sklearn()


@pytest.fixture(scope="module")
def messy():
    return trained(MESSY, kinds=KINDS)


@pytest.mark.parametrize(
    "parse",
    [
        pd.read_csv,
        lambda source: pd.read_csv(source, dtype=dict.fromkeys(KINDS, str)).iloc[:, ::-1],
        lambda source: pd.read_csv(source, keep_default_na=False, usecols=range(12)).replace(
            {"size": {"": np.nan}, "flag": {"": np.nan, "TRUE": 1, "true": 1, "false": 0}}
        ),
        lambda source: pd.read_csv(source, na_values="?", skipinitialspace=True),
    ],
    ids=["plain", "codes as text, reversed", "no gaps", "own gaps"],
)
def test_the_file_through_pandas_gets_the_judged_answers(messy, parse):
    data, model = messy
    assert packages_needed(model) == []
    assert np.array_equal(model.predict_proba(parse(file(MESSY))), model.predict_proba(data.X))


def test_each_category_has_one_indicator(messy):
    data, model = messy
    encoded = model[0].transform(data.X)
    north = MESSY["region"].str.strip().str.lower() == "north"
    assert sum(np.array_equal(column, north) for column in encoded.T) == 1


@pytest.mark.parametrize("suffix", [".skops", ".onnx"])
def test_other_formats_answer_alike(messy, suffix, tmp_path):
    data, model = messy
    content, path = model_bytes(model, suffix, data.X), tmp_path / f"model{suffix}"
    path.write_bytes(content)
    again = load_model(path) if suffix == ".skops" else reload_model(content, suffix)
    raw = pd.read_csv(file(MESSY), dtype={"zip": float})
    if suffix == ".onnx":
        raw["size"] = data.X["size"]
    assert np.allclose(again.predict_proba(raw), model.predict_proba(data.X))


def test_our_own_reader_gives_the_model_the_same_rows(messy):
    data, model = messy
    X = read_for_model(file(MESSY.assign(region=MESSY["region"].str.title())), model, "label").X
    assert np.array_equal(model.predict_proba(X), model.predict_proba(data.X))


def test_what_the_file_never_had_is_not_read_in_silence(messy):
    data, model = messy
    with pytest.warns(UserWarning, match="unknown categories"):
        model.predict(data.X.assign(region="NORTH"))
    with pytest.raises(ValueError, match="'12 m'"):
        model.predict(data.X.assign(size="12 m"))
    with pytest.raises(ValueError, match="age"):
        model.predict(data.X.drop(columns="age"))


def test_codes_that_pandas_confuses_are_not_read_in_silence():
    table = people(N).assign(code=drawn("01", "1", "2"))
    data, model = trained(table, kinds={"code": "category"})
    as_text = pd.read_csv(file(table), dtype={"code": str})
    assert np.array_equal(model.predict_proba(as_text), model.predict_proba(data.X))
    with pytest.warns(UserWarning, match="unknown categories"):
        model.predict(pd.read_csv(file(table)))


def test_decimal_commas_and_grouping_points_are_read_right_or_refused():
    table = people(N).assign(
        income=[f"{n:,}".replace(",", ".") for n in range(990, 990 + 7 * N, 7)]
    )
    content = table.to_csv(sep=";", decimal=",", index=False)
    data, model = trained(content)
    right = pd.read_csv(file(content), sep=";", decimal=",", thousands=".")
    assert np.array_equal(model.predict_proba(right), model.predict_proba(data.X))
    for options in ({}, {"decimal": ","}):
        with pytest.raises((TypeError, ValueError), match="str"):
            model.predict(pd.read_csv(file(content), sep=";", **options))
