"""The CSV under each chart is a tidy table of what it shows, with real names."""

import io

import pandas as pd
import pytest
import streamlit as st

from tests.dashboard.driving import open_page

SEARCH = {"iterations": 3, "race_seeds": 2, "population": 4}


@pytest.mark.parametrize(
    ("stem", "query", "name", "columns"),
    [
        ("overview", {}, "accuracies", "kind member selection_accuracy test_accuracy"),
        ("swarm", SEARCH, "ranking", "rank member double_fault accuracy fate"),
        (
            "swarm",
            {**SEARCH, "view": "race"},
            "race_test",
            "optimiser rows iteration mean_accuracy",
        ),
        ("swarm", {**SEARCH, "view": "sweeps"}, "sweep_test", "visual selection_accuracy"),
        ("good_bad", {}, "terms", "members error mean_error good bad"),
        ("explorer", {"methods": ["adp"]}, "sizes", "subset size test_accuracy members weights"),
        ("diversity", {}, "voices", "kind members voices"),
        ("diversity", {"view": "matrix"}, "matrix", "member other_member q"),
        ("diversity", {"view": "kappa_error", "method": "adp"}, "kappa_error", "kind pair kappa"),
        ("diversity", {"view": "errors"}, "errors", "row member truth prediction vote"),
        ("diversity", {"view": "subsets"}, "subsets_test", "members q selection_accuracy"),
        ("diversity", {"view": "ordering"}, "ordering_test", "order members accuracy"),
        ("diversity", {"view": "pair_sets"}, "pair_sets", "pool_size draw set"),
        ("overfitting", {}, "cloud", "kind selection_accuracy test_accuracy subsets"),
        ("regions", {"method": "adp"}, "kept", "voter prediction"),
        ("studies", {}, "accuracy", "rows method"),
        ("studies", {"view": "ranks"}, "ranks_test", "method mean_rank"),
    ],
)
def test_every_chart_of_a_view_names_its_columns(monkeypatch, stem, query, name, columns):
    makers = {}
    monkeypatch.setattr(
        st, "download_button", lambda _, make, **how: makers.update({how["file_name"]: make})
    )
    open_page(stem, dataset="iris", pool_size=7, **query)
    tables = {
        file: pd.read_csv(io.StringIO(make()))
        for file, make in makers.items()
        if file.endswith(".csv")
    }
    assert set(columns.split()) <= set(tables[f"{name}.csv"])
    for file, table in tables.items():
        assert len(table) and not {"x", "y", "z", "index"} & set(table), file
