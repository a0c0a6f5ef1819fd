"""From a folder of predictions to a submission, in one command."""

from pathlib import Path

import numpy as np
import pandas as pd

from tests.cli.running import answer, run
from tests.datasets.readers.test_probabilities import BITS, MEMBERS, made


def test_the_truths_file_and_the_classes_names_lead_to_a_submission():
    y, shares = made(BITS)
    ids = pd.Index(range(100, 160), name="id")
    pd.DataFrame({"age": y + np.arange(60) % 9, "sick": y}, ids).to_csv("rows.csv")
    pd.DataFrame({"sick": 0}, ids[:9][::-1] + 100).to_csv("sample.csv")
    for index, name in enumerate(MEMBERS):
        table = pd.DataFrame(shares[:, index], ids, ["p_no", "p_yes"])
        table.to_csv(f"oof_{name}.csv")
        table[:9].set_axis(ids[:9] + 100).to_csv(f"test_{name}.csv")
    command = (
        "oof_rf.csv oof_svm.csv --predictions --truth-file rows.csv --target sick --folds 2 "
        "--apply test_rf.csv test_svm.csv --save-blend out.csv --sample-submission sample.csv"
    )
    assert "--class-names 0=no" in run(command).stderr
    command += " --class-names 0=no --class-names 1=yes"
    assert "--metric roc_auc" in run(command).stderr and not Path("out.csv").exists()

    found = answer(f"{command} --metric brier")
    expected = np.average(shares[:9, found["members"], 1], axis=1, weights=found["weights"])
    written = pd.read_csv("out.csv", index_col="id")
    assert written.index.tolist() == list(range(208, 199, -1)) and list(written) == ["sick"]
    np.testing.assert_allclose(written["sick"], expected[::-1])
