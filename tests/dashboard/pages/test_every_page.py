"""Every page that follows the sidebar shows the numbers of the pool that the sidebar names."""

import re
from itertools import cycle

import pytest

from ensprune._paths import ROOT
from ensprune.dashboard.runtime.work import shared_trial
from ensprune.dashboard.shell import PAGES
from ensprune.dashboard.sidebar import MAX_POOL_SIZE, MIN_POOL_SIZE
from ensprune.datasets import dataset_info, list_datasets
from ensprune.diversity.voices import effective_votes
from tests.dashboard.driving import FOLLOWERS, charts, open_page, plain_text

BUNDLED = [name for name in list_datasets() if dataset_info(name).origin != "download"]
# Each dataset meets one page. The one with classes of two rows meets them all.
MEETINGS = sorted({*zip(BUNDLED, cycle(FOLLOWERS)), *(("ecoli", stem) for stem in FOLLOWERS)})
N_IN_THE_LATTICE = 11
SHORTCUTS = {"iterations": 5, "methods": ["most_accurate"]}


def check(stem, dataset, size):
    app = open_page(stem, dataset=dataset, pool_size=size, seed=3, **SHORTCUTS)
    text, trial = plain_text(app), shared_trial(dataset, "elm", size, 3)
    assert app.title[0].value == PAGES[stem].title
    assert not re.search(r"\b(nan|inf)\b", text)
    assert all(chart["data"] for chart in charts(app).values())
    assert trial.rows.note in text
    if stem == "diversity":
        assert f"amount to {effective_votes(trial.selection):.1f} independent voices" in text
        return
    size = min(size, N_IN_THE_LATTICE) if stem in ("lattice", "good_bad") else size
    is_right = trial.pool.first(size).predict(trial.dataset.X) == trial.dataset.y.to_numpy()
    selection, test = (is_right[rows].mean() for rows in trial.split[1:])
    shown = re.search(rf"\| Whole pool of {size} \| (\S+) \| (\S+) \|", text)
    assert shown[2] == f"{test:.1%}"
    assert shown[1] == f"{selection:.1%}" or stem == "overfitting"  # it selects on fewer rows


def test_every_page_file_is_in_the_navigation():
    assert {file.stem for file in (ROOT / "pages").glob("*.py")} == set(PAGES)


@pytest.mark.parametrize(("dataset", "stem"), MEETINGS)
def test_a_page_shows_the_pool_of_a_bundled_dataset(dataset, stem):
    check(stem, dataset, 7)


@pytest.mark.parametrize("stem", FOLLOWERS)
@pytest.mark.parametrize("size", [MIN_POOL_SIZE, MAX_POOL_SIZE])
def test_a_page_shows_the_pool_at_the_ends_of_its_size(size, stem):
    check(stem, "heart", size)
