"""Every method of the registry keeps the contract, also on pools at the edges."""

import re

import numpy as np
import pytest

from ensprune import Votes, get_pruner
from ensprune.pruners import check_pruner
from ensprune.pruners.base import FIDELITIES
from ensprune.pruners.contract import check_result
from ensprune.pruners.registry import BUILT_IN
from tests.helpers import random_votes

SHORT_SEARCH = {"iterations": 10, "generations": 3, "max_evaluations": 3000}

OPTIONS = [
    ("kappa", {"rank": "mean"}),
    ("agob", {"rule": "reduce_error"}),
    ("drep", {"stop": "no_gain"}),
    ("reduce_error", {"backfit": True}),
    ("margin_distance", {"p": "moving"}),
    ("margin_distance", {"norm": "size"}),
    ("cap", {"agreement": "kappa"}),
    ("cluster", {"method": "agglomerative", "pick": "distant"}),
    ("caruana", {"n_init": 3}),
    ("rre", {"size": 5}),
]

EDGES = {
    "1 member": random_votes(0, 20, 1),
    "2 members": random_votes(1, 20, 2, 3),
    "64 members": random_votes(2, 20, 64),
    "65 members": random_votes(3, 20, 65, 3),
    "1,000 members": random_votes(4, 8, 1000),
    "1 row": random_votes(5, 1, 9, 3),
    "1 class": Votes(np.zeros((4, 5), dtype=int), [0] * 4),
    "always wrong": Votes([[1] * 5, [0] * 5], [0, 1]),
    "abstentions": random_votes(7, 30, 6, 3, gaps=0.6),
    "300 classes": random_votes(6, 300, 7, 300),
}
REFUSALS = {("exact", "64 members"), ("exact", "65 members"), ("exact", "1,000 members")}

every_method = pytest.mark.parametrize("name", BUILT_IN)


def quick(name, **params):
    pruner = get_pruner(name, random_state=0, **params)
    known = pruner.get_params()
    return pruner.set_params(**{key: value for key, value in SHORT_SEARCH.items() if key in known})


@pytest.mark.parametrize(("name", "options"), [(name, {}) for name in BUILT_IN] + OPTIONS, ids=str)
def test_the_contract(name, options):
    check_pruner(quick(name, **options))


@every_method
def test_an_edge_gives_a_valid_result_or_names_the_limit(name):
    for edge, votes in EDGES.items():
        if (name, edge) in REFUSALS:
            with pytest.raises(ValueError, match="32"):
                quick(name).prune(votes)
        else:
            with np.errstate(invalid="raise", divide="raise"):
                check_result(quick(name).prune(votes), votes)


@every_method
def test_a_size_is_kept_exactly_or_refused_with_the_limit(name):
    votes = random_votes(0, 30, 7)
    if "size" not in get_pruner(name).get_params():
        with pytest.raises(ValueError, match="no parameter 'size'"):
            get_pruner(name, size=3)
        return
    for size in (1, 2, 3, 6, 7):
        assert quick(name, size=size).prune(votes).size == size
    with pytest.raises(ValueError, match="at most 7"):
        quick(name, size=8).prune(votes)
    for size in (0, -1, 2.5, "3", True):
        with pytest.raises(ValueError, match="size must be"):
            quick(name, size=size).prune(votes)


@every_method
def test_nonsense_for_any_parameter_is_refused_by_name(name):
    votes = random_votes(0, 30, 7)
    for parameter in get_pruner(name).get_params().keys() - {"random_state"}:
        with pytest.raises(ValueError, match=rf"\b{re.escape(parameter)}\b"):
            quick(name).set_params(**{parameter: "nonsense"}).prune(votes)


@every_method
def test_a_method_says_where_it_comes_from(name):
    pruner = get_pruner(name)
    assert pruner.title and pruner.citation and pruner.fidelity in FIDELITIES
    assert isinstance(pruner.departures, tuple)
    if pruner.fidelity == "reconstructed":
        assert pruner.departures and pruner.authors and f"after {pruner.authors}" in pruner.label


@pytest.mark.parametrize("name", ["kappa", "cluster", "scg_p", "forward", "backward"])
def test_methods_that_visit_every_pair_name_their_limit(name):
    with pytest.raises(ValueError, match="limit of 2,000 members, and this pool has 2,001"):
        get_pruner(name).prune(random_votes(0, 2, 2001))


@pytest.mark.parametrize("name", ["forward", "backward"])
def test_pair_searches_name_their_limit_on_rows(name, monkeypatch):
    monkeypatch.setattr("ensprune.pruners.search.climbing.MAX_PAIR_ROWS", 450)
    get_pruner(name).prune(random_votes(0, 10, 10))
    with pytest.raises(ValueError, match="limit is 10 selection rows, and there are 11"):
        get_pruner(name).prune(random_votes(0, 11, 10))
