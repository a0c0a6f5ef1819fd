import numpy as np
import pytest

from ensprune.datasets import load_dataset
from ensprune.figures.theme import starred
from ensprune.optimizers import OPTIMIZERS
from ensprune.pruners.exact import Exact
from ensprune.pruners.sbafdep import SBAFDEP
from ensprune.runs.trial import make_trial
from tests.dashboard.driving import open_page, page_text, plotted

POOL = {"dataset": "german", "pool": "elm", "pool_size": 30, "seed": 2}
SEARCH = {"keep": 16, "population": 4, "iterations": 5}


@pytest.fixture(scope="module")
def trial():
    return make_trial(load_dataset("german"), "elm", 30, 2)


def steps_by_seed(trial, **changes):
    pruners = [SBAFDEP(**SEARCH | changes, random_state=seed) for seed in (2, 3)]
    return [list(pruner.steps(trial.selection)) for pruner in pruners]


def accuracies(votes, runs):
    return np.array([[votes.accuracy(step.best.members) for step in steps] for steps in runs])


def test_the_race_by_iteration_plots_the_packages_numbers(trial):
    app = open_page("swarm", view="race", race_seeds=2, **POOL, **SEARCH)
    traces, tested = plotted(app, "race_selection"), plotted(app, "race_test")
    table = app.table[0].value
    for row, (name, optimizer) in enumerate(OPTIMIZERS.items()):
        runs, label = steps_by_seed(trial, optimizer=name), starred(optimizer.label)
        selection, test = accuracies(trial.selection, runs), accuracies(trial.test, runs)
        assert traces[label]["y"] == pytest.approx(selection.mean(axis=0))
        assert tested[label]["y"] == pytest.approx(test.mean(axis=0))
        # With two seeds, one standard error either side reaches exactly the two runs.
        outline = [*selection.max(axis=0), *selection.min(axis=0)[::-1]]
        assert traces[f"{label} ± standard error"]["y"] == pytest.approx(outline)
        assert table["Test"].iloc[row].startswith(f"{test[:, -1].mean():.2%}")
    optimum = Exact(keep=16).prune(trial.selection).selection_accuracy
    assert list(traces["Exact optimum"]["y"]) == [optimum] * 2
    assert list(tested["Whole pool"]["y"]) == [trial.test.accuracy()] * 2
    assert "After the same 24 evaluations" in page_text(app)


def test_the_race_by_evaluation_plots_the_packages_numbers(trial):
    app = open_page("swarm", view="race", race_axis="evaluation", race_seeds=2, **POOL, **SEARCH)
    line, runs = plotted(app, "race_selection")["SBAFSA"], steps_by_seed(trial)
    assert line["x"][-1] == min(steps[-1].n_evaluations for steps in runs)
    for budget, mean in zip(line["x"], line["y"], strict=True):
        paid = [[s for s in steps if s.n_evaluations <= budget][-1:] for steps in runs]
        assert mean == pytest.approx(accuracies(trial.selection, paid).mean())


@pytest.mark.parametrize("parameter", ["visual", "population"])
def test_a_sweep_plots_the_packages_numbers(trial, parameter):
    app = open_page(
        "swarm", view="sweeps", sweep_parameter=parameter, race_seeds=2, **POOL, **SEARCH
    )
    lines = {rows: plotted(app, f"sweep_{rows}")["Mean"] for rows in ("selection", "test")}
    values = lines["selection"]["x"].tolist()
    assert len(values) >= 8
    finals = [[s[-1] for s in steps_by_seed(trial, **{parameter: value})] for value in values]
    for rows, line in lines.items():
        assert line["y"] == pytest.approx(accuracies(getattr(trial, rows), finals).mean(axis=1))


@pytest.mark.parametrize("view", ["race", "sweeps"])
def test_the_smallest_pool_is_a_tie(view):
    app = open_page(
        "swarm", view=view, dataset="iris", pool_size=3, seed=0, iterations=3, race_seeds=2
    )
    assert ("both score" if view == "race" else "every value scores") in page_text(app)


def test_too_many_survivors_leave_the_optimum_out():
    app = open_page("swarm", view="race", race_seeds=2, **POOL, **SEARCH | {"keep": 30})
    assert "Exact optimum" not in plotted(app, "race_selection")
    assert "Optimum found" not in app.table[0].value
