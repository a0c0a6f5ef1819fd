import pandas as pd
import pytest

from ensprune._paths import ROOT
from ensprune.datasets import dataset_info, list_datasets, load_dataset
from ensprune.datasets.catalog import FOLDER
from ensprune.datasets.downloads import parse_rows

UCI = ROOT.parent / "shared" / "uci"
BUNDLED = [name for name in list_datasets() if dataset_info(name).download is None]
needs_uci = pytest.mark.skipif(not UCI.is_dir(), reason="no copies of UCI's own files are here")

# As UCI documents them, but for cleveland and dermatology, which lack their incomplete rows.
CLASS_SIZES = {
    "heart": [120, 150],
    "cleveland": [13, 35, 35, 54, 160],
    "column": [100, 210],
    "ecoli": [2, 2, 5, 20, 35, 52, 77, 143],
    "bupa": [145, 200],
    "ionosphere": [126, 225],
    "wholesale": [142, 298],
    "ilpd": [167, 416],
    "balance": [49, 288, 288],
    "australian": [307, 383],
    "bcw": [241, 458],
    "tic-tac-toe": [332, 626],
    "german": [300, 700],
    "qsar": [356, 699],
    "diabetic-retinopathy": [540, 611],
    "cmc": [333, 511, 629],
    "yeast": [5, 20, 30, 35, 44, 51, 163, 244, 429, 463],
    "wine-quality-red": [10, 18, 53, 199, 638, 681],
    "car": [65, 69, 384, 1210],
    "segment": [330] * 7,
    "abalone": [1323, 1407, 1447],
    "spambase": [1813, 2788],
    "wine-quality-white": [5, 20, 163, 175, 880, 1457, 2198],
    "landsat": [626, 703, 707, 1358, 1508, 1533],
    "breast-cancer": [85, 201],
    "credit-approval": [307, 383],
    "dermatology": [20, 48, 48, 60, 71, 111],
    "mfeat-fou": [200] * 10,
    "sonar": [97, 111],
    "wine": [48, 59, 71],
    "magic": [6688, 12332],
    "iris": [50] * 3,
    "wdbc": [212, 357],
    "glass": [9, 13, 17, 29, 70, 76],
    "vehicle": [199, 212, 217, 218],
    "moons": [300] * 2,
    "spirals": [200] * 3,
}
GAPS = {"bcw": 16, "breast-cancer": 9, "credit-approval": 67, "ilpd": 4}


def check_against_catalog(name):
    data, info = load_dataset(name, download=False), dataset_info(name)
    assert (*data.X.shape, data.y.nunique()) == (info.n_rows, info.n_attributes, info.n_classes)
    assert sorted(data.y.value_counts()) == CLASS_SIZES[name]
    assert data.X.isna().to_numpy().sum() == GAPS.get(name, 0)
    for number, dtype in enumerate(data.X.dtypes, start=1):
        assert dtype == "category" if number in info.categorical else dtype.kind in "if"
    return data


@pytest.mark.parametrize("name", BUNDLED)
def test_bundled_dataset_is_as_the_catalog_says(name):
    data = check_against_catalog(name)
    for note in data.notes:
        if "repeat another row" in note:
            assert int(note.split()[0]) == data.X.assign(y=data.y).duplicated().sum()


@needs_uci
@pytest.mark.parametrize("name", ["column", "wholesale", "ilpd", "qsar", "diabetic-retinopathy"])
def test_uci_file_parses_as_the_catalog_says(name, monkeypatch):
    monkeypatch.setenv("ENSPRUNE_DATA_HOME", str(UCI))
    check_against_catalog(name)


@needs_uci
@pytest.mark.parametrize(
    ("name", "file", "separator"),
    [
        ("heart", "heart.dat", " "),
        ("australian", "australian.dat", " "),
        ("cleveland", "processed.cleveland.data", ","),
        ("dermatology", "dermatology.data", ","),
    ],
)
def test_repaired_or_shortened_copy_has_the_complete_rows_of_uci(name, file, separator):
    theirs = parse_rows((UCI / file).read_bytes(), separator).dropna()
    ours = pd.read_csv(FOLDER / f"{name}.csv.gz")
    assert sorted(ours.to_numpy(float).tolist()) == sorted(theirs.to_numpy(float).tolist())


def test_repairs_restored_the_decimal_points():
    assert load_dataset("heart").X["oldpeak"].max() == 6.2
    australian = load_dataset("australian").X
    assert australian[["A2", "A3", "A7"]].max().tolist() == [80.25, 28, 28.5]


def test_bcw_has_the_grades_and_not_their_codes():
    assert set(load_dataset("bcw").X["Mitoses"]) == {1, 2, 3, 4, 5, 6, 7, 8, 10}


def test_every_file_is_in_the_catalog_and_no_download_is_bundled():
    assert {file.name for file in FOLDER.glob("*.gz")} == {f"{name}.csv.gz" for name in BUNDLED}


def test_the_manual_credits_every_dataset():
    rows = (ROOT / "docs" / "datasets.md").read_text(encoding="utf-8").splitlines()
    for info in map(dataset_info, list_datasets()):
        row = next(row for row in rows if row.startswith(f"| `{info.name}` |"))
        for fact in (f"{info.n_rows:,}", info.credit, info.licence, info.source):
            assert fact in row


def test_unknown_name_suggests_a_close_one():
    with pytest.raises(ValueError, match="Did you mean 'ionosphere'"):
        load_dataset("Ionosfere")
