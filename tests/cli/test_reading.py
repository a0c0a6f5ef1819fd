"""The options that correct a reading, and the guard's warnings, through the command."""

import json

import numpy as np
import pytest
from click.testing import CliRunner

from ensprune.cli import main
from tests.datasets.saving import file, people, workbook


@pytest.fixture
def prune(tmp_path):
    def run(content, *flags):
        (tmp_path / "rows").write_bytes(file(content).getvalue())
        quick = ["--pool-size", "3", "--method", "adp", "--json"]
        return CliRunner().invoke(main, ["prune", str(tmp_path / "rows"), *quick, *flags])

    return run


def found(ran):
    assert ran.exit_code == 0, ran.output
    return json.loads(ran.stdout)


def scores(ran):
    return {key: found(ran)[key] for key in ("members", "selection_accuracy", "test_accuracy")}


def test_each_option_mends_the_file_that_needs_it(prune):
    table = people(100).assign(income=np.arange(100) ** 2 + 1_000, city=["東京", "大阪"] * 50)
    clean = scores(prune(table))
    grouped = table.assign(income=table["income"].map("{:,}".format).str.replace(",", "."))
    for content, flags in [
        (workbook(other=people(100), mine=table), "--sheet mine"),
        ("1,2,3,a,b\n" * 50 + table.to_csv(index=False), "--header-row 51"),
        (table.to_csv(index=False, header=False), "--no-header"),
        (table.to_csv(index=False).encode("utf-16-be"), "--encoding utf-16-be --header"),
        (grouped, "--decimal ,"),
        (table.assign(**{"a=b": table["label"]}), "--kind a=b=Ignore"),
        (table.replace({"no": "A", "yes": "a"}), "--keep-case"),
    ]:
        assert scores(prune(content, *flags.split())) == clean, flags
    assert "give COL=KIND" in prune(table, "--kind", "age").output


def test_a_leak_stops_the_run_and_its_flags_lead_on(prune):
    table = people(200).assign(patient_id=np.arange(200) // 4)
    file = table.assign(paid=table["label"]).to_parquet()
    stopped = prune(file)
    assert (stopped.exit_code, stopped.stdout) == (2, "")
    assert "--kind paid=ignore" in stopped.stderr
    ignored, clean = found(prune(file, "--kind", "paid=ignore")), found(prune(table.to_parquet()))
    assert (ignored["split"], ignored["test_score"]) == ("groups", clean["test_score"])
