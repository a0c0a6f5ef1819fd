"""The shipped study results and the dashboard's example rest on these seeded searches.

The values are a record, not a proof: a change that moves one must run those studies again.
"""

import pytest

from ensprune import get_pruner
from tests.helpers import random_votes

# Name, parameters, the members as a bit mask, and the evaluations.
RECORDED = [
    ("sbafdep", {"optimizer": "sbafsa", "iterations": 15}, 0xD401C089CB, 1956),
    ("sbafdep", {"optimizer": "afsa", "iterations": 15}, 0xD4C1818982, 2537),
    ("sbafdep", {"optimizer": "bafsa", "iterations": 15}, 0xD4C1818D16, 1576),
    ("sbafdep", {"optimizer": "sb_afsa", "iterations": 15}, 0x9481C489C7, 445),
    ("sbafdep", {"optimizer": "ibafsa", "iterations": 15}, 0xD4C1C58943, 410),
    ("sbafdep", {"optimizer": "iafsa", "iterations": 15}, 0x94818881C3, 1856),
    ("sbafdep", {"optimizer": "idgso", "iterations": 15}, 0x94C14009C3, 400),
    ("sbafdep", {"optimizer": "ga", "iterations": 15}, 0xD400C0814B, 400),
    ("gasen", {}, 0x56CB4EA5C1, 4950),
    ("gsosen", {"iterations": 30}, 0xF6A1D5896D, 775),
    ("divp", {}, 0x4BDFFFFFFF, 590),
    ("cdf", {}, 0x9401400000, 4950),
    ("pep", {"max_evaluations": 5000}, 0x9D89D588C6, 4982),
]


@pytest.mark.parametrize(("name", "params", "mask", "n_evaluations"), RECORDED)
def test_a_seed_gives_the_recorded_result(name, params, mask, n_evaluations):
    result = get_pruner(name, random_state=0, **params).prune(random_votes(7, 200, 40))
    assert sum(1 << member for member in result.members.tolist()) == mask
    assert result.n_evaluations == n_evaluations
