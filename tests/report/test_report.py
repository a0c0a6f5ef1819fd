import re
from html.parser import HTMLParser
from xml.etree import ElementTree

import pandas as pd
import pytest
from click.testing import CliRunner
from plotly.offline import get_plotlyjs

from ensprune.cli import main
from ensprune.report.chart_data import figure_table
from ensprune.report.exhibits import setting_exhibits
from ensprune.report.paper_exhibits import paper_exhibits
from ensprune.report.write import write_report
from ensprune.studies import run_study, tables
from ensprune.studies.results import open_results, shipped

NAME = "=1+1 </script><img src=x> 50% & $_"
STUDY = f"""
version = 1
title = '{NAME}'
datasets = ["iris", "wine"]
repeats = 2
pools.'../{NAME}' = {{ kind = "elm", size = 7 }}
[methods]
'{NAME}' = {{ pruner = "random", size = 3 }}
bagging = {{}}
"""


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.texts.append(data)


def test_the_report_is_self_contained_and_keeps_a_users_text_as_text(tmp_path):
    (tmp_path / "study.toml").write_text(STUDY)
    table = run_study(tmp_path / "study.toml", out := tmp_path / "out")
    assert CliRunner().invoke(main, ["report", str(out)]).stdout == f"{out / 'report.html'}\n"

    page = Page(out / "report.html")
    links = [a.get("src") or a.get("href") for _, a in page.tags if {"src", "href"} & set(a)]
    assert links == ["data:,", "#part-0"]
    assert NAME in page.texts
    assert sum('"showSendToCloud": false' in text for text in page.texts) == 4
    assert sum("Plotly.newPlot(" in text and len(text) < 100_000 for text in page.texts) == 4

    (summary,) = (out / "tables").glob("*-summary.csv")
    means = pd.read_csv(summary).set_index("Method")["Test %"]
    expected = 100 * table.groupby("method")["test_accuracy"].mean()
    assert means.to_dict() == pytest.approx(
        {f"'{NAME}": expected[NAME], "Whole pool": expected["bagging"]}
    )
    assert set(pd.read_csv(out / "results.csv")["method"]) == {f"'{NAME}", "bagging"}
    assert r"\textgreater{} 50\% \& \$\_ & 3.00 &" in summary.with_suffix(".tex").read_text()
    assert all(re.fullmatch(r"[a-z0-9-]+\.(csv|tex)", f.name) for f in (out / "tables").iterdir())
    figures = sorted((out / "figures").iterdir())
    assert [file.read_bytes()[:5] for file in figures] == [b"%PDF-", b"<?xml"] * 4


@pytest.mark.parametrize(
    ("name", "numbers"),
    [
        ("sbafdep", ["Tables 5 and 6", "Table 7", "Fig. 3"]),
        ("sbafdep-pool-sizes", ["Tables 3 and 4"]),
        ("sbafdep-search", ["Fig. 2", "Fig. 4", "Fig. 5"]),
        ("adp", ["Table 2", "Table 3", "Table 4", "Fig. 3"]),
        ("adp-scaling", ["Fig. 2", "Fig. 4", "Fig. 5", "Fig. 6"]),
    ],
)
def test_every_table_and_figure_of_the_papers_is_made(name, numbers):
    results = shipped(name)
    exhibits = paper_exhibits(results) or list(
        setting_exhibits(results, tables.settings(results)[0]).values()
    )
    for number in numbers:
        made = next(exhibit for exhibit in exhibits if number in exhibit.title).make()
        values = made if isinstance(made, pd.DataFrame) else figure_table(made)
        assert len(values) >= 5 and values.notna().all(axis=None)


def test_an_escape_character_in_a_name_is_shown_as_text(tmp_path):
    (file := tmp_path / "rows.csv").write_text(
        "x,y\n" + "".join(f"{n % 7},{n % 2}\n" for n in range(40))
    )
    study = {
        "title": "t\x1b",
        "datasets": [{"file": file, "target": "y", "name": "d\x1b"}, "iris"],
        "repeats": 1,
        "pools": {"p\x1b": {"kind": "elm", "size": 3}},
        "methods": {"m\x1b[2J": {"pruner": "random", "size": 2}, "bagging": {}},
    }
    run_study(study, out := tmp_path / "out")
    page = write_report(open_results(out), out).read_text(encoding="utf-8")
    assert "m\\x1b[2J" in page and "d\\x1b" in page
    assert page.count("\x1b") == get_plotlyjs().count("\x1b")
    assert [ElementTree.parse(svg) for svg in (out / "figures").glob("*.svg")]
