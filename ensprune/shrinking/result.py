"""`shrink`, and what it returns."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator

from ensprune._checks import as_seed, check_choice, check_number
from ensprune._generators import completed, relayed
from ensprune._io import html_facts
from ensprune._pickles import Versioned
from ensprune._types import Seed
from ensprune._words import in_bytes
from ensprune.ensembles.model_files import MODEL_SUFFIXES, Table
from ensprune.runs.rows import Rows, SplitKind
from ensprune.runs.unseen import new_rows
from ensprune.scoring.metrics import MetricLike
from ensprune.shrinking.choice import Shrunk
from ensprune.shrinking.frontier import Frontier, Point
from ensprune.shrinking.judging import report_on
from ensprune.shrinking.report import ShrinkReport
from ensprune.shrinking.search import forest_members, frontier_steps
from ensprune.shrinking.sizes import as_bytes

Teller = Callable[[str, float], object]


@dataclass(frozen=True, eq=False, repr=False)
class ShrinkResult(Versioned):
    """The chosen small model, among all that were tried. To ship it, save `model` alone."""

    _frontier: Frontier
    _point: Point
    _budget: int
    _max_loss: float | None = None
    _seen: tuple[Rows, ...] = ()

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"_seen": ()}  # a file must not carry the user's rows

    def __repr__(self) -> str:
        sizes = f"{in_bytes(self.full_n_bytes)} to {in_bytes(self.n_bytes)}"
        return f"ShrinkResult({sizes}, by {self.strategy!r})"

    def _repr_html_(self) -> str:
        facts = {
            "Forest": in_bytes(self.full_n_bytes),
            "Small model": f"{in_bytes(self.n_bytes)}, by the strategy {self.strategy!r}",
            "What was lost": "Call .report(X_test, y_test) to judge it on new rows.",
        }
        return html_facts(facts | ({"Notes": " ".join(self.notes)} if self.notes else {}))

    @property
    def model(self) -> BaseEstimator:
        """It reads what the forest reads, and is made of scikit-learn's own classes."""
        return self._point.model

    @property
    def n_bytes(self) -> int:
        """The length of its file: by default, `len(pickle.dumps(model))`."""
        return self._point.n_bytes

    @property
    def full_n_bytes(self) -> int:
        """The same for the forest."""
        return self._frontier.whole.n_bytes

    @property
    def strategy(self) -> str:
        """What made the model: "members", "trim", "student" or "retrain"."""
        return self._point.strategy

    @property
    def frontier(self) -> pd.DataFrame:
        """Every candidate's strategy, n_bytes, n_trees, n_splits and selection_score."""
        return self._frontier.table()

    @property
    def notes(self) -> tuple[str, ...]:
        """How the rows were split, why the metric was chosen, and how the size was settled."""
        return (*self._frontier.notes, *filter(None, [self._shrunk.sizing]))

    @property
    def _shrunk(self) -> Shrunk:
        return Shrunk(self._frontier, self._point, self._budget, self._max_loss)

    def report(
        self,
        X_test: Table,
        y_test: ArrayLike,
        *,
        sample_weight: ArrayLike | str | None = None,
        groups: ArrayLike | str | None = None,
        assume_unseen: bool = False,
    ) -> ShrinkReport:
        """Judge and time the small model beside the forest, whole trees and the other strategies.

        Args:
            X_test: Rows that neither the forest nor `shrink` has seen. Copies of those are left
                out, and a shared id is refused.
            y_test: Their labels or numbers.
            sample_weight, groups, assume_unseen: As for `shrink`, of these rows.

        Returns:
            The report. Print it, show it in a notebook, or call its `to_dict` or `save`.
        """
        how: dict[str, Any] = {"sample_weight": sample_weight, "groups": groups}
        regression = self._frontier.target.classes is None
        test = Rows.of((X_test, y_test), **how, regression=regression, only_test=True)
        notes = []
        for seen in () if assume_unseen else self._seen:
            notes.append((test := new_rows(test, seen)).note)
        return report_on(self._shrunk, test, assume_unseen=assume_unseen, notes=notes)


def shrink(
    fitted_forest: BaseEstimator,
    X_unseen: Table,
    y_unseen: ArrayLike,
    max_bytes: int | str | None = None,
    max_loss: float | None = None,
    metric: MetricLike | None = None,
    strategy: str = "auto",
    train: tuple[Table, ArrayLike] | tuple[Table, ArrayLike, ArrayLike] | None = None,
    random_state: Seed = None,
    *,
    sample_weight: ArrayLike | str | None = None,
    groups: ArrayLike | str | None = None,
    split: SplitKind = "auto",
    kinds: Mapping[str, str] | None = None,
    pos_label: Hashable = None,
    assume_unseen: bool = False,
    file_format: str = ".joblib",
    progress: Teller | None = None,
) -> ShrinkResult:
    """The best small model that can be found in place of a forest.

    Args:
        fitted_forest: A random forest or extra trees, for classes or numbers, alone or at the end
            of a Pipeline. It is not changed. Its weights and its criterion carry over.
        X_unseen: Rows that the forest did not train on, on which the candidates are compared.
            Without `train`, the candidates learn from half of them and are compared on the rest.
        y_unseen: Their labels or numbers.
        max_bytes: The most that the model's file may take: a number, or text such as "50kB".
        max_loss: In place of a budget, take the smallest model that can be shown to lose at most
            so many points of a score, or per cent of a loss.
        metric: By default accuracy, or RMSE, unless the forest was told to care for something
            else, or accuracy would hide a rare class.
        strategy: "members", "trim", "student" or "retrain". "auto" tries them all, and keeps to
            "trim", or to "members" where 30 of them fit, unless another is better beyond noise.
        train: The forest's own training rows, as (X, y) or (X, y, weights). The candidates then
            learn from them, and "retrain" needs them.
        random_state: Seeds the synthetic rows and the sharing out of the unseen ones.
        sample_weight, groups, split, kinds, pos_label, assume_unseen: As for `prune`.
        file_format: In which bytes are counted: ".joblib", ".pkl", ".skops" or ".onnx".
        progress: Called now and then with what is being done and the share that is done.

    Returns:
        The model, its size and strategy, and the whole frontier.

    Raises:
        ValueError: If the model is no forest, if it has seen the rows, or if the budget cannot
            be met.
    """
    limit = Limit.of(max_bytes, max_loss)
    how: dict[str, Any] = {"regression": forest_members(fitted_forest).regression, "kinds": kinds}
    roles: dict[str, Any] = {"sample_weight": sample_weight, "groups": groups, "split": split}
    unseen = Rows.of((X_unseen, y_unseen), **how, **roles, pos_label=pos_label, fitted=True)
    seen = None
    if train is not None:
        if not (isinstance(train, tuple | list) and len(train) in (2, 3)):
            raise ValueError("`train` must be the pair (X, y) of the forest's own training rows.")
        weights = (
            train[2]
            if len(train) == 3
            else sample_weight
            if isinstance(sample_weight, str)
            else None
        )
        seen = Rows.of(
            (train[0], train[1]), **how, sample_weight=weights, split="random", only_test=True
        )
    options = {"metric": metric, "assume_unseen": assume_unseen, "file_format": file_format}
    return limit.shrink(
        fitted_forest, unseen, seen, strategy, progress, seed=as_seed(random_state), **options
    )


@dataclass(frozen=True)
class Limit:
    """A budget in bytes, or a tolerated loss."""

    max_bytes: int | None
    max_loss: float | None

    @classmethod
    def of(cls, max_bytes: int | str | None, max_loss: float | None) -> Limit:
        if (max_bytes is None) == (max_loss is None):
            raise ValueError(
                'Give either a budget, such as `max_bytes="50kB"`, or a tolerance, such as '
                "`max_loss=1`."
            )
        check_number("`max_loss`", max_loss or 0, 0, whole=False)
        return cls(None if max_bytes is None else as_bytes(max_bytes), max_loss)

    def shrink(
        self,
        forest: Any,
        unseen: Rows,
        train: Rows | None,
        strategy: str,
        progress: Teller | None,
        **options: Any,
    ) -> ShrinkResult:
        """`options` are those of `frontier_steps`."""
        check_choice("`file_format`", options["file_format"], MODEL_SUFFIXES)
        work = frontier_steps(
            forest, unseen, train, max_bytes=self.max_bytes, strategy=strategy, **options
        )
        frontier = completed(relayed(work, lambda step: progress(*step)) if progress else work)
        budget = self.max_bytes or frontier.budget_for(self.max_loss or 0, strategy)
        point, seen = frontier.choose(budget, strategy), tuple(filter(None, (unseen, train)))
        return ShrinkResult(frontier, point, budget, self.max_loss, seen)
