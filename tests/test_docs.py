"""The manual's examples run. `make docs` checks its links, but not those of the README."""

import re
import sys
from pathlib import Path

import pytest

from ensprune.pruners import recommended_pruner, registry

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text(), flags=re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("page", [*filter(examples, PAGES)], ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(registry, "_registered", {})
    namespace = {"__name__": "__main__"}
    for example in examples(page):
        exec(compile(example, page.name, "exec"), namespace)
    assert len(namespace) > 2


def test_the_readmes_links_find_their_files_and_headings():
    links = re.findall(r"\]\(([^)#]+)#?([^)]*)\)", PAGES[0].read_text())
    assert links
    for path, anchor in links:
        headings = re.findall(r"^#+ (.*)", (ROOT / path).read_text(), flags=re.MULTILINE)
        assert anchor in ["", *(heading.lower().replace(" ", "-") for heading in headings)]


def test_the_table_of_methods_names_the_recommended_ones():
    page, mode = (ROOT / "docs" / "choosing.md").read_text(), None
    rows = re.findall(r"\| (?:`(\w+)` )?\| `(\w+)`[^|]*\| `(\w+)` \| `(\w+)` \|$", page, re.M)
    assert len(rows) == len(registry._RECOMMENDED)
    for named, metric, *methods in rows:
        mode = named or mode
        assert methods == [recommended_pruner(mode, metric=metric, sized=s) for s in (True, False)]
