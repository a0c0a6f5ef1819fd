from dataclasses import replace
from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest

from ensprune import prune
from ensprune.datasets import Dataset
from ensprune.runs.rows import Rows
from ensprune.runs.task import PruningTask

RNG = np.random.default_rng(0)
PATIENTS = pd.Series(np.sort(RNG.integers(0, 40, 300)), name="patient")
DATA = Dataset(pd.DataFrame({"a": RNG.normal(size=300)}), pd.Series(RNG.integers(0, 2, 300)), "old")
WAYS = pytest.mark.parametrize(("trains", "sizes", "tests"), list(product([False, True], repeat=3)))
QUICK = {"pool": "elm", "pool_size": 5, "method": "forward"}


def parts(rows, trains, sizes, tests):
    limits, test = {"max_loss": 1} if sizes else {}, None if tests else rows
    task = PruningTask(rows, "elm" if trains else None, None, None, 0, limits, test=test)
    split, sizing = task._divide()
    found = [split.train, split.selection, sizing, split.test]
    assert [len(part) > 0 for part in found] == [trains, True, sizes, tests]
    assert sorted(np.concatenate(found)) == list(range(300))
    return found


@WAYS
@pytest.mark.parametrize("shuffle", [True, False])
def test_no_group_lies_in_two_parts(trains, sizes, tests, shuffle):
    rows = Rows.of(DATA, groups=PATIENTS, shuffle=shuffle)
    for one, other in combinations(parts(rows, trains, sizes, tests), 2):
        assert set(PATIENTS[one]).isdisjoint(PATIENTS[other])


@WAYS
def test_in_time_the_parts_follow_one_another_whichever_way_the_file_runs(trains, sizes, tests):
    days = pd.Timestamp("2020-01-01") + pd.to_timedelta(np.arange(300)[::-1] // 3, "D")
    found = parts(Rows.of((DATA.X.assign(date=days), DATA.y)), trains, sizes, tests)
    for earlier, later in combinations(filter(len, found), 2):
        assert days[earlier].max() < days[later].min()


@pytest.mark.parametrize("groups", [None, PATIENTS])
def test_folds_test_each_row_once_and_keep_groups_whole(groups):
    folds = [Rows.of(DATA, groups=groups).fold(fold, 5, 0.25, 0) for fold in range(5)]
    assert sorted(np.concatenate([split.test for split in folds])) == list(range(300))
    units = np.arange(300) if groups is None else PATIENTS
    for split in folds:
        assert sorted(np.concatenate(split)) == list(range(300))
        assert all(set(units[a]).isdisjoint(units[b]) for a, b in combinations(split, 2))


def test_folds_in_time_learn_only_from_the_past():
    for fold in range(5):
        split = Rows.of(DATA, shuffle=False).fold(fold, 5, 0.25, 0)
        assert np.concatenate(split).tolist() == list(range(50 * fold + 100))
        assert len(split.test) == 50


def test_too_few_groups_are_counted():
    with pytest.raises(ValueError, match=r"at least 3 groups.* and have 2"):
        prune(DATA, groups=PATIENTS % 2, **QUICK)


def test_the_interval_is_told_which_test_rows_are_related():
    trial = prune(DATA, groups=PATIENTS, **QUICK).report.trial
    assert (
        pd.factorize(trial.blocks)[0].tolist() == PATIENTS[trial.split.test].factorize()[0].tolist()
    )
    stretches = prune(DATA, shuffle=False, **QUICK).report.trial.blocks
    assert (np.diff(stretches) >= 0).all()
    assert len(set(stretches)) < len(stretches)


def test_a_file_of_test_rows_may_share_no_group():
    test = replace(DATA, groups=PATIENTS + 39, name="new")
    with pytest.raises(ValueError, match="such as 39, are in both old and new"):
        prune(replace(DATA, groups=PATIENTS), test=test, **QUICK)


def test_copies_of_seen_rows_are_left_out_of_a_test():
    X = np.random.default_rng(1).normal(size=(300, 3))
    seen, test = ((X[rows], DATA.y[rows]) for rows in (slice(200), slice(150, 300)))
    found = prune(seen, test=test, **QUICK).report.to_dict()
    assert found["test_rows"] == 100
    assert found["notes"][0].startswith("50 of the 150 rows")
    with pytest.raises(ValueError, match="Test on other rows"):
        prune(seen, test=seen, **QUICK)


def test_weights_and_groups_may_be_columns_which_then_teach_nothing():
    weights = 1.0 + DATA.y
    rows = Rows.of((DATA.X.assign(w=weights, g=PATIENTS), DATA.y), sample_weight="w", groups="g")
    assert (list(rows.X), rows.kind) == (["a"], "groups")
    assert rows.take(np.array([5, 2])).weights.tolist() == weights[[5, 2]].tolist()
