"""Ids, copies and dates decide how rows are split, and an ordinary table is split at random."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from ensprune import prune
from ensprune._errors import NeedsAnswer
from ensprune.datasets import dataset_info, list_datasets, load_dataset, read_like, read_table
from ensprune.datasets.copies import shared_rows
from ensprune.datasets.leaks import check_leaks
from ensprune.datasets.relations import Relation, find_relation
from tests.datasets.saving import file, people

N = 240
TABLE = people(N)
ROWS = np.arange(N)
DAYS = pd.date_range("2020-12-20", periods=N // 2, freq="3D").repeat(2)


def relation(table, *, groups=None, kinds=None, **options):
    data = read_table(file(table), "label", groups=groups, kinds=kinds)
    return find_relation(data.X, data.y, aside=data.aside, groups=data.groups, **options)


def in_python(table, **options):
    return find_relation(table.drop(columns="label"), table["label"], **options)


def same_groups(found, expected):
    return np.array_equal(pd.factorize(found)[0], pd.factorize(np.asarray(expected))[0])


@pytest.mark.parametrize(
    "name", ["patient_id", "PatientID", "Patient No.", "patientid", "subject", "id", "device-uuid"]
)
def test_the_rows_of_an_id_stay_together_and_it_is_no_attribute(name):
    for ids in (ROWS // 8 + 10**17, [f"P{row % 100}" for row in ROWS]):
        table = TABLE.assign(**{name: ids})
        assert same_groups(relation(table).groups, ids) and repr(name) in relation(table).note
        assert same_groups(in_python(table.set_index(name)).groups, ids)
        assert name not in read_table(file(table), "label").X
    assert relation(table, split="random") == Relation()
    assert relation(table, kinds={name: "category"}) == Relation()
    assert same_groups(relation(table, kinds={name: "ignore"}).groups, ids)


def test_spellings_of_an_id_are_one_and_rows_without_an_id_are_alone():
    ids = [("p{} ", "P{}", "?")[row % 3].format(row // 6) for row in ROWS]
    expected = np.where(ROWS % 3 == 2, -ROWS, ROWS // 6)
    assert same_groups(relation(TABLE.assign(user=ids)).groups, expected)


def test_an_ordinary_table_is_split_at_random_and_keeps_its_columns():
    born = np.random.default_rng(0).permutation(DAYS.strftime("%d/%m/%Y"))
    codes = {"store_id": ROWS % 12, "category_id": ROWS % 40, "visit_id": ROWS % 8}
    table = TABLE.assign(**codes, patient_id=ROWS, born=born, time=ROWS / 7)
    assert relation(table) == in_python(table) == Relation()
    X = read_table(file(table), "label").X
    assert {*codes, "time"} < set(X) and X["store_id"].dtype == "category"


def test_of_the_bundled_datasets_only_those_with_copies_are_split_otherwise():
    related = set()
    for name in list_datasets():
        if dataset_info(name).origin != "download":
            known = load_dataset(name)
            table = known.X.assign(label=known.y)
            data = read_table(file(table.to_parquet() if len(table) > 2_000 else table))
            check_leaks(data.X, data.y, False)
            found = find_relation(data.X, data.y, aside=data.aside)
            assert found.order is None and data.X.shape[1] >= (known.X.nunique() > 1).sum()
            assert found.note == find_relation(known.X, known.y).note
            if found.note:
                related.add(name)
    assert related == {"wine-quality-red", "wine-quality-white", "segment", "spambase", "yeast"}


def test_nested_ids_need_no_question_and_crossed_ones_get_one():
    nested = TABLE.assign(visit_id=ROWS // 2, patient_id=ROWS // 8, mrn=900 - ROWS // 8)
    assert same_groups(relation(nested).groups, ROWS // 8)
    crossed = TABLE.assign(patient_id=ROWS // 8, doctor_id=ROWS % 25)
    with pytest.raises(NeedsAnswer, match="'patient_id', 'doctor_id'") as stop:
        relation(crossed)
    patients, doctors, neither = (relation(crossed, **way) for way in stop.value.answers.values())
    assert same_groups(patients.groups, ROWS // 8) and same_groups(doctors.groups, ROWS % 25)
    assert neither == Relation()


@pytest.mark.parametrize(
    "form",
    [
        lambda X: X.assign(row_id=range(len(X))),
        lambda X: X.to_numpy(),
        lambda X: X.to_numpy().tolist(),
        lambda X: sparse.csr_matrix(X.iloc[:, :3].to_numpy(float)),
        lambda X: [f"{score} in {city} at {income}" for _, income, score, city in X.to_numpy()],
    ],
    ids=["frame", "array", "list", "sparse", "texts"],
)
def test_copies_stay_together_in_any_form(form):
    X, y = TABLE.iloc[:, :-1], TABLE["label"]
    assert find_relation(form(X), y) == Relation()
    thrice = np.tile(ROWS, 3)
    assert same_groups(find_relation(form(X.iloc[thrice]), y.iloc[thrice]).groups, thrice)
    if not isinstance(form(X), pd.DataFrame):
        shared = shared_rows(form(X[:200]), y[:200], form(X[190:]), y[190:])
        assert shared.tolist() == [True] * 10 + [False] * 40


def test_rows_that_agree_by_chance_are_no_copies():
    for columns in (["city"], ["city", "age"]):
        X, y = TABLE[columns], TABLE["label"]
        assert find_relation(X, y) == Relation()
        assert not shared_rows(X[:200], y[:200], X[200:], y[200:]).any()


def test_copies_in_a_test_file_are_found_however_it_was_saved():
    first = read_table(file(TABLE[:80]))
    X, y = TABLE.iloc[:80, :-1], TABLE["label"][:80]
    assert shared_rows(X, y, X.assign(unused=1), y).all()
    test = read_like(file(TABLE[70:100].iloc[:, ::-1].to_parquet(index=False)), first)
    assert shared_rows(first.X, first.y, test.X, test.y).tolist() == [True] * 10 + [False] * 20


def test_a_patient_who_was_entered_twice_stays_with_the_copy():
    table = pd.concat([TABLE, TABLE[:16]]).assign(patient=np.arange(N + 16) // 8)
    assert same_groups(relation(table).groups, np.r_[ROWS, :16] // 8)


@pytest.mark.parametrize(
    "dates",
    [
        *map(DAYS.strftime, ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%y %H:%M", "%Y%m%d"]),
        *map(DAYS.strftime, ["%d %b %Y", "%B %d, %Y", "%a, %d-%b-%y", "%Y-%m-%dT%H:%M:%SZ"]),
        *map(DAYS.strftime, ["%d%m%y", "%m%d%y", "%y%m%d", "%Y%m%dT1200", "%Y%m%d_1200"]),
        *map(DAYS.strftime, ["%d%m%Y", "%m%d%Y", "%Y_%m_%d", "%Y年%m月%d日", "%d/%b/%Y:%H:%M:%S"]),
        DAYS.as_unit("s").astype("int64"),
    ],
    ids=lambda dates: str(dates[0]),
)
@pytest.mark.parametrize("step", [1, -1])
def test_a_table_sorted_by_a_date_keeps_its_time(dates, step):
    table = TABLE.assign(date=dates)[::step]
    for found in (relation(table), in_python(table)):
        assert np.array_equal(found.order, ROWS[::step] // 2) and found.groups is None
    assert "date" not in read_table(file(table), "label").X


@pytest.mark.parametrize("layout", ["%Y-%m", "%b-%y", "%B %Y", "%YM%m", "%G-W%V", "%m/%Y", "%Y%m"])
def test_months_are_dates(layout):
    months = pd.date_range("2019-06", periods=N // 10, freq="MS").repeat(10)
    assert np.array_equal(relation(TABLE.assign(when=months.strftime(layout))).order, ROWS // 10)


HOURS = pd.date_range("2020-12-30", periods=N // 2, freq="30min").repeat(2)


@pytest.mark.parametrize(
    "columns",
    [
        {"Date": HOURS.strftime("%d/%m/%Y"), "Time": HOURS.strftime("%H:%M")},
        {"day": DAYS.day, "month": DAYS.month, "year": DAYS.year},
        {"Year": DAYS.year, "Month": DAYS.strftime("%B"), "Day": DAYS.day},
        {"ORDERDATE": DAYS.strftime("%Y%m%d").astype(int)},
    ],
    ids=" ".join,
)
def test_a_time_may_be_spread_over_columns_or_named_in_one_word(columns):
    table = TABLE.assign(**columns)
    for found in (relation(table), in_python(table)):
        assert np.array_equal(found.order, ROWS // 2)
    assert relation(table.sample(frac=1, random_state=0)) == Relation()


def test_dates_that_cannot_be_read_get_a_question():
    table = TABLE.assign(date=DAYS.strftime("le %d du mois %m"))
    with pytest.raises(NeedsAnswer, match="'date' holds 'le 20 du mois 12'") as stop:
        relation(table)
    later, anyhow = (relation(table, **way) for way in stop.value.answers.values())
    assert np.array_equal(later.order, ROWS) and anyhow == Relation()
    seldom = DAYS.strftime("%Y-%m-%d").where(ROWS % 4 == 0)
    for dates in (seldom, seldom.fillna("never")):
        assert relation(TABLE.assign(refund_date=dates)) == Relation()


@pytest.mark.parametrize("name", ["income_per_year", "sales_to_date", "balance_at_close"])
def test_a_table_that_is_sorted_by_an_amount_keeps_it_and_is_in_no_order_of_time(name):
    table = TABLE.assign(**{name: 2000 + 37 * ROWS})
    assert relation(table) == in_python(table) == Relation()
    assert name in read_table(file(table), "label").X


@pytest.mark.parametrize("dates", [DAYS, DAYS.date, DAYS.to_period("D")])
def test_a_frames_own_dates_order_the_rows_and_teach_no_member(dates):
    X = TABLE.drop(columns="label").assign(date=dates)
    run = prune((X, TABLE["label"]), pool_size=3, method="bagging")
    assert run.report.to_dict()["split"] == "time"
    assert (run.model.predict(X) == run.model.predict(X.assign(date=dates[::-1]))).all()


def test_dates_may_be_an_index_have_gaps_or_start_again_for_each_shop():
    assert np.array_equal(in_python(TABLE.set_index(DAYS)).order, ROWS // 2)
    assert np.array_equal(relation(TABLE.set_index(DAYS).to_csv()).order, ROWS // 2)
    assert np.array_equal(relation(TABLE.assign(day=DAYS.where(ROWS % 10 < 9))).order, ROWS // 2)
    assert np.array_equal(relation(TABLE.assign(day=DAYS[ROWS % 80])).order, ROWS % 80 // 2)


def test_ids_and_copies_that_each_lie_in_a_short_time_keep_both_rules():
    found = relation(TABLE.assign(date=DAYS, patient=ROWS // 8))
    assert np.array_equal(found.order, ROWS // 8) and same_groups(found.groups, ROWS // 8)
    found = relation(pd.concat([TABLE.assign(date=DAYS)] * 2))
    assert same_groups(found.groups, np.tile(ROWS, 2)) and found.order.max() == N // 2 - 1


def test_ids_that_overlap_in_time_get_a_question():
    table = TABLE.assign(date=DAYS, customer_id=ROWS % 30)
    with pytest.raises(NeedsAnswer, match="'customer_id' overlap in time") as stop:
        relation(table)
    new, later = (relation(table, **way) for way in stop.value.answers.values())
    assert same_groups(new.groups, ROWS % 30) and new.order is None
    assert np.array_equal(later.order, ROWS // 2) and later.groups is None
    assert relation(table, groups="customer_id").order is None
    assert relation(table.sort_values(["customer_id", "date"])).order is None


def test_a_split_that_is_asked_for_is_given_or_refused():
    assert np.array_equal(relation(TABLE, split="time").order, ROWS)
    mixed = np.random.default_rng(0).permutation(N)
    assert np.array_equal(relation(TABLE.assign(day=DAYS[mixed]), split="time").order, mixed // 2)
    given = find_relation(None, TABLE["label"], groups=ROWS % 3, split="random")
    assert same_groups(given.groups, ROWS % 3)
    with pytest.raises(ValueError, match="nothing to group by"):
        relation(TABLE, split="groups")
