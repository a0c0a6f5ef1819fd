import numpy as np
import pytest

from ensprune.datasets.splits import split_fold, split_rows

pytestmark = pytest.mark.filterwarnings("error")

ECOLI = np.repeat(list("abcdefgh"), [143, 77, 52, 35, 20, 5, 2, 2])


@pytest.mark.parametrize(
    ("selection", "test"), [(0.2, 0.2), (0.25, 0), (0, 0.3), (0, 0), (0.5, 0.5), (1, 0), (0.7, 0.3)]
)
def test_parts_cover_every_row_once_in_the_shares_asked(selection, test):
    split = split_rows(ECOLI, selection=selection, test=test, random_state=0)
    assert sorted(np.concatenate(split)) == list(range(len(ECOLI)))
    for part, share in zip(split, (1 - selection - test, selection, test), strict=True):
        assert abs(len(part) - share * len(ECOLI)) <= 1
        assert (len(part) == 0) == (abs(share) < 1e-9)
        for label in "abcde":
            assert abs((ECOLI[part] == label).sum() - share * (label == ECOLI).sum()) < 2


def test_every_class_keeps_a_training_row_however_small():
    rng = np.random.default_rng(0)
    for seed in range(200):
        y = np.repeat(np.arange(6), [4, *rng.integers(1, 5, 5)])
        selection, test = rng.uniform(0.01, 0.49, 2)
        split = split_rows(y, selection=selection, test=test, random_state=seed)
        assert set(y[split.train]) == set(y)
        assert min(map(len, split)) > 0
        assert sorted(np.concatenate(split)) == list(range(len(y)))


def test_the_seed_decides_the_split_and_the_spelling_of_labels_does_not():
    first = split_rows(ECOLI, random_state=1)
    respelled = split_rows([-ord(label) for label in ECOLI], random_state=1)
    assert all(map(np.array_equal, first, respelled))
    assert set(first.test) != set(split_rows(ECOLI, random_state=2).test)
    assert list(ECOLI[first.train]) != sorted(ECOLI[first.train])


def test_a_legacy_random_state_is_accepted():
    splits = [split_fold(ECOLI, 1, random_state=np.random.RandomState(3)) for _ in range(2)]
    assert all(map(np.array_equal, *splits))


def test_folds_test_each_row_once():
    splits = [split_fold(ECOLI, fold, 5, selection=0.25, random_state=4) for fold in range(5)]
    assert sorted(np.concatenate([split.test for split in splits])) == list(range(len(ECOLI)))
    for split in splits:
        assert sorted(np.concatenate(split)) == list(range(len(ECOLI)))
        assert set(ECOLI[split.train]) == set(ECOLI)
        assert len(split.test) in (67, 68)
        assert len(split.selection) == 67
        assert (ECOLI[split.test] == "e").sum() == 4


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: split_rows(ECOLI, selection=0.8, test=0.3), "add up to at most 1"),
        (lambda: split_rows(ECOLI, selection=-0.1), "0 or more"),
        (lambda: split_rows(["a", "b", "a"]), "3 rows are too few"),
        (lambda: split_rows(np.zeros((9, 2))), "one label per row"),
        (lambda: split_fold(ECOLI, 5, 5, random_state=0), "from 0 to 4"),
        (lambda: split_fold(ECOLI, 0, 1, random_state=0), "2 to"),
    ],
)
def test_impossible_splits_are_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize("shares", [(0.2, 0.2), (0.5, 0.5), (0.25, 0)])
@pytest.mark.parametrize("shuffle", [True, False])
def test_no_group_lies_on_two_sides(shares, shuffle):
    rng = np.random.default_rng(0)
    for n_groups in (3, 4, 7, 200):
        groups = np.repeat(rng.permutation(n_groups), rng.integers(1, 30, n_groups)).astype(str)
        y = rng.integers(3, size=len(groups))
        options = {"selection": shares[0], "test": shares[1], "shuffle": shuffle}
        split = split_rows(y, groups=groups, random_state=0, **options)
        wanted = np.array([1 - sum(shares), *shares])
        assert sorted(np.concatenate(split)) == list(range(len(y)))
        assert sum(len(set(groups[part])) for part in split) == n_groups
        assert [len(part) > 0 for part in split] == (wanted > 0).tolist()
    assert [len(part) / len(y) for part in split] == pytest.approx(wanted, abs=0.02)


def test_groups_of_a_rare_class_reach_every_part():
    groups = np.arange(500) // 5
    for seed in range(5):
        split = split_rows(groups < 5, groups=groups, random_state=seed)
        assert [(groups[part] < 5).sum() for part in split] == [15, 5, 5]


def test_without_shuffling_the_earliest_rows_train_and_the_latest_test():
    split = split_rows(np.arange(10) % 2, shuffle=False)
    assert [part.tolist() for part in split] == [[0, 1, 2, 3, 4, 5], [6, 7], [8, 9]]


def test_numbers_are_split_without_classes():
    whole = np.arange(100)
    for split in (split_rows(whole + 0.5), split_rows(whole, regression=True)):
        assert [len(part) for part in split] == [60, 20, 20]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"groups": [1, 2, 3]}, "one group for each of the 12 rows"),
        ({"groups": [1, 2] * 6}, "at least 3 groups"),
        ({"groups": [1, 2, 3, None] * 3}, "3 rows have no group"),
        ({"groups": [1, 2, 3, 4] * 3, "shuffle": False}, "overlap in time"),
    ],
)
def test_groups_that_cannot_be_kept_whole_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        split_rows([0, 1] * 6, **options)
