"""Panels as they are logged: a row for each answer, open answers, costs, and marks."""

import json

import numpy as np
import pandas as pd
import pytest

from ensprune.datasets import read_like
from ensprune.datasets.readers.outputs import member_outputs, read_outputs
from tests.datasets.saving import assert_holds, file, votes_table


def log(table, truth="gold", answer="answer", member="model"):
    rows = table.rename(columns={"truth": truth}).assign(
        question=[f"What is {n}?" for n in table.index], topic=np.resize([*"uvwxyz"], len(table))
    )
    long = rows.melt(["question", "topic", truth], var_name=member, value_name=answer)
    rng = np.random.default_rng(0)
    return long.assign(latency=rng.random(len(long)), raw="It is " + long[answer].astype(str))


def lines(table):
    return file(table.to_json(orient="records", lines=True), "log.jsonl")


def cells(data):
    return data.X.astype(object).where(data.X.notna(), None).to_numpy().tolist()


@pytest.mark.parametrize("save", [file, lines])
@pytest.mark.parametrize(
    ("truth", "answer", "member"),
    [("gold", "answer", "model"), ("answer", "pred", "judge"), ("expected", "label", "worker")],
)
def test_a_log_gives_its_answers_and_each_members_mean_cost(save, truth, answer, member):
    table = votes_table()
    long = log(table, truth, answer, member)
    long["cost_usd"] = (long.index // 40 + 1) * np.resize([0.001, 0.003], 200)
    data = read_outputs(save(long))
    assert_holds(data, table.rename(columns={"truth": truth}))
    assert member_outputs(data).costs == pytest.approx([0.002, 0.004, 0.006, 0.008, 0.01])
    long.loc[:39, "cost_usd"] = np.nan
    with pytest.raises(ValueError, match=r"'cost_usd' .* costs of 0 or more for 'model_0'"):
        read_outputs(save(long))


def test_annotators_who_each_saw_a_few_rows_abstain_on_the_others():
    table = votes_table(n_members=9)
    seen = (np.arange(40)[:, None] + np.arange(9)) % 3 == 0
    data = read_outputs(
        file(log(table, member="annotator")[seen.T.ravel()].sort_values("question"))
    )
    rows = [int(text[8:-1]) for text in data.ids]
    expected = np.where(seen, table.iloc[:, :-1], None)[rows]
    assert (
        cells(data)
        == pd.DataFrame(expected, columns=table.columns[:-1], dtype=object)[
            data.member_names
        ].values.tolist()
    )
    assert data.y.tolist() == table["truth"][rows].tolist() and len(rows) == 40


def test_json_lines_may_nest_and_mix_types_and_a_broken_line_is_named():
    records = [{"truth": n % 2, "votes": {"a": [0, "1", None][n % 3], "b": 1}} for n in range(6)]
    text = "\n".join(map(json.dumps, records))
    assert cells(read_outputs(file(f"# run 3\n{text}"))) == [[0, 1], [1, 1], [None, 1]] * 2
    with pytest.raises(ValueError, match=r"Line 6 of table\.csv is no JSON object"):
        read_outputs(file(text[:-3]))


@pytest.mark.parametrize("spell", [str, "{}.5".format, "Town {}".format])
@pytest.mark.parametrize("layout", [lambda table: table, log])
def test_open_answers_that_are_true_of_no_row_still_vote(spell, layout):
    truth, slips = np.arange(40) * 3, np.arange(40) % 4 == 0
    table = pd.DataFrame({"a": truth + slips, "b": truth + slips, "c": truth, "truth": truth})
    table.loc[1, "c"] = 1_000
    table = table.map(spell).assign(b=lambda t: " " + t["b"].str.upper())
    data = read_outputs(file(layout(table)))
    assert (data.holds, data.member_names) == ("answers", ["a", "b", "c"])
    assert member_outputs(data).accuracy() == 0.75
    new = read_like(file(layout(table)), data, labelled=False, members=["a"])
    assert list(map(str, member_outputs(new).predict())) == table["a"].tolist()


@pytest.mark.parametrize("marks", [(0, 1), (False, True), ("wrong", "right")])
def test_marks_have_no_truth_and_cannot_vote(marks):
    right = np.random.default_rng(0).random((40, 3)) < 0.7
    table = pd.DataFrame(np.array(marks)[right * 1], columns=["gpt", "llama", "qwen"])
    table = table.assign(question_id=range(40), topic=[*"ab"] * 20)
    long = table.melt(["question_id", "topic"], var_name="model", value_name="correct")
    answered = long.assign(answer=np.arange(120) % 7)
    scored = long.rename(columns={"correct": "score"}).assign(gold=long["question_id"] % 4 + 2)
    read = [*map(read_outputs, [file(table), lines(long), file(answered), file(scored)])]
    for data in [*read, read_like(lines(long), read[1])]:
        assert (data.holds, cells(data)) == ("marks", right.tolist())
        assert member_outputs(data).member_hits.tolist() == right.sum(axis=0).tolist()
        with pytest.raises(ValueError, match="cannot vote"):
            member_outputs(data).predict()


def test_an_answer_that_is_logged_twice_is_named():
    with pytest.raises(ValueError, match=r"'model_0' has several rows of question 'What is 3\?'"):
        read_outputs(file(log(votes_table()).iloc[[*range(200), 3]]))


@pytest.mark.parametrize("column", ["model", "config"])
@pytest.mark.parametrize("models", [(0, 1), ("a", "b")])
def test_a_run_that_is_logged_twice_is_named(column, models):
    table = votes_table(labels=(0, 1)).reset_index(names="id")
    runs = [
        table[["id", "truth"]].assign(**{column: name}, pred=table[f"model_{place}"])
        for place, name in enumerate(models)
    ]
    with pytest.raises(ValueError, match=f"'{models[1]}' has several rows of id '0'"):
        read_outputs(file(pd.concat([*runs, runs[1]])))


def test_new_rows_that_code_the_classes_another_way_are_no_abstentions():
    table = votes_table(labels=(0, 1))
    first, new = read_outputs(file(table)), table.drop(columns="truth")
    for recoded in (new["model_1"].map({0: "no", 1: "yes"}), new["model_1"] + 1):
        with pytest.raises(ValueError, match=r"'model_1' predicts .* but the true labels are"):
            read_like(file(new.assign(model_1=recoded)), first, labelled=False)


def test_a_number_is_the_same_answer_with_marks_for_its_thousands():
    truth = np.arange(1000, 1060)
    table = pd.DataFrame({"a": truth, "b": truth + truth % 2 * 900})
    votes = member_outputs(read_outputs(file(table.assign(truth=[f"{n:,}" for n in truth]))))
    assert votes.member_hits.tolist() == [60, 30]


def test_a_first_row_of_a_usual_answer_that_looks_like_a_gap_is_kept():
    table = votes_table(labels=("None", "Mild", "Severe"))
    table.iloc[0] = "None"
    assert len(read_outputs(file(table)).y) == len(table)
