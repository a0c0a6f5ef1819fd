from dataclasses import replace
from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest

from ensprune import get_pruner
from ensprune.datasets import Dataset
from ensprune.pools import make_pool
from ensprune.runs.pruning import PruningTask
from ensprune.runs.rows import Divider

RNG = np.random.default_rng(0)
PATIENTS = pd.Series(np.sort(RNG.integers(0, 40, 300)), name="patient")
DATA = Dataset(pd.DataFrame({"a": RNG.normal(size=300)}), pd.Series(RNG.integers(0, 2, 300)), "old")
WAYS = pytest.mark.parametrize(("trains", "sizes", "tests"), list(product([False, True], repeat=3)))


def parts(divider, trains, sizes, tests):
    split, sizing = divider.divide(trains=trains, sizes=sizes, tests=tests)
    found = [split.train, split.selection, sizing, split.test]
    assert [len(rows) > 0 for rows in found] == [trains, True, sizes, tests]
    assert sorted(np.concatenate(found)) == list(range(300))
    return found


@WAYS
@pytest.mark.parametrize("shuffle", [True, False])
def test_no_group_lies_in_two_parts(trains, sizes, tests, shuffle):
    divider = Divider(replace(DATA, groups=PATIENTS), 0, shuffle)
    for one, other in combinations(parts(divider, trains, sizes, tests), 2):
        assert set(PATIENTS[one]).isdisjoint(PATIENTS[other])


@WAYS
def test_in_time_order_the_parts_follow_one_another(trains, sizes, tests):
    found = parts(Divider(DATA, 0, shuffle=False), trains, sizes, tests)
    assert np.concatenate(found).tolist() == list(range(300))


def test_too_few_groups_for_the_sizing_rows_are_counted_truly():
    with pytest.raises(ValueError, match="'patient' has 3 groups, too few"):
        Divider(replace(DATA, groups=PATIENTS % 3), 0).divide(trains=True, sizes=True, tests=True)


def task(data, **options):
    return PruningTask(data, make_pool("elm", 5, 0), get_pruner("forward"), **options)


def test_the_interval_is_told_which_test_rows_are_related():
    run = task(replace(DATA, groups=PATIENTS)).run()
    assert run.test_groups.tolist() == PATIENTS[run.trial.split.test].tolist()
    stretches = task(DATA, shuffle=False).run().test_groups
    assert (np.diff(stretches) >= 0).all()
    assert len(set(stretches)) < len(stretches)


def test_a_file_of_test_rows_may_share_no_group():
    test = replace(DATA, groups=PATIENTS + 39, name="new")
    with pytest.raises(ValueError, match="such as 39, are in both old and new"):
        task(replace(DATA, groups=PATIENTS), test=test).run()
