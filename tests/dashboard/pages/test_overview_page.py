import numpy as np
import pandas as pd
import pytest

from ensprune import Pruner, Votes, get_pruner
from ensprune.dashboard.runtime.work import shared_trial
from ensprune.dashboard.sidebar import Upload
from ensprune.dashboard.widgets.remarks import why_nothing_to_find
from ensprune.datasets import Dataset
from ensprune.pruners import registry
from ensprune.runs.comparison import compare_to_baselines
from tests.dashboard.driving import healthy, open_page, page_text, plotted

LINK = {"dataset": "vehicle", "pool_size": 30, "seed": 2}


@pytest.fixture(scope="module")
def trial():
    return shared_trial("vehicle", "elm", 30, 2)


def upload(labels=("a", "b"), names=("x", "y", "z"), wrong=0.3, name="mine.csv"):
    rng = np.random.default_rng(0)
    truth = np.arange(60) % 2
    votes = truth[:, None] ^ (rng.random((60, len(names))) < wrong)
    labels = np.array(labels)
    table = Dataset(pd.DataFrame(labels[votes], columns=names), pd.Series(labels[truth]), name)
    return {"_upload": Upload(name, table, False)}


def test_the_chart_and_the_table_hold_the_packages_numbers(trial):
    app = open_page("overview", **LINK, method="most_accurate", size=5)
    members = get_pruner("most_accurate", size=5).prune(trial.selection).members
    comparison = compare_to_baselines(members, None, trial.selection, trial.test, 2)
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
    text = page_text(app)
    assert f"5 of 30 | **{points['Pruned'][0][0]:.1%}** | **{points['Pruned'][1][0]:.1%}**" in text
    assert f"of 30 | {trial.selection.accuracy():.1%} | {trial.test.accuracy():.1%}" in text
    assert comparison.sentence in text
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
    state = upload(["<b>a</b>", "%{x}"], ["<a href='x'>m</a>", "y", "z"], name="![](x).csv")
    app = open_page("overview", state=state, method="bagging")
    assert plotted(app, "accuracies")["Kept"]["text"][0] == "&lt;a href='x'&gt;m&lt;/a&gt;"
    assert set(plotted(app, "split")["Test"]["y"]) == {"&lt;b&gt;a&lt;/b&gt;", "%&#123;x}"}
    assert "![](x)" not in page_text(app) + "".join(header.value for header in app.header)


def test_two_visitors_with_files_of_one_name_each_see_their_own():
    noisy = open_page("overview", state=upload(wrong=0.4))
    perfect = open_page("overview", state=upload(wrong=0))
    assert plotted(noisy, "accuracies")["Pruned"]["x"][0] < 1
    assert plotted(perfect, "accuracies")["Pruned"]["x"] == [1]
    assert "vote alike" in perfect.info[0].value
    assert not noisy.info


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
