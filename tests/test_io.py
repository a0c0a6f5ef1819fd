import io
import os
import time
from pathlib import Path

import pandas as pd
import pytest

from ensprune._io import spreadsheet_csv, write_atomically


def test_text_cannot_become_a_formula_and_numbers_stay_numbers():
    table = pd.DataFrame({"=name": ["=1+1", "@x", "-y", 'a,"b"'], "value": [-1.5, 0, 1, 2]})
    read = pd.read_csv(io.StringIO(spreadsheet_csv(table)))
    assert read.to_dict("list") == {
        "'=name": ["'=1+1", "'@x", "'-y", 'a,"b"'],
        "value": [-1.5, 0, 1, 2],
    }


def test_a_failed_write_names_its_file_and_spares_what_was_there(tmp_path):
    resource, file = pytest.importorskip("resource"), tmp_path / "report.html"
    write_atomically(file, b"old")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    with pytest.raises(OSError, match=r"Cannot write .*report\.html: File too large"):
        resource.setrlimit(resource.RLIMIT_FSIZE, (10, limits[1]))
        try:
            write_atomically(file, b"new" * 10)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (list(tmp_path.iterdir()), file.read_text()) == ([file], "old")


@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_a_file_keeps_its_mode(tmp_path, mode):
    (file := tmp_path / "model.pkl").touch()
    file.chmod(mode)
    write_atomically(file, b"new")
    assert (file.stat().st_mode & 0o777, file.read_text()) == (mode, "new")


def test_what_a_killed_writer_left_is_cleared(tmp_path, monkeypatch):
    file = tmp_path / "model.pkl"
    with monkeypatch.context() as killed:
        killed.setattr(Path, "replace", lambda *_: None)
        killed.setattr(Path, "unlink", lambda *_, **__: None)
        write_atomically(file, b"old")
    (draft,) = tmp_path.iterdir()
    os.utime(draft, (0, time.time() - 2))
    write_atomically(file, b"new")
    assert list(tmp_path.iterdir()) == [file]
