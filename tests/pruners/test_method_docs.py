"""The manual has every method, and the pruner of docs/own-pruner.md works as it says."""

import re
import shlex
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from docs.tools import method_pages
from ensprune import PrunedEnsembleClassifier, get_pruner
from ensprune.cli.app import command as app_command
from ensprune.datasets import load_dataset
from ensprune.pools import make_pool
from ensprune.pruners import check_pruner, registry
from ensprune.pruners.contract import CHECKS
from ensprune.runs.trial import make_trial
from tests.dashboard.driving import open_page, page_text

DOCS = Path(__file__).parents[2] / "docs"
GUIDE = (DOCS / "own-pruner.md").read_text(encoding="utf-8")


def test_the_methods_page_has_each_source_parameter_and_departure():
    sections = dict(part.split("\n", 1) for part in method_pages.entries().split("\n### ")[1:])
    assert list(sections) == list(registry.BUILT_IN)
    for name, section in sections.items():
        pruner = get_pruner(name)
        parameters = [f"| `{key}` |" for key in pruner.get_params() if key != "random_state"]
        facts = (pruner.label, pruner.citation, pruner.fidelity, *pruner.departures, *parameters)
        assert [fact for fact in facts if fact not in section] == []


def test_the_guide_lists_every_check():
    assert [name for name in CHECKS if f"\n| {name} |" not in GUIDE] == []


@pytest.fixture
def saved(tmp_path, monkeypatch):
    """The guide's first block, saved in the current folder as it says."""
    source = re.search(r"```python\n(.*?)```", GUIDE, flags=re.DOTALL)[1]
    (tmp_path / "my_pruners.py").write_text(source)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(registry, "_registered", {})
    monkeypatch.delitem(sys.modules, "my_pruners", raising=False)
    yield
    sys.modules.pop("my_pruners", None)


def test_the_guides_pruner_keeps_the_contract_and_works_in_the_estimator(saved):
    hard_rows = registry.load_pruner_class("my_pruners:HardRows")
    check_pruner(hard_rows)
    data = load_dataset("iris")
    model = PrunedEnsembleClassifier(make_pool("elm", 20), pruner=hard_rows(), random_state=0)
    model.set_params(pruner__size=5).fit(data.X, data.y)
    assert len(model.members_) == 5
    assert model.score(data.X, data.y) > 0.8


def test_the_guides_command_puts_the_pruner_in_the_dashboard(saved, monkeypatch):
    pages = []

    def serve(arguments, prog_name):
        pages.append(
            open_page("overview", method="hard_rows", dataset="heart", pool_size=20, seed=0)
        )

    monkeypatch.setattr("streamlit.web.cli.main", serve)
    options = shlex.split(re.search(r"^ensprune app (.*)", GUIDE, flags=re.MULTILINE)[1])
    assert CliRunner().invoke(app_command, options, catch_exceptions=False).exit_code == 0

    trial = make_trial(load_dataset("heart"), "elm", 20, 0)
    expected = get_pruner("hard_rows").prune(trial.selection)
    assert "HardRows chose 7 from all 20" in page_text(pages[0])
    assert f"{expected.selection_accuracy:.1%}" in page_text(pages[0])
