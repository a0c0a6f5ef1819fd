from pathlib import Path

import pandas as pd
import pytest

from ensprune.studies import load_results, run_study
from ensprune.studies.config import list_studies, load_study
from ensprune.studies.papers.reproduction import CLAIMS
from ensprune.studies.results import FILES, open_results, parse_results

SAMPLE = Path(__file__).with_name("sample_v1")
SAMPLE_2 = SAMPLE.with_name("sample_v2")
SAMPLE_3 = SAMPLE.with_name("sample_v3")
GOOD = 'version = 1\ndatasets = ["iris"]\n[pools]\nelm = { size = 5 }\n[methods]\nrandom = {}\n'


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('["iris"]', '["iris"', r"study.toml: this is not valid TOML.*line 3"),
        ("datasets = ", "datasets =\xa0", r"The line is 'datasets =\\xa0"),
        ("version = 1\n", "", "must be `version = 3`"),
        ("version = 1", "version = 4", "upgrade ensprune"),
        ("datasets", "dataset", "Did you mean 'datasets'"),
        ('["iris"]', "[]", "datasets must list at least one"),
        ('["iris"]', '["iris", "iris"]', "'iris' twice"),
        ('["iris"]', '["irs"]', "Did you mean 'iris'"),
        ('["iris"]', '["mine.csv"]', r'\{ file = "mine.csv" \}'),
        ('["iris"]', "[3]", "a dataset must be a table"),
        ("[pools]", 'depends_on = "lib/*.py"\n[pools]', "depends_on: there is no file"),
        ("[pools]", "repeats = 0\n[pools]", "repeats must be a whole number from 1"),
        ("[pools]", 'modes = ["thawed"]\n[pools]', "Choose from unfitted, frozen"),
        ("[pools]", 'reference = "adp"\n[pools]', "Unknown reference 'adp'"),
        ("[pools]", "[split]\nselection = 25\n[pools]", "selection must be a number from"),
        ("[pools]", "[split]\nfolds = 200\n[pools]", "iris: it has only 150 rows"),
        ("size = 5", "size = 5.5", "pools.elm.size must be a whole number"),
        ("size = 5", 'standardize = "no"', "true or false"),
        ("elm =", "nets =", "Unknown pools.nets.kind"),
        ("random = {}", "", r"\[methods\] needs at least one line"),
        ("random = {}", "random = {}\nrepeats = 3", "go above the first"),
        ("random", "randum", "methods.randum: .*Did you mean 'random'"),
        ("random = {}", "random = { sise = 2 }", "no parameter 'sise'"),
        ("random = {}", 'random = { pools = ["forest"] }', "Unknown methods.random.pools"),
        ("random = {}", 'mine = { pruner = "gone.py:Mine" }', "methods.mine: Cannot import"),
        ("random = {}", "random = {}\n[curves]\nrace = { laps = 2 }", "no setting 'laps'"),
    ],
)
def test_a_mistake_is_named_before_any_work(tmp_path, old, new, message):
    (tmp_path / "study.toml").write_text(GOOD.replace(old, new), encoding="utf-8")
    with pytest.raises(ValueError, match=message):
        run_study(tmp_path / "study.toml", tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_file_from_notepad_reads_the_same_or_says_why_not(tmp_path):
    path = tmp_path / "study.toml"
    path.write_text(GOOD)
    clean = load_study(path)
    path.write_text(GOOD, encoding="utf-8-sig", newline="\r\n")
    assert load_study(path) == clean
    path.write_text(GOOD, encoding="utf-16")
    with pytest.raises(ValueError, match="Save it as UTF-8"):
        load_study(path)


def test_the_shipped_studies_have_the_papers_protocols():
    studies = {name: load_study(name)[0] for name in list_studies()}
    first, second = studies["sbafdep"], studies["adp"]
    assert (len(first.datasets), first.repeats, len(first.methods), first.split.folds) == (
        25,
        30,
        15,
        5,
    )
    assert len(second.datasets) * second.repeats * len(second.pools["trees"].sizes) == 1440
    assert all(studies[name].repeats >= 10 for name in CLAIMS)
    with pytest.raises(ValueError, match=r"neither a file nor one of the studies .*quick"):
        load_study("quik")


def test_version_1_still_runs_and_its_results_still_open(tmp_path):
    kept, again = load_results(SAMPLE), run_study(SAMPLE / "study.toml", tmp_path)
    labels = ["dataset", "pool", "pool_size", "mode", "repeat", "method", "test_rows"]
    pd.testing.assert_frame_equal(kept[labels], again[labels])
    assert len(kept) == 2 * ((2 * 2 + 1) * 2 * 3 + 1)
    assert open_results(SAMPLE).labels == {
        "bagging": "Whole pool",
        "top three": "top three",
        "adp": "ADP",
    }
    assert len(open_results(SAMPLE).curves["pair_shares"]) == 2 * 3


def test_version_2_still_runs_and_its_results_still_open():
    kept, again = load_results(SAMPLE_2), run_study(SAMPLE_2 / "study.toml")
    labels = ["dataset", "pool", "pool_size", "mode", "repeat", "method", "series", "parameters"]
    pd.testing.assert_frame_equal(kept[labels], again[labels])
    assert list(kept) == list(again) and len(kept) == 4 * 4 * 2
    assert kept["members"].map(len).tolist() == kept["size"].tolist()
    names = [metric.name for metric in open_results(SAMPLE_2).metrics]
    assert names == ["log_loss", "accuracy", "misses", "brier"]


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_version_3_still_runs_and_its_results_still_open():
    kept, again = open_results(SAMPLE_3), run_study(SAMPLE_3 / "study.toml")
    labels = ["dataset", "pool", "repeat", "method", "selection_rows", "test_rows"]
    pd.testing.assert_frame_equal(kept.table[labels], again[labels])
    kinds = {name: split["kind"] for name, split in kept.splits.items()}
    assert kinds == {"visits": "groups", "in order": "time"} and len(again) == 3


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("manifest.json", b'"format_version": 1', b'"format_version": 4', "have format 4"),
        ("manifest.json", b'"failures"', b'"other"', "'failures' is missing"),
        ("manifest.json", b'"folds": 4', b'"folds": 1', "folds"),
        ("manifest.json", b'"top three": {', b'"other": {', "not list the method 'top three'"),
        ("manifest.json", b"{", b"", "cannot be read"),
        ("results.parquet", b"PAR1", b"", "cannot be read"),
        ("results.parquet", b"test_accuracy", b"test_accurasy", "test_accuracy"),
        ("pair_shares.parquet", b"chance", b"change", "chance"),
    ],
)
def test_damaged_results_get_a_message(name, old, new, message):
    files = {path.name: path.read_bytes() for path in SAMPLE.iterdir() if path.name in FILES}
    with pytest.raises(ValueError, match=message):
        parse_results(files | {name: files[name].replace(old, new)})


def test_a_folder_without_results_gets_a_message(tmp_path):
    with pytest.raises(ValueError, match=r"has no manifest\.json"):
        load_results(tmp_path)
