"""The page offers the readers' corrections, and loses none of them."""

import numpy as np
import pytest

from ensprune.dashboard.widgets.text import escape
from tests.dashboard.driving import healthy, plain_text, run_lines
from tests.dashboard.uploading import (
    correct,
    kinds,
    labelled,
    trial_in_use,
    upload,
    visit_page,
)
from tests.datasets.saving import people


def test_corrections_reach_the_trial_and_outlast_a_visit_to_another_page():
    app = upload(people().assign(zip=[1010, 8001] * 20))
    correct(correct(app, 4, "category"), 0, "ignore")
    labelled(app.selectbox, "Column of true labels").select("city").run()
    visit_page(visit_page(app, "diversity"), "your_data")
    data = trial_in_use(app).dataset
    assert (data.y.name, list(data.X)) == ("city", ["income", "score", "label", "zip"])
    assert data.X["zip"].dtype == "category"
    assert kinds(app)["zip"] == "category"
    assert labelled(app.selectbox, "Column of true labels").value == "city"


def test_header_and_decimal_mark_can_be_corrected():
    app = upload("7;3;5\n" + "1.200;2;0\n900;5;1\n" * 10)
    labelled(app.selectbox, "Header row").select(True).run()
    labelled(app.selectbox, "Decimal mark").select(",").run()
    data = trial_in_use(healthy(app)).dataset
    assert data.X["7"].tolist() == [1200, 900] * 10
    assert data.options == {"header": True, "decimal": ","}


def test_corrections_follow_their_columns_when_the_header_changes():
    app = upload("".join(f"{row % 3},{row % 5},{row % 2}\n" for row in range(8, 49)))
    target, corrected, _ = labelled(app.selectbox, "Column of true labels").options
    labelled(correct(app, 1, "category").selectbox, "Column of true labels").select(target).run()
    data = trial_in_use(healthy(labelled(app.selectbox, "Header row").select(True).run())).dataset
    assert len(data.y) == 40 and data.y.nunique() == 3 and corrected not in data.X
    assert data.X.dtypes.iloc[0] == "category"


def test_wrong_files_and_good_ones_cost_no_table_and_no_correction():
    app = correct(upload(people()), 0, "ignore")
    for name, n_rows in (("first.csv", 50), ("second.csv", 40)):
        upload(people(n_rows)[["city", "age", "score"]], name=name, app=app)
        assert escape(name) in app.error[0].value and "continuous" in app.error[0].value
        assert kinds(app)["age"] == "ignore" and "age" not in trial_in_use(app).dataset.X

    labelled(app.button, f"Correct {escape('second.csv')}").click().run()
    assert app.session_state["_upload"].name == "mine.csv"
    healthy(labelled(app.selectbox, "Column of true labels").select("city").run())
    assert app.session_state["_upload"].name == "second.csv"
    healthy(labelled(app.button, f"Go back to {escape('mine.csv')}").click().run())
    assert "age" not in trial_in_use(app).dataset.X


def test_a_picture_is_refused_and_both_tables_stay():
    app = upload(people(60), name="second.csv", app=correct(upload(people()), 0, "ignore"))
    upload(b"\x89PNG\r\n\x1a\n" + bytes(64), name="picture.png", app=app)
    assert "picture.png** is not in use" in plain_text(app)
    assert app.session_state["_upload"].name == "second.csv"
    labelled(app.button, f"Go back to {escape('mine.csv')}").click().run()
    assert list(trial_in_use(app).rows.X) == ["income", "score", "city"]


def test_a_wrong_guess_of_the_target_is_a_message_that_the_picker_mends():
    app = upload(people()[["city", "age", "score"]])
    assert "continuous" in app.error[0].value and "does no regression" in app.error[0].value
    assert "_upload" not in app.session_state
    healthy(labelled(app.selectbox, "Column of true labels").select("city").run())
    assert trial_in_use(app).dataset.y.name == "city"


def test_the_headers_line_can_be_named():
    app = upload("made,by,hand\n0,1,2\n" + "".join(f"{n % 7},{n % 5},{n % 2}\n" for n in range(40)))
    healthy(labelled(app.number_input, "The header's line in the file").set_value(2).run())
    data = trial_in_use(app).dataset
    assert (list(data.X), data.y.name, len(data.y)) == (["0", "1"], "2", 40)


def test_rows_of_one_patient_stay_together_and_every_page_says_so(download):
    table = people(40).assign(patient_id=range(100, 140)).loc[np.repeat(range(40), 4)]
    table.to_csv("mine.csv", index=False)
    app, patients = upload(table), table["patient_id"].to_numpy()
    split = trial_in_use(app).split
    assert not set(patients[split.train]) & set(patients[split.test])
    note = "The rows of each 'patient_id' (40 in all) stay in one part of the split."
    assert note in plain_text(app) and note in plain_text(visit_page(app, "diversity").sidebar)

    healthy(
        labelled(visit_page(app, "your_data").selectbox, "Split the rows").select("random").run()
    )
    visit_page(app, "overview", method="random", pool_size="7", seed="0", downloads="true")
    assert note not in plain_text(app)
    split = run_lines(app.code[0])["run"].report.trial.split
    np.testing.assert_array_equal(split.test, trial_in_use(app).split.test)
    assert set(patients[split.train]) & set(patients[split.test])


@pytest.mark.parametrize(("answer", "is_kept"), [("Leave out", False), ("It is known", True)])
def test_a_leaking_column_stops_the_page_until_one_click_answers(answer, is_kept):
    table = people(120)
    table.insert(0, "refund", np.where(table.label == "yes", table.income, 0))
    app = upload(table, name="leak.csv", app=correct(upload(people()), 0, "ignore"))
    assert "gives the answer away" in app.warning[0].value and "kinds" not in app.warning[0].value
    assert not app.get("page_link") and app.session_state["_upload"].name == "mine.csv"
    healthy(next(b for b in app.button if b.label.startswith(answer)).click().run())
    assert app.session_state["_upload"].name == "leak.csv"
    assert ("refund" in trial_in_use(app).rows.X) == is_kept


def test_of_two_ids_that_cross_one_click_names_the_group():
    luck = np.random.default_rng(0)
    table = people(300).assign(patient_id=luck.integers(40, size=300))
    table.insert(0, "customer_id", luck.integers(40, size=300))
    app = upload(table)
    healthy(labelled(app.button, escape("Test on new values of 'customer_id'")).click().run())
    train, _, test = (set(table.customer_id[rows]) for rows in trial_in_use(app).split)
    assert not train & test
