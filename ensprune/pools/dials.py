"""The dials of a pool: settings that trade its members' accuracy against their diversity."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ensprune._checks import check_choice, check_number

POOL_KINDS = {
    "elm": "Bagged extreme learning machines",
    "trees": "Bagged decision trees",
    "forest": "Random forest",
    "mixed": "Trees, ELMs, naive Bayes, linear discriminants and nearest prototypes",
}
_WITH_TREES = ("trees", "forest", "mixed")


@dataclass(frozen=True)
class Dial:
    """One keyword of `make_pool`, described well enough to build a control for it.

    Attributes:
        name: The keyword.
        title: Its name in prose.
        help: What it does, in a sentence.
        type: `bool`, `int` or `float`.
        default: Its value if it is left out. None leaves the choice to the kind of pool.
        low: Its least value.
        high: Its greatest.
        sweep: The values that a sweep tries, in rising order.
        kinds: The kinds of pool that have it.
        sweep_with: Other dials that a sweep sets, so that this one's effect stands out.
        regression: Whether a pool for regression has it too.
    """

    name: str
    title: str
    help: str
    type: type
    default: Any
    low: float
    high: float
    sweep: tuple[Any, ...]
    kinds: tuple[str, ...] = tuple(POOL_KINDS)
    sweep_with: Mapping[str, Any] = field(default_factory=dict, hash=False)
    regression: bool = True

    def check(self, value: Any) -> None:
        """Raise a ValueError unless the dial can be set to `value`."""
        if self.type is bool:
            check_choice(self.name, value, (True, False))
        elif value is not None or self.default is not None:
            check_number(self.name, value, self.low, self.high, whole=self.type is int)


_DIALS = (
    Dial(
        "label_noise",
        "Label noise",
        "The chance, for each member apart, that a training label becomes a different class.",
        type=float,
        default=0.0,
        low=0,
        high=1,
        sweep=(0.0, 0.05, 0.1, 0.2, 0.3, 0.4, 0.45),
        sweep_with={"bootstrap": False},
        regression=False,
    ),
    Dial(
        "column_share",
        "Share of columns",
        "The share of the columns that each member sees, once categories are encoded.",
        type=float,
        default=1.0,
        low=0.001,
        high=1,
        sweep=(0.1, 0.2, 0.35, 0.5, 0.7, 0.85, 1.0),
        sweep_with={"bootstrap": False},
    ),
    Dial(
        "row_share",
        "Share of rows",
        "How many rows each member draws, as a share of the training rows.",
        type=float,
        default=1.0,
        low=0.001,
        high=1,
        sweep=(0.05, 0.1, 0.2, 0.35, 0.5, 0.75, 1.0),
    ),
    Dial(
        "split_columns",
        "Columns a split",
        "How many columns, drawn at random, a tree compares at each split.",
        type=int,
        default=None,
        low=1,
        high=10_000,
        sweep=(1, 2, 3, 5, 8, 13, 21),
        kinds=_WITH_TREES,
    ),
    Dial(
        "max_depth",
        "Depth",
        "The most splits between a tree's root and a leaf.",
        type=int,
        default=None,
        low=1,
        high=1000,
        sweep=(1, 2, 3, 4, 6, 9, 14),
        kinds=_WITH_TREES,
    ),
    Dial(
        "hidden_units",
        "ELM units",
        "The number of random hidden units in each extreme learning machine.",
        type=int,
        default=20,
        low=1,
        high=2000,
        sweep=(2, 5, 10, 20, 40, 80, 160),
        kinds=("elm", "mixed"),
    ),
    Dial(
        "bootstrap",
        "Bootstrap",
        "Whether each member draws its rows with replacement.",
        type=bool,
        default=True,
        low=False,
        high=True,
        sweep=(False, True),
    ),
)
DIALS = {dial.name: dial for dial in _DIALS}


def dials_for(kind: str, regression: bool = False) -> list[Dial]:
    """The dials that a pool of this kind has."""
    return [dial for dial in _DIALS if kind in dial.kinds and (dial.regression or not regression)]


def check_dials(kind: str, values: Mapping[str, Any], regression: bool = False) -> None:
    """Raise a ValueError for an unknown kind or dial, a bad value, or a dial that does not fit."""
    check_choice("pool kind", kind, POOL_KINDS)
    fitting = [dial.name for dial in dials_for(kind, regression)]
    for name, value in values.items():
        check_choice("dial", name, DIALS)
        DIALS[name].check(value)
        if name not in fitting and value != DIALS[name].default:
            pool = f"The {kind} pool" + " for regression" * regression
            raise ValueError(f"{pool} has no dial {name}. Its dials are {', '.join(fitting)}.")
