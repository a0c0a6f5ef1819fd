"""Test rows follow the first table, and a model's rows follow the model."""

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from ensprune.datasets import load_dataset, read_for_model, read_like, read_predictions, read_table
from ensprune.pools import make_pool
from tests.datasets.saving import assert_holds, file, people, told, votes_table

NUMBERS = ["age", "income", "score"]


def forest():
    return RandomForestClassifier(5, random_state=0)


def test_test_rows_take_the_first_tables_columns_kinds_and_spelling():
    table = people().assign(id=range(40), zip=[1010, 8001] * 20)
    first = read_table(file(table), "label", kinds={"zip": "category"})
    # Alone, these would be one class, a constant age and a number for the zip code.
    rows = table[table["label"] == "yes"].assign(age=50)
    written = rows.assign(label="YES", city=rows["city"].str.upper(), extra=1).iloc[:, ::-1]
    test = read_like(file(written.to_csv(index=False, sep=";", decimal=",")), first)
    assert_holds(test, rows[[*first.X, "label"]])
    assert test.X.dtypes.equals(first.X.dtypes)


def test_test_rows_without_a_header_are_matched_by_position():
    table = people().assign(id=range(40))[["id", "label", *NUMBERS, "city"]]
    test = read_like(file(table.to_csv(index=False, header=False)), read_table(file(table)))
    assert_holds(test, people())


def test_an_ambiguous_number_in_test_rows_is_read_as_in_the_first_table():
    first = read_table(file("a;label\n1.234,5;x\n900;y\n"))
    assert read_like(file("a;label\n2.500;x\n900;y\n"), first).X["a"].tolist() == [2500, 900]


def test_test_rows_may_follow_a_named_dataset():
    heart = load_dataset("heart")
    test = read_like(file(pd.concat([heart.X, heart.y], axis=1)), heart)
    assert test.X.equals(heart.X) and test.y.equals(heart.y)


def test_new_classes_and_categories_in_test_rows_are_kept_and_told():
    rows = people().replace({"Köln": "Oslo", "no": "maybe"})
    test = read_like(file(rows), read_table(file(people())))
    assert_holds(test, rows)
    assert "has no 'Oslo'" in told(test) and "'maybe'" in told(test)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (people().drop(columns="score"), "lacks 'score'"),
        (
            people().assign(label=people()["label"] + "."),
            r"holds '\w+\.'.* classes are 'no', 'yes'",
        ),
        (people().assign(age="old"), "'age' .* holds 'old' on line 2"),
    ],
)
def test_test_rows_that_do_not_fit_are_refused(rows, message):
    with pytest.raises(ValueError, match=message):
        read_like(file(rows), read_table(file(people())))


@pytest.mark.parametrize("labels", [(0, 1, 2), ("cat", "dog", "emu")])
def test_test_predictions_follow_the_first_tables_members(labels):
    table = votes_table(labels=labels)
    first = read_predictions(file(table))
    rows = table[table["truth"] == labels[0]]
    written = rows.iloc[:, ::-1].map(lambda x: x.upper() if isinstance(x, str) else float(x))
    assert_holds(read_like(file(written), first), rows)


def test_a_model_gets_all_its_columns_in_its_order_and_no_others():
    table = people().assign(id=range(40), constant=1, flag=[True, False] * 20)
    X = table[["id", "constant", "flag", *NUMBERS]]
    model = forest().fit(X, table["label"])
    data = read_for_model(file(table.iloc[:, ::-1]), model)
    pd.testing.assert_frame_equal(data.X, X)
    assert data.y.tolist() == table["label"].tolist()
    assert "'city' is left out: the model does not use it" in told(data)


@pytest.mark.parametrize(
    "classes", [["yes", "Yes"], ["1", "1.0"], ["1", "2"], [1.0, 2.0], [False, True], [" a", " b"]]
)
def test_labels_are_the_models_own_and_never_merged(classes):
    table = people().assign(label=classes * 20)
    model = forest().fit(table[NUMBERS], table["label"])
    labels = read_for_model(file(table), model, "label").y.tolist()
    assert labels == classes * 20 and type(labels[0]) is type(classes[0])


@pytest.mark.parametrize(
    "values",
    [[" Private", " State"], ["red", "Red"], ["01", "02"], [1, 2], ["NA", "EU"], ["a", np.nan]],
)
def test_categories_reach_the_models_encoder_as_it_learnt_them(values):
    table = people().assign(kind=values * 20, note=[f"word{n % 7} Text" for n in range(40)])
    encoder = make_pipeline(SimpleImputer(strategy="most_frequent"), OneHotEncoder())
    columns = make_column_transformer(
        (encoder, ["kind", "city"]), (CountVectorizer(), "note"), ("passthrough", NUMBERS)
    )
    X = table.drop(columns="label")
    model = make_pipeline(columns, forest()).fit(X, table["label"])
    data = read_for_model(file(table.iloc[:, ::-1]), model, "label")
    pd.testing.assert_frame_equal(data.X, X, check_dtype=False)
    np.testing.assert_array_equal(model.predict_proba(data.X), model.predict_proba(X))


def test_a_pool_of_this_package_gets_its_coded_categories():
    heart = load_dataset("heart")
    pool = make_pool("elm", 3, random_state=0).fit(heart.X, heart.y)
    data = read_for_model(file(pd.concat([heart.y, heart.X.iloc[:, ::-1]], axis=1)), pool)
    np.testing.assert_array_equal(pool.predict(data.X), pool.predict(heart.X))


def test_a_model_without_names_gets_columns_by_position_or_a_message():
    table = people()[[*NUMBERS, "label"]]
    model = forest().fit(table[NUMBERS].to_numpy(), table["label"])
    assert_holds(read_for_model(file(table.to_csv()), model), table)
    with pytest.raises(ValueError, match=r"takes 3 columns .* has 4"):
        read_for_model(file(people()), model)


@pytest.mark.parametrize(
    "says", [{"n_features_in_": 0}, {"feature_names_in_": [f"Column_{j}" for j in range(3)]}]
)
def test_a_width_of_zero_and_made_up_names_are_unknown(says):
    table = people()[[*NUMBERS, "label"]]
    member = DummyClassifier().fit(table[NUMBERS].to_numpy(), table["label"])
    vars(member).update(says)
    assert_holds(read_for_model(file(table), [member]), table)


@pytest.mark.parametrize("library", ["lightgbm", "xgboost"])
def test_a_member_that_was_fitted_on_pandas_categories_gets_them(library):
    module = pytest.importorskip(library)
    table = people(200).assign(year=np.resize([2021, 2019, 2020], 200)).iloc[:, ::-1]
    table = table.rename(columns={"city": "home town"})
    table["label"] = ((table["home town"] == "Zürich") ^ (table["year"] == 2020)).astype(int)
    X = table.drop(columns="label").astype({"home town": "category", "year": "category"})
    if library == "lightgbm":
        member = module.LGBMClassifier(n_estimators=3, n_jobs=1, verbose=-1, min_data_per_group=5)
    else:
        X["home town"] = X["home town"].cat.rename_categories(lambda name: name[0])
        table["home town"] = X["home town"]
        member = module.XGBClassifier(n_estimators=3, n_jobs=1, enable_categorical=True)
    member.fit(X, table["label"])
    rows = table["year"] > 2019
    read = read_for_model(file(table[rows]), [member], "label").X
    assert np.array_equal(member.predict_proba(read), member.predict_proba(X[rows]))


def test_a_boosted_model_reads_new_rows_with_their_ids():
    table = people()
    encode = make_column_transformer((OneHotEncoder(), ["city"]), ("passthrough", NUMBERS))
    model = make_pipeline(encode, HistGradientBoostingClassifier(max_iter=2))
    model.fit(X := table.drop(columns="label"), table["label"])
    new = X.assign(city=X["city"].str.upper(), Id=range(7, 47))
    data = read_for_model(file(new), model, labelled=False)
    pd.testing.assert_frame_equal(data.X, X, check_dtype=False)
    assert data.ids.tolist() == list(map(str, range(7, 47)))


def test_a_class_that_the_model_never_saw_is_kept():
    model = forest().fit(people()[NUMBERS], people()["label"])
    data = read_for_model(file(people().replace("no", "maybe")), model)
    assert set(data.y) == {"yes", "maybe"}


@pytest.mark.parametrize(
    ("rows", "target", "message"),
    [
        (people().drop(columns="age"), "label", "lacks 'age', which the model has"),
        (people().assign(label=[0, 1] * 20), "label", "holds '0', '1', but the classes are 'no'"),
        (people(), "age", "not one of the model's inputs"),
        (people().assign(age=["old", *range(39)]), "label", "holds 'old' on line 2"),
    ],
)
def test_rows_that_do_not_fit_the_model_are_refused(rows, target, message):
    model = forest().fit(people()[NUMBERS], people()["label"])
    with pytest.raises(ValueError, match=message):
        read_for_model(file(rows), model, target)


def test_new_rows_with_few_values_are_kept_and_an_id_stands_in_for_no_column():
    model = DummyClassifier().fit(np.eye(3), [0, 1, 1])
    model.n_features_in_ = 3
    new = read_for_model(file("a,b,c\n1,2,3\n4,,\n,,\n7,8,9\nOur own,,\n"), model, labelled=False)
    assert new.X["a"].tolist() == [1, 4, 7] and new.ids.tolist() == [2, 3, 5]
    short = file(people()[NUMBERS[:2]].rename_axis("id").reset_index())
    with pytest.raises(ValueError, match="has the model's 3 columns only if 'id' is one"):
        read_for_model(short, model, labelled=False)
    assert "id" in read_for_model(short, model, labelled=False, kinds={"id": "number"}).X
