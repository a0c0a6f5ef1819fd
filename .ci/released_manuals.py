"""A program that follows a released manual still runs. Run this file with pytest.

The manuals come from git history. Their examples must run and their names must exist, while what
they compute is free to improve.
"""

import glob
import io
import json
import re
import runpy
import shlex
import shutil
import subprocess
import sys
import tarfile
from importlib import import_module
from pathlib import Path

import joblib
import numpy as np
import pytest
from click.testing import CliRunner
from sklearn.ensemble import BaggingClassifier, RandomForestClassifier

from ensprune._paths import ROOT
from ensprune.cli import main
from ensprune.datasets import load_dataset
from ensprune.pruners import registry

RELEASES = ("7bb9112", "0b030cd")
# What was documented and no longer works, with the reason. CHANGELOG.md has each upgrade step.
BREAKS: dict[str, str] = {}
# These serve for ever, or download, so only their options are checked.
NOT_RUN = ("ensprune app", "ensprune datasets --fetch")
SHORTENED = {"study": "--datasets heart,glass --repeats 1 --jobs 1"}


def manual(release):
    command = ["git", "-C", ROOT, "archive", release, "README.md", "docs"]
    if release != RELEASES[0]:
        command.append("examples")
    with tarfile.open(fileobj=io.BytesIO(subprocess.check_output(command))) as archive:
        names = [name for name in archive.getnames() if re.search(r"\.md$|^examples/.*py$", name)]
        return {name: archive.extractfile(name).read().decode() for name in names}


MANUALS = {release: manual(release) for release in RELEASES}


def blocks(text, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text, flags=re.DOTALL | re.MULTILINE)


def cases(found):
    """Each distinct case once, under the name of the last place that has it."""
    names = {case: name for name, case in found if case}
    marks = {name: pytest.mark.xfail(reason=why, strict=True) for name, why in BREAKS.items()}
    return [pytest.param(case, id=name, marks=marks.get(name, ())) for case, name in names.items()]


def pages():
    for release, files in MANUALS.items():
        yield from ((f"{release}:{name}", text) for name, text in files.items())


def programs():
    for name, text in pages():
        yield name, text if name.endswith(".py") else "\n".join(blocks(text, "python"))


def commands():
    for _, text in pages():
        for block in blocks(text, "sh"):
            lines = [line.partition("#")[0].strip() for line in block.splitlines()]
            lines = [line for line in lines if line.startswith("ensprune ")]
            if lines and lines[0].startswith("ensprune study"):  # the report reads its folder
                lines = [" && ".join(lines)]
            yield from ((line, line) for line in lines if not line.startswith(NOT_RUN))


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """The user's files that the commands name."""
    folder, data = tmp_path_factory.mktemp("files"), load_dataset("wdbc")
    X, y = data.X.iloc[:, :6], data.y
    table = X.assign(label=y)
    table[::2].to_csv(folder / "train.csv", index=False)
    for name in ("unseen", "mine"):
        table[1::2].to_csv(folder / f"{name}.csv", index=False)
    X.assign(price=data.X.iloc[:, 20])[::2].to_csv(folder / "houses.csv", index=False)
    for name, kind in {"forest": RandomForestClassifier, "bagging": BaggingClassifier}.items():
        model = kind(n_estimators=60, random_state=0).fit(X[::2], y[::2])
        joblib.dump(model, folder / f"{name}.joblib")

    rng = np.random.default_rng(0)
    rows = X[[]].assign(id=range(len(y)), label=rng.integers(0, 2, len(y)))
    votes = {f"m{n}": rows["label"] ^ (rng.random(len(y)) < 0.3) for n in range(9)}
    rows[[]].assign(**votes, truth=rows["label"]).astype(int).to_csv(
        folder / "votes.csv", index=False
    )
    for room, part in {"oof": rows, "new": rows[["id"]]}.items():
        (folder / room).mkdir()
        for name in ("rf", "svm", "net"):
            shares = 0.3 * rows["label"] + 0.7 * rng.random(len(y))
            part.assign(prediction=shares).to_csv(folder / room / f"{name}.csv", index=False)
    (folder / "latency.csv").write_text("member,cost\nrf,30\nsvm,15\nnet,40\n")
    guide = MANUALS[RELEASES[0]]["docs/own-pruner.md"]
    (folder / "my_pruners.py").write_text(blocks(guide, "python")[0])
    return folder


@pytest.fixture(autouse=True)
def _own_folder(files, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(files, tmp_path / "work"))
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(registry, "_registered", {})
    monkeypatch.delitem(sys.modules, "my_pruners", raising=False)


def run(line):
    words = [found for word in shlex.split(line) for found in sorted(glob.glob(word)) or [word]]  # noqa: PTH207
    arguments = [*words[1:], *SHORTENED.get(words[1], "").split()]
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.mark.parametrize("program", cases(programs()))
def test_a_pages_python_runs(program):
    Path("program.py").write_text(program, encoding="utf-8")
    runpy.run_path("program.py", run_name="__main__")


@pytest.mark.parametrize("line", cases(commands()))
def test_a_command_runs(line):
    for part in line.split(" && "):
        run(part)


def section(text, start):
    return re.split(r"\n\n(?!\|)", text[text.index(start) :])[0]


def column(table, number):
    """The quoted words in one column of a Markdown table."""
    cells = [line.split("|")[number] for line in table.splitlines() if line.startswith("| ")]
    return set(re.findall(r"`([\w-]+)", " ".join(cells))) - set(BREAKS)


@pytest.mark.parametrize("release", RELEASES)
def test_the_public_names_exist(release):
    parts = re.findall(
        r"^## `([\w.]+)`\n(.*?)(?=^##|\Z)", MANUALS[release]["docs/api.md"], re.S | re.M
    )
    for package, text in parts:
        assert column(section(text, "| Name |"), 1) - {*import_module(package).__all__} == set()
    assert len(parts) > 6


@pytest.mark.parametrize("release", RELEASES)
def test_the_flags_exist(release):
    _, *parts = re.split(r"^## `ensprune (\w+)`", MANUALS[release]["docs/cli.md"], flags=re.M)
    for name, text in zip(parts[::2], parts[1::2], strict=True):
        options = main.get_command(None, name).params
        flags = {flag for option in options for flag in (*option.opts, *option.secondary_opts)}
        documented = {word for word in column(text, 1) if word.startswith("--")}
        assert documented and documented - flags == set()


def test_the_json_keys_exist():
    first, second = MANUALS.values()
    tables = first["docs/your-data.md"], second["docs/results.md"]
    documented = set().union(*(column(section(text, "| Keys |"), 1) for text in tables))
    printed = json.loads(run("ensprune prune heart --pool-size 9 --json"))
    assert {key for key in documented if not key.endswith("_")} - set(printed) == set()

    documented = column(section(second["docs/cli.md"], "| `--json` | Print one object"), 2)
    printed = json.loads(run("ensprune shrink heart --pool-size 9 --max-loss 5 --json"))
    assert documented - set(printed) == set()


@pytest.mark.parametrize("release", RELEASES)
def test_the_url_parameters_are_still_read(release):
    documented = column(section(MANUALS[release]["docs/dashboard.md"], "| Path | Parameter |"), 2)
    documented = {re.sub(r".*(?=_stage)", "", key) for key in documented}  # built from the view
    paths = [*ROOT.glob("pages/*.py"), *ROOT.glob("ensprune/dashboard/**/*.py")]
    source = "".join(path.read_text(encoding="utf-8") for path in paths)
    assert documented and {key for key in documented if f'{key}"' not in source} == set()
