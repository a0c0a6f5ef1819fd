import numpy as np
import pandas as pd
import pytest

from ensprune import Pruner, Votes, get_pruner, prune
from ensprune.dashboard.runtime.work import shared_trial
from ensprune.dashboard.sidebar import Upload
from ensprune.dashboard.widgets.remarks import why_nothing_to_find
from ensprune.dashboard.widgets.text import escape
from ensprune.datasets import Dataset
from ensprune.pruners import registry
from ensprune.runs.comparison import compare_to_baselines
from tests.dashboard.driving import healthy, open_page, page_text, plotted

LINK = {"dataset": "vehicle", "pool_size": 30, "seed": 2}


@pytest.fixture(scope="module")
def trial():
    return shared_trial("vehicle", "elm", 30, 2)


def upload(names=("x", "y", "z"), wrong=0.3, name="mine.csv"):
    rng, truth = np.random.default_rng(0), np.arange(60) % 2
    votes = pd.DataFrame(truth[:, None] ^ (rng.random((60, len(names))) < wrong), columns=names)
    return {"_upload": Upload(name, Dataset(votes, pd.Series(truth), name, holds="labels"))}


def test_the_chart_and_the_table_hold_the_packages_numbers(trial):
    app = open_page("overview", **LINK, method="most_accurate", size=5)
    members = get_pruner("most_accurate", size=5).prune(trial.selection).members
    comparison = compare_to_baselines(trial, members, None, 2)
    points = {name: (list(t["x"]), list(t["y"])) for name, t in plotted(app, "accuracies").items()}

    def alone(some):
        return tuple([votes.accuracy([i]) for i in some] for votes in (trial.selection, trial.test))

    assert points == {
        "Kept": alone(members),
        "Dropped": alone(sorted(set(range(30)) - set(members))),
        "Pruned": ([trial.selection.accuracy(members)], [trial.test.accuracy(members)]),
        "Whole pool": ([trial.selection.accuracy()], [trial.test.accuracy()]),
        "Random": ([comparison.random_selection.mean], [comparison.random_test.mean]),
    }
    text = page_text(app).replace("\\", "")
    assert (
        f"5 of 30** | **{points['Pruned'][0][0]:.1%}** | **{points['Pruned'][1][0]:.1%}**" in text
    )
    assert f"of 30 | {trial.selection.accuracy():.1%} | {trial.test.accuracy():.1%}" in text
    assert comparison.verdict in text
    assert "chosen example" not in text

    for name, rows in (("Training", trial.split.train), ("Test", trial.split.test)):
        bars = plotted(app, "split")[name]
        expected = trial.dataset.y.iloc[rows].astype(str).value_counts().to_dict()
        assert dict(zip(bars["y"], bars["x"], strict=True)) == expected


def test_the_default_needs_no_click_and_says_that_it_was_chosen():
    app = open_page("overview")
    assert "chosen example" in page_text(app)
    assert "SBAFDEP chose" in page_text(app)


def test_the_exact_search_names_the_members_it_chose_from():
    app = open_page("overview", dataset="iris", pool_size=40, method="exact")
    assert "from the 25 of least double fault" in page_text(app)


def test_a_users_own_pruner_is_offered_and_run(monkeypatch, trial):
    class LastTwo(Pruner):
        title = "The *last* two"

        def select(self, votes, rng):
            return [votes.n_members - 2, votes.n_members - 1]

    monkeypatch.setattr(registry, "_registered", {"last_two": LastTwo})
    app = open_page("overview", **LINK, method="bagging")
    healthy(app.selectbox("method_picker").select("last_two").run())
    assert plotted(app, "accuracies")["Kept"]["text"] == trial.selection.member_names[-2:]
    assert r"The \*last\* two chose 2" in page_text(app)


def test_a_visitors_text_stays_text():
    state = upload(["![](m)", "<b>y</b>", "z"], name="![](x).csv")
    app = open_page("overview", state=state, method="bagging")
    text = page_text(app) + "".join(header.value for header in app.header)
    assert escape("![](m)") in text
    assert not any(markup in text for markup in ("![](m)", "<b>y", "![](x)"))


def test_each_visitors_predictions_are_judged_by_folds_as_in_the_command():
    for state in (upload(wrong=0.4), upload(wrong=0.1)):  # two files of one name
        app = open_page("overview", state=state, seed=4)
        report = prune(state["_upload"].dataset, random_state=4).report
        assert escape(report.verdict) in page_text(app)
        drawn = plotted(app, "landscape")["Held-out folds, which judge"]["x"]
        assert list(drawn) == [test for _, test in report.comparison.scores.values()]


@pytest.mark.parametrize(
    ("predictions", "reason"),
    [
        ([[0, 0], [0, 0], [1, 1]], "vote alike"),
        ([[0, 1], [1, 1], [1, 1]], "1 of the 2 members is already right on all 3"),
        ([[0, 1], [0, 0], [1, 1]], "so are all the others"),
        ([[0, 1], [0, 1], [1, 1]], None),
    ],
)
def test_why_a_pool_leaves_nothing_to_find(predictions, reason):
    found = why_nothing_to_find(Votes(predictions, [0, 1, 1]))
    assert found is None if reason is None else reason in found
