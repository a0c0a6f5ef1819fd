"""A column is a member, a class, an id or the truth only on evidence, or by the user's word."""

import numpy as np
import pandas as pd
import pytest

from ensprune import Predictions
from ensprune._errors import NeedsAnswer
from ensprune.datasets import read_like, read_predictions, read_probabilities
from ensprune.datasets.readers import limits
from ensprune.datasets.readers.files import read_sheets
from ensprune.datasets.readers.outputs import holds_predictions, member_outputs, read_outputs
from ensprune.datasets.readers.sheet import Options
from tests.datasets.readers.test_probabilities import (
    BITS,
    MEMBERS,
    PETS,
    assert_reads,
    made,
    npy,
    wide,
)
from tests.datasets.saving import assert_holds, file, people, told, votes_table

ANSWERS = ["no", "yes"]


def each(classes, columns, suffix=""):
    """A file for each member, whose `columns` are made of the truth and its probabilities."""
    y, shares = made(classes)
    tables = [pd.DataFrame(columns(y, shares[:, index])) for index in range(2)]
    return [file(t, f"{name}{suffix}.csv") for name, t in zip(MEMBERS, tables, strict=True)]


def arrays(classes, pattern="{}.npy"):
    return [npy(made(classes)[1][:, i], pattern.format(name)) for i, name in enumerate(MEMBERS)]


def asked(files, *args, **options):
    with pytest.raises(NeedsAnswer) as stop:
        read_outputs(files, *args, **options)
    return str(stop.value), stop.value.answers


@pytest.mark.parametrize("order", [["1", "10", "2"], [1, 2, 10]])
@pytest.mark.parametrize("as_array", [True, False])
def test_an_arrays_classes_are_sorted_as_the_model_sorted_them(order, as_array):
    y, shares = made(order)
    truth = npy(y, "y.npy") if as_array else file(pd.DataFrame({"y": y}))
    first = read_outputs([*arrays(order), truth])
    new = read_like(arrays(order, "test_{}.npy"), first, labelled=False)
    for data in (first, new):
        np.testing.assert_allclose(data.X["svm"][list(map(int, order))], shares[:, 1])


def test_text_is_sorted_as_text_even_if_the_probabilities_tell_nothing():
    shares = np.tile([0.5, 0.3, 0.2], (60, 1))
    data = read_outputs([npy(shares, "rf.npy"), npy(made(["1", "2", "10"])[0], "y.npy")])
    assert data.X["rf"].iloc[0].to_dict() == {1: 0.5, 2: 0.2, 10: 0.3}


@pytest.mark.parametrize("classes", [BITS, ANSWERS])
@pytest.mark.parametrize("score", [lambda p: p.max(axis=1), lambda p: p[:, 0], lambda p: p[:, 1]])
def test_a_score_beside_its_label_becomes_the_probability(classes, score):
    def columns(y, p):
        features = {"age": np.arange(60) % 7 + 20, "smokes": np.arange(60) // 30}
        guess = np.array(classes)[p.argmax(axis=1)]
        return features | {"label": y, "prediction_label": guess, "prediction_score": score(p)}

    first = read_outputs(each(classes, columns))
    assert_reads(member_outputs(first), classes)
    new = read_like(each(classes, columns, "_test")[1], first, labelled=False, members=["svm"])
    np.testing.assert_allclose(new.X, first.X[["svm"]])

    y, shares = made(classes)
    table = pd.DataFrame({"label": y})
    for name, p in zip(MEMBERS, shares.transpose(1, 0, 2), strict=True):
        table[f"{name}_label"], table[f"{name}_score"] = np.array(classes)[p.argmax(1)], score(p)
    assert_reads(read_probabilities(file(table)), classes)


def test_the_score_of_the_predicted_label_is_never_taken_for_a_classs():
    message, _ = asked(each(BITS, lambda y, p: {"label": y, "score": p.max(axis=1)}))
    assert "'rf: score' is never below 0.5" in message

    def columns(y, p):
        return {"label": y, "pred": np.array(PETS)[p.argmax(axis=1)], "score": p.max(axis=1)}

    data = read_outputs(each(PETS, columns))
    assert data.holds == "labels"
    assert data.X.to_numpy().tolist() == np.array(PETS)[made(PETS)[1].argmax(axis=2)].tolist()


@pytest.mark.parametrize("classes", [BITS, ANSWERS, [0, 1, 2], ["correct", "wrong"]])
@pytest.mark.parametrize("pattern", ["prob.{}", "{}"])
def test_a_label_beside_its_own_probabilities_is_no_member(classes, pattern):
    def columns(y, p):
        guess = np.array(classes)[p.argmax(axis=1)]
        shares = dict(zip(map(pattern.format, classes), p.T, strict=True))
        return {"row_ids": np.arange(60) * 3, "truth": y, "response": guess, **shares}

    assert_reads(read_probabilities(each(classes, columns)), classes)
    assert read_predictions(each(classes, columns)).member_names == MEMBERS
    assert read_outputs(each(classes, columns)[0]).member_names == ["rf"]


def test_a_label_beside_its_probability_of_one_named_class_is_no_member():
    table = wide(ANSWERS)[["rf_yes", "svm_yes", "truth"]]
    table = table.assign(rf_label=np.where(table["rf_yes"] > 0.3, "yes", "no"))
    assert_reads(read_probabilities(file(table)), ANSWERS)


def test_a_member_of_labels_among_probabilities_is_sure_of_them():
    guess = np.roll(made(PETS)[0], 3)
    data = read_outputs(file(wide(PETS).assign(rules=guess)))
    assert data.member_names == [*MEMBERS, "rules"]
    assert data.X["rules"].to_numpy().tolist() == (guess[:, None] == PETS).tolist()


@pytest.mark.parametrize("order", [slice(None), slice(None, None, -1), np.arange(60) * 7 % 60])
@pytest.mark.parametrize("regression", [False, True])
def test_rows_that_no_fold_predicted_are_left_out(order, regression):
    y, shares = made(BITS)
    table = pd.DataFrame(shares[:, :, 1], columns=MEMBERS).assign(truth=y)
    table.loc[:11, MEMBERS] = 0
    data = read_outputs(file(table.iloc[order]), regression=regression)
    assert sorted(data.X.iloc[:, -1]) == pytest.approx(sorted(table["svm"][12:]))
    assert "12 rows" in told(data)


def test_rows_that_no_fold_predicted_may_have_a_column_for_each_class():
    table = wide(BITS)
    table.loc[:11, ["rf_0", "svm_0", "rf_1", "svm_1"]] = [1, 1, 0, 0]
    assert_reads(member_outputs(read_outputs(file(table))), BITS, rows=slice(12, None))


def test_members_that_are_rightly_sure_keep_their_rows():
    y, shares = made(BITS)
    table = pd.DataFrame(shares[:, :, 1], columns=MEMBERS).assign(truth=y).sort_values("truth")
    table.iloc[:20, :2] = 0
    assert len(read_outputs(file(table)).y) == 60


@pytest.mark.parametrize("models", [MEMBERS, ANSWERS, ["1", "2"]])
@pytest.mark.parametrize("lacking", [0, 4])
def test_long_form_is_known_by_its_shape(models, lacking):
    y, shares = made(ANSWERS)
    runs = [
        pd.DataFrame(shares[:, index], columns=[".pred_no", ".pred_yes"]).assign(
            **{".row": range(60), "id": np.arange(60) % 5, "outcome": y, ".config": model},
            penalty=index / 4 + 0.1,
        )
        for index, model in enumerate(models)
    ]
    data = read_outputs(file(pd.concat(runs)[lacking:]))
    assert_reads(member_outputs(data), ANSWERS, models, slice(lacking, None))
    assert "without a label" not in told(data)


@pytest.mark.parametrize("table", [votes_table(60, 2), wide(BITS).drop(columns="id")])
def test_visits_of_patients_are_no_long_form_and_reach_the_split(table):
    days = pd.date_range("2020-01-01", periods=60).strftime("%Y-%m-%d")
    table = table.assign(patient=np.arange(60) // 2, eye=["left", "right"] * 30, seen=days)
    table["truth"] = np.repeat(table["truth"][:30].to_numpy(), 2)
    for files in (file(table), [file(table, "a.csv"), file(table[["truth"]], "y.csv")]):
        data = read_outputs(files)
        assert (len(data.y), len(data.member_names)) == (60, 2)
        assert data.aside["patient"].nunique() == 30 and data.aside["seen"].tolist() == [*days]


def test_the_class_may_stand_inside_the_name():
    for classes in (ANSWERS, BITS):
        table = wide(classes, ".pred_{label}_{member}_1")
        assert_reads(read_probabilities(file(table)), classes, ["rf_1", "svm_1"])
    lone = wide(ANSWERS, ".pred_{label}_{member}_1").filter(regex="_no_|truth")
    assert_reads(read_probabilities(file(lone)), ANSWERS, ["rf_1", "svm_1"])
    lone = wide(ANSWERS)[["rf_yes", "svm_yes", "truth"]].set_axis(["rf", "svm_no_pca", "y"], axis=1)
    assert_reads(read_probabilities(file(lone), pos_label="yes"), ANSWERS, ["rf", "svm_no_pca"])


def test_truths_are_equal_within_rounding():
    def files(last):
        texts = {"a": "25.3", "b": last}
        return [
            file(f"id,y,pred\n1,{y},2{n}\n2,7,8\n".replace(n, "4"), f"{n}.csv")
            for n, y in texts.items()
        ]

    assert read_outputs(files("25.299999999999997"), regression=True).y.tolist() == [25.3, 7]
    with pytest.raises(ValueError, match="disagree on 'y' at id '1'"):
        read_outputs(files("25.31"), regression=True)


def test_the_user_says_which_code_is_which_class():
    def files(suffix=""):
        return each(
            BITS, lambda y, p: {"prediction_no": p[:, 0], "prediction_yes": p[:, 1], "y": y}
        )

    message, answers = asked(files())
    assert '`class_names={"0": "no"}`' in message
    first = read_outputs(files(), **answers["0 is no, 1 is yes"])
    assert_reads(member_outputs(first), BITS)
    assert read_like(files(), first, labelled=False).X.equals(first.X)

    table = votes_table(400, labels=BITS)
    written = table.assign(model_1=table["model_1"].map({0: "no", 1: "yes"}))
    assert "'model_1' predicts 'no', 'yes'" in asked(file(written))[0]
    assert_holds(read_outputs(file(written), class_names={0: "no", "1": "yes"}), table)


def test_the_user_says_which_file_is_the_truth(tmp_path):
    table = votes_table(labels=(0, 1, 2), n_members=2).rename(columns={"truth": "solution"})
    paths = [tmp_path / f"{name}.csv" for name in table]
    for seed, path in enumerate(paths):
        rows = pd.DataFrame({"ImageId": range(40), "Label": table[path.stem]})
        (rows.sample(frac=1, random_state=0) if seed else rows).to_csv(path, index=False)
    message, answers = asked(paths)
    assert '`truth_file="solution.csv"`' in message
    expected = table.rename(columns={"solution": "Label"})
    for files, options in [
        (paths, answers["solution is the truth"]),
        (paths, {"truth_file": "solution.csv"}),
        (paths[:2], {"truth_file": paths[2]}),
    ]:
        assert_holds(first := read_outputs(files, **options), expected)
    assert_holds(read_like(paths, first), expected)
    with pytest.raises(ValueError, match=r"`truth_file` is 'other\.csv'"):
        read_outputs(paths, truth_file="other.csv")


def test_a_table_of_attributes_lends_its_truth_and_no_member():
    table = votes_table(labels=BITS, n_members=2)
    rows = people().drop(columns="label").assign(smokes=[0, 1] * 20, sick=table["truth"])
    rows = pd.concat([rows, rows]).assign(PatientId=range(80))

    def files(name):
        own = [pd.DataFrame({"id": range(40), "sick": table[m]})[::-1] for m in table.columns[:2]]
        return [file(rows, name), file(own[0], "model_0.csv"), file(own[1], "model_1.csv")]

    expected = table.rename(columns={"truth": "sick"})
    assert_holds(read_outputs(files("train.csv")), expected)
    assert_holds(read_outputs(files("rows.csv"), "sick", truth_file="rows"), expected)
    members = [npy(np.tile(table[name], 2), f"{name}.npy") for name in table.columns[:2]]
    assert (
        '`truth_file="rows"`'
        in asked([*members, file(rows.drop(columns=["income", "score"]), "rows.csv")], "sick")[0]
    )


@pytest.mark.parametrize("classes", [BITS, [0, 1, 2]])
def test_files_are_matched_by_the_part_of_the_name_that_differs(classes):
    y, shares = made(classes)

    def files(stage):
        return [npy(shares[:, i], f"predictions_{stage}_1_{i + 2}_0.0.npy") for i in range(2)]

    first = read_outputs([*files("ensemble"), npy(y * 1.0, "true_targets_ensemble.npy")])
    names = [f"predictions_ensemble_1_{number}_0.0" for number in (2, 3)]
    assert_reads(member_outputs(first), classes, names)
    assert read_like(files("test")[::-1], first, labelled=False).X.equals(first.X)
    alone = read_like(files("test")[1], first, labelled=False, members=names[1:])
    assert alone.X.equals(first.X[names[1:]])
    with pytest.raises(ValueError, match=f"lacks '{names[0]}'"):
        read_like(files("test")[1], first, labelled=False, members=names[:1])


@pytest.mark.parametrize("table", [wide(PETS), wide(BITS)[["id", "rf_1", "svm_1", "truth"]]])
@pytest.mark.parametrize("rows", [[3], slice(None)])
def test_new_rows_may_have_gaps_in_a_member_that_is_not_wanted(table, rows):
    first, new = read_outputs(file(table)), table.drop(columns="truth")
    new.loc[rows, new.filter(like="rf").columns] = np.nan
    kept = first.member_names[1:]
    assert read_like(file(new), first, labelled=False, members=kept).X.equals(first.X[kept])


def test_classes_that_end_in_numbers_keep_one_that_is_never_true():
    table = wide(classes := [f"class_{number}" for number in range(1, 5)])
    rows = (table["truth"] != "class_4").to_numpy()
    assert_reads(read_probabilities(file(table[rows])), classes, rows=rows)


def test_members_may_never_have_seen_a_rare_class():
    table = wide(PETS).replace({"truth": {"emu": "dog"}})
    table.loc[0, "truth"] = "yak"
    expected = np.column_stack([made(PETS)[1][:, 0], np.zeros(60)])
    np.testing.assert_allclose(read_outputs(file(table)).X["rf"][[*PETS, "yak"]], expected)


def test_the_truth_needs_evidence():
    table = votes_table(n_members=3).set_axis(["rf", "svm", "knn", "species"], axis=1)
    assert_holds(read_outputs(file(table), **asked(file(table))[1]["The truth is species"]), table)
    two = table.rename(columns={"knn": "true_skill", "species": "label"})
    assert "Any of 'true_skill', 'label' may be the truth" in asked(file(two))[0]
    numbered = votes_table().rename(columns={"truth": "species"})
    assert_holds(read_outputs(file(numbered)), numbered)
    assert_reads(read_probabilities(file(wide(PETS).rename(columns={"truth": "pet"}))), PETS)


def test_a_column_that_stays_unexplained_stops_the_run():
    def columns(y, p):
        return {
            "truth": y,
            "pred": np.array(PETS)[p.argmax(1)],
            "worst": np.array(PETS)[p.argmin(1)],
        }

    message, answers = asked(each(PETS, columns))
    assert '`kinds={"worst": "ignore"}`' in message
    assert read_outputs(each(PETS, columns), **answers["Leave out worst"]).member_names == MEMBERS
    blank = file(pd.DataFrame({"truth": made(PETS)[0], "pred": ""}), "knn.csv")
    with pytest.raises(ValueError, match=r"knn\.csv holds no member's predictions"):
        read_outputs([*each(PETS, columns), blank], kinds={"worst": "ignore"})
    prices = pd.DataFrame({"y": np.linspace(100, 900, 40), "rf": 500.5, "rooms": [2, 3] * 20})
    assert "'rooms' of table.csv is mostly near 2.5" in asked(file(prices), regression=True)[0]


def test_kinds_may_name_a_member_that_has_several_columns():
    def own(y, p):
        return {"truth": y, **dict(zip(PETS, p.T, strict=True))}

    for files in (file(wide(PETS)), each(PETS, own)):
        data = read_outputs(files, kinds=(kinds := {"rf": "ignore", "svm": "member"}))
        assert (data.member_names, data.options["kinds"]) == (["svm"], kinds)
        with pytest.raises(ValueError, match="has no column 'knn'"):
            read_outputs(files, kinds={"knn": "ignore"})


def test_half_precision_past_the_limit_is_refused_before_it_is_widened(monkeypatch):
    huge = np.broadcast_to(np.float16(0.25), (10**6, 10**4, 4))  # 320 GB as doubles
    with pytest.raises(ValueError, match="the limit is"):
        Predictions.from_probabilities(huge)
    y, shares = made(PETS)
    halves = [npy(shares[:, i].astype(np.float16), f"{n}.npy") for i, n in enumerate(MEMBERS)]
    assert_reads(read_probabilities([*halves, npy(y, "y.npy")]), PETS, atol=1e-3)
    monkeypatch.setattr(limits, "MAX_PREDICTION_CELLS", 200)
    with pytest.raises(ValueError, match="with the files before it, has more than the limit"):
        read_probabilities(halves)
    with pytest.raises(ValueError, match="limit of 200 cells"):  # by its header alone
        read_probabilities(file(npy(shares, "").read(200), "cut.npy"))


def judges_of_a_rare_class():
    rng = np.random.default_rng(0)
    is_bad = rng.random((800, 1)) < 0.05
    said = np.where(is_bad ^ (rng.random((800, 5)) < 0.1), "bad", "ok")
    return pd.DataFrame(said, columns=[*"abcde"]).assign(truth=np.where(is_bad[:, 0], "bad", "ok"))


def marks(hardness):
    rng = np.random.default_rng(0)
    luck = rng.normal(size=(600, 6)) + hardness * rng.normal(size=(600, 1))
    return pd.DataFrame(luck > -0.5, columns=[*"abcdef"]).astype(int)


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        (votes_table(200), True),
        (votes_table(200, labels=BITS).assign(topic="a"), True),
        (wide(PETS), True),
        (wide(BITS)[["rf_1", "svm_1", "truth"]], True),
        (votes_table().reset_index().melt(["index", "truth"], var_name="model"), True),
        (marks(hardness=0.5), True),
        (judges_of_a_rare_class(), True),
        (marks(hardness=0), False),
        (people(), False),
        (pd.get_dummies(people(200)[["city", "label"]], columns=["city"], dtype=int), False),
        (people().assign(patient=np.arange(40) // 2, eye=["left", "right"] * 20), False),
    ],
)
def test_predictions_are_told_from_a_table(table, expected):
    assert holds_predictions(read_sheets(file(table), Options(), 10**6)) is expected
