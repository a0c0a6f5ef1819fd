import numpy as np
import pytest
from sklearn.datasets import make_friedman1
from sklearn.ensemble import RandomForestClassifier

from ensprune._generators import completed
from ensprune.datasets import load_dataset
from ensprune.diversity import MEASURES
from ensprune.evaluation import sweep_dial
from ensprune.evaluation.dial_sweep import draw_trial, raw_outputs
from ensprune.evaluation.lab import LabSweep, Setup, lab_split, run_trial
from ensprune.figures import bias_variance_figure, diversity_path_figure, sweep_figure
from ensprune.pools import make_pool
from ensprune.runs.trial import make_trial

DATA = load_dataset("tic-tac-toe")
NOISES = [0.0, 0.1, 0.45]


@pytest.fixture(scope="module")
def sweep():
    pool = make_pool("trees", 15, bootstrap=False)
    return sweep_dial(pool, DATA.X, DATA.y, "label_noise", NOISES, trials=3, random_state=1)


def test_worse_members_make_a_better_vote_and_then_a_worse_one(sweep):
    assert sweep["label_noise"].tolist() == NOISES
    assert sweep["member_loss"].is_monotonic_increasing
    assert sweep["loss"][1] < sweep["loss"][0] < sweep["loss"][2]
    np.testing.assert_allclose(sweep.eval("bias + variance - diversity"), sweep["loss"])
    np.testing.assert_allclose(1 - sweep["accuracy"], sweep["loss"])
    assert set(MEASURES) < set(sweep)


@pytest.mark.parametrize("rows", ["selection", "test"])
def test_the_errors_are_those_of_pools_trained_without_the_scored_rows(rows):
    split, pool = make_trial(DATA, "elm", 1, 4).split, make_pool("elm", 5)
    scored, errors = getattr(split, rows), []
    for number in range(2):
        variant, train = draw_trial(pool, {"hidden_units": 9}, split.train, 4, number)
        assert set(train) < set(split.train) and len(set(train)) == round(0.9 * len(split.train))
        variant.fit(DATA.X.iloc[train], DATA.y.iloc[train])
        errors.append(1 - variant.score(DATA.X.iloc[scored], DATA.y.iloc[scored]))
    (found,) = sweep_dial(pool, DATA.X, DATA.y, "hidden_units", [9], 2, 4, rows=rows).itertuples()
    assert (found.loss, found.loss_sd) == pytest.approx((np.mean(errors), np.std(errors, ddof=1)))
    assert errors[0] != errors[1]


@pytest.mark.parametrize("seed", [np.random.default_rng, np.random.RandomState])
def test_any_kind_of_seed_repeats(seed):
    one, again, other = (
        sweep_dial(make_pool("elm", 2), DATA.X, DATA.y, "size", [2], 1, seed(n)) for n in (0, 0, 1)
    )
    assert one.equals(again) and not one.equals(other)


def test_a_group_is_never_scored_by_members_that_learnt_it():
    rng = np.random.default_rng(0)
    groups = np.arange(300) // 5
    X, y = (
        rng.normal(size=(60, 3))[groups] + rng.normal(0, 0.01, (300, 3)),
        rng.integers(2, size=60)[groups],
    )
    mixed, apart = (
        sweep_dial(make_pool("forest"), X, y, "size", [9], 2, 0, **how)
        for how in ({"split": "random"}, {"groups": groups})
    )
    assert mixed["loss"][0] < 0.1 and apart["loss"][0] > 0.3 and apart.attrs["split"] == "groups"


def test_weights_train_the_members_and_count_in_every_term():
    weights = np.where(DATA.y == DATA.y.iloc[0], 9.0, 1.0)
    pool, split = make_pool("trees", 3, max_depth=2), make_trial(DATA, "elm", 1, 4).split
    variant, train = draw_trial(pool, {}, split.train, 4, 0)
    variant.fit(DATA.X.iloc[train], DATA.y.iloc[train], weights[train])
    rows = split.selection
    accuracy = variant.score(DATA.X.iloc[rows], DATA.y.iloc[rows], weights[rows])
    found = sweep_dial(pool, DATA.X, DATA.y, "size", [3], 1, 4, sample_weight=weights).iloc[0]
    assert (found["accuracy"], 1 - found["loss"]) == pytest.approx((accuracy, accuracy))


def test_more_members_raise_diversity_and_leave_bias_and_variance():
    X, y = make_friedman1(200, random_state=0)
    pool = make_pool("forest", 1, regression=True)
    few, many = sweep_dial(pool, X, y, "size", [2, 30], 8, 0).itertuples()
    assert many.diversity > 1.5 * few.diversity
    assert (many.bias, many.variance) == pytest.approx((few.bias, few.variance), rel=0.2)
    assert many.loss == pytest.approx(many.bias + many.variance - many.diversity)


def test_a_scikit_learn_forest_is_swept_by_any_parameter():
    iris = load_dataset("iris")
    forest = RandomForestClassifier(3)
    table = sweep_dial(forest, iris.X, iris.y, "max_depth", [1, None], 2, 0, loss="cross_entropy")
    assert table["max_depth"].tolist() == [1, None]
    assert table["accuracy"][0] < table["accuracy"][1]
    assert sweep_figure(table).layout.xaxis.ticktext == ("1", "None")
    assert not hasattr(forest, "estimators_")


def test_a_class_that_a_trial_missed_has_no_probability():
    pool = make_pool("trees", 2, 0).fit([[0], [1], [2], [3]] * 3, list("aacc") * 3)
    shares = raw_outputs(pool, [[0], [3]], np.array(list("abc")))
    assert shares[:, 0].tolist() == [[1, 0, 0], [0, 0, 1]]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"dial": "label_nose"}, "Did you mean 'label_noise'"),
        ({"dial": "standardize"}, "Give the values"),
        ({"dial": "max_depth"}, "no dial max_depth"),
        ({"dial": "label_noise", "values": [2]}, "from 0 to 1"),
        ({"dial": "size", "trials": 0}, "trials must be"),
        ({"dial": "size", "rows": "train"}, "Unknown set of rows"),
    ],
)
def test_a_mistake_is_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        sweep_dial(make_pool("elm", 3), DATA.X, DATA.y, **arguments)


def test_the_lab_finds_what_sweep_dial_does():
    trial, setup = make_trial(DATA, "trees", 3, 2), Setup("hidden_units", "elm", 3, False)
    lab = LabSweep.of(trial, setup, [completed(run_trial(trial, (setup, n), 2)) for n in range(2)])
    pool = make_pool("elm", 3, bootstrap=False)
    for table, options in (
        (lab.tables["squared"], {"loss": "squared"}),
        (lab.test, {"rows": "test"}),
    ):
        expected = sweep_dial(pool, DATA.X, DATA.y, "hidden_units", None, 2, 2, **options)
        np.testing.assert_allclose(table, expected[table.columns], atol=1e-6)


def test_the_lab_takes_a_part_of_each_set_of_many_rows():
    trial = make_trial(load_dataset("magic"), "elm", 1, 0)
    rows = lab_split(trial)
    assert [len(set(part)) for part in rows] == [1500, 400, 400]
    assert all(set(part) < set(getattr(trial.split, name)) for name, part in rows._asdict().items())


def test_the_figures_draw_the_sweeps_numbers(sweep):
    def traces(figure):
        return {trace.name: trace for trace in figure.data}

    curves = traces(sweep_figure(sweep))
    assert list(curves["Ensemble"].y) == list(sweep["loss"])
    assert list(curves["Diversity"].y) == [*sweep["loss"], *sweep["member_loss"][::-1]]
    assert list(traces(bias_variance_figure(sweep))["Variance"].y) == list(sweep["variance"])
    path = diversity_path_figure(sweep, "q")
    assert list(path.data[0].x) == list(sweep["q"]) and path.layout.xaxis.autorange == "reversed"
