"""No run loses what its folder holds."""

import shutil

import pandas as pd
import pytest

from ensprune.report.write import write_report
from ensprune.studies import load_results, run_study, runner
from ensprune.studies.results import open_results

STUDY = {
    "datasets": ["iris", "wine"],
    "repeats": 2,
    "pools": {"elm": {"size": 5}},
    "methods": {"random": {"size": [2, 3]}},
    "curves": {"pair_shares": {}},
}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished")
    run_study(STUDY, folder)
    return folder


@pytest.fixture
def out(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "out", ignore=shutil.ignore_patterns("cache"))


def files(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


@pytest.mark.parametrize("name", ["manifest.json", "results.parquet", "pair_shares.parquet"])
def test_a_strangers_file_is_refused(tmp_path, name):
    (tmp_path / name).write_text('{"name": "mine"}')
    with pytest.raises(ValueError, match=f"{name} is not a study's.*Choose another folder"):
        run_study(STUDY, tmp_path)
    assert files(tmp_path) == {name: b'{"name": "mine"}'}


def test_another_study_is_refused(out, finished, bench):
    for other in (bench.write("random = {}"), STUDY | {"methods": {"bagging": {}}}):
        with pytest.raises(ValueError, match="holds the results of another study"):
            run_study(other, out)
    assert files(out) == files(finished)


@pytest.mark.parametrize("narrower", [{"repeats": 1}, {"datasets": ["wine"], "repeats": 1}])
def test_a_narrower_run_keeps_the_other_rows(out, finished, narrower):
    with pytest.warns(UserWarning, match="other datasets and repeats"):
        run_study(STUDY, out, **narrower)
    now, before = open_results(out), open_results(finished)
    assert now.manifest == before.manifest and not (out / "earlier").exists()
    pd.testing.assert_frame_equal(*(r.table.drop(columns="seconds") for r in (now, before)))
    pd.testing.assert_frame_equal(now.curves["pair_shares"], before.curves["pair_shares"])


@pytest.mark.parametrize("changes", [{}, {"seed": 1}, {"repeats": 3}])
def test_a_finished_table_stays_until_a_whole_one_replaces_it(out, finished, changes):
    def interrupt(done, total):
        if done == 1:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        runner.run(STUDY | changes, out, progress=interrupt)
    assert files(out) == files(finished)


def test_a_changed_study_sets_the_earlier_results_aside_and_mixes_none_in(out, finished):
    with pytest.warns(UserWarning, match="earlier ones are kept"):
        run_study(STUDY | {"seed": 1, "curves": {}}, out, repeats=1)
    assert files(out / "earlier" / "1") == files(finished)
    assert set(files(out)) == {"manifest.json", "results.parquet"}
    assert set(load_results(out)["repeat"]) == {0}


@pytest.mark.filterwarnings("ignore:The results have changed")
def test_a_new_report_leaves_no_table_of_the_last_one_and_all_of_the_users(out, monkeypatch):
    monkeypatch.setattr("ensprune.report.write.vector_files", lambda figure: {"svg": b""})
    write_report(open_results(out), out)
    (mine := out / "tables" / "elm-pool-of-5-mine.csv").touch()
    run_study(STUDY | {"pools": {"elm": {"size": 4}}}, out)
    assert not (out / "results.csv").exists() and (out / "earlier" / "1" / "report.html").exists()
    write_report(open_results(out), out)
    assert list(out.glob("*/*pool-of-5*")) == [mine] and list(out.glob("*/*pool-of-4*"))


def test_a_wider_run_sets_nothing_aside(out):
    table = run_study(STUDY | {"methods": STUDY["methods"] | {"bagging": {}}}, out, repeats=3)
    assert len(table) == 2 * 3 * 3 and not (out / "earlier").exists()
