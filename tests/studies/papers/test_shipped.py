"""The results in data/studies are what the code gives today, and the docs say what they show."""

from dataclasses import replace

import pandas as pd
import pytest

from docs.tools import distill_tables, update_studies
from ensprune.pruners.registry import recommended_pruner
from ensprune.studies.cell import run_cell
from ensprune.studies.config import MODES, list_studies, load_study
from ensprune.studies.papers import reproduction
from ensprune.studies.plan import plan_study
from ensprune.studies.results import collect, shipped

# Each names one cell, and the one pool size of it that is computed again.
SAMPLES = [
    ("sbafdep", "heart", "raw", 200, 7),
    ("sbafdep", "ecoli", "standardised", 200, 29),
    ("sbafdep-pool-sizes", "bupa", "raw", 50, 3),
    ("sbafdep-search", "spambase", "ordered standardised", 100, 1),
    ("adp", "glass", "trees", 21, 11),
    ("adp-scaling", "balance", "scaling", 17, 20),
    ("adp-scaling", "bupa", "pairs", 21, 4),
    ("adp-scaling", "breast-cancer", "growth", 31, 5),
    ("quick", "glass", "forest", 100, 6),
    ("quick", "yeast", "elm", 100, 3),
    ("distill", "iris", "mixed", 200, 28),
    ("distill", "heart", "forest", 200, 23),
]


@pytest.mark.parametrize("name", list_studies())
def test_each_study_is_shipped_whole_as_its_file_describes_it(name):
    results = shipped(name)
    assert results.study == load_study(name)[0].for_manifest()
    assert results.manifest["finished"] and not results.failures


@pytest.mark.parametrize(("name", "dataset", "pool", "size", "repeat"), SAMPLES)
def test_a_shipped_cell_is_computed_again(name, dataset, pool, size, repeat):
    study, folder = load_study(name)
    study = study.narrowed([dataset], None)
    plan = plan_study(study, folder)
    (cell,) = (c for c in plan.cells if (c.pool.name, c.repeat) == (pool, repeat))
    cell = replace(cell, runs=tuple(run for run in cell.runs if run.view.size == size))
    known = {cell.key: {found.key: found for found in run_cell(cell)}}
    fresh = collect(study, plan._replace(cells=[cell]), known)
    kept = shipped(name)

    assert not fresh.failures
    for part, table in {"table": fresh.table, **fresh.curves}.items():
        whole = kept.table if part == "table" else kept.curves[part]
        place = whole[["dataset", "pool", "pool_size", "repeat"]] == [dataset, pool, size, repeat]
        expected = whole[place.all(axis="columns")].reset_index(drop=True)
        columns = [column for column in expected if column != "seconds"]
        pd.testing.assert_frame_equal(table[columns], expected[columns], rtol=0, atol=1e-9)


@pytest.mark.parametrize("path", update_studies.PAGES, ids=lambda path: path.name)
def test_the_computed_tables_of_the_docs_are_current(path):
    page = path.read_text(encoding="utf-8")
    assert page == update_studies.updated(page), "Run: python -m docs.tools.update_studies"
    if path.stem == "reproduction":
        assert all(reproduction.claims_markdown(name) in page for name in reproduction.CLAIMS)


@pytest.mark.parametrize("mode", MODES)
def test_the_recommended_method_won_or_tied_with_the_winner(mode):
    ranks = distill_tables.ranks(shipped("distill"), mode)
    assert ranks[recommended_pruner(mode)] < ranks.min() + 0.1  # of 17 ranks
