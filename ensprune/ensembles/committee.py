"""How weighted members make one prediction."""

from __future__ import annotations

import warnings
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.calibration import CalibratedClassifierCV
from sklearn.frozen import FrozenEstimator

from ensprune._checks import as_weights
from ensprune._compat import take_rows
from ensprune._labels import label_codes
from ensprune.ensembles.export import join, with_threshold
from ensprune.ensembles.members import FORESTS, Members, Voting
from ensprune.ensembles.portable import portable_copy
from ensprune.ensembles.shares import ballot_shares, vote_shares


@dataclass(frozen=True, eq=False, repr=False)
class Committee:
    """Some members of a fitted ensemble, their weights, and the rule by which they decide.

    Attributes:
        calibrator: Their joined model under a fitted calibration, once `calibrated` has made it.
    """

    members: Members
    weights: NDArray[np.float64]
    voting: Voting
    calibrator: Any = None

    @classmethod
    def of(
        cls,
        pool: Members,
        kept: ArrayLike | None = None,
        weights: ArrayLike | None = None,
        voting: Voting | None = None,
    ) -> Committee:
        """With no `voting`, they decide as in their own model: by its rule and its vote weights."""
        members = pool if kept is None else pool.take(kept)
        checked = as_weights(weights, len(members))
        if voting is None:
            return cls(members, checked * members.weights, pool.voting)
        return cls(members, checked, voting)

    def calibrated(self, X: Any, y: ArrayLike, sample_weight: Any = None) -> Committee:
        """This committee, with its model's calibration, if it had one, refitted on unseen rows."""
        if self.members.calibration is None:
            return self
        classes = self.members.classes
        codes = label_codes(y, classes)
        if absent := np.delete(classes, codes[codes >= 0]).tolist():
            raise ValueError(
                f"The model's calibration must be refitted on the selection rows, but none has the "
                f"class {absent[0]!r}. Add rows of it, or prune the model inside the calibration."
            )
        rows = np.flatnonzero(codes >= 0)
        every = np.arange(len(rows))  # a frozen model needs no folds, and a class may be too small
        calibrator = CalibratedClassifierCV(
            FrozenEstimator(self._joined), method=self.members.calibration, cv=[(every, every)]
        )
        weights = None if sample_weight is None else sample_weight[rows]
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*sample weights will only be used for the calib")
            calibrator.fit(take_rows(X, rows), classes[codes[rows]], weights)
        return replace(self, calibrator=calibrator.set_params(cv=None))

    @property
    def is_plain_mean(self) -> bool:
        """Whether a table of the members' outputs gives its answers, with no step after them."""
        return self.calibrator is None and self.members.link is None

    @property
    def notes(self) -> list[str]:
        """What a user should know about how it differs from its model."""
        if self.calibrator is None:
            return []
        return [
            f"The model's {self.members.calibration} calibration was refitted on the selection "
            "rows, because the kept members' probabilities differ from the whole pool's."
        ]

    def outputs(self, X: Any) -> NDArray[np.float64]:
        """Probabilities, (rows, classes), smoothed for a hard vote; or numbers, (rows,)."""
        if self.members.link is not None:
            inner = replace(self, members=replace(self.members, link=None))
            return self.members.linked(inner.outputs(X))
        if self.members.regression:
            return self.members.tally(X, self.weights, "soft") / self.weights.sum()
        if self.calibrator is not None:
            return self.calibrator.predict_proba(X)
        if self._export_rounds:
            return self._joined.predict_proba(X)
        tally = self.members.tally(X, self.weights, self.voting)
        if self.voting == "soft":
            return vote_shares(tally, self.weights)
        return ballot_shares(tally, self.weights, self.members.doubt)

    def decide(self, shares: NDArray[np.float64]) -> NDArray[np.intp]:
        """Each row's winner, as an index into the classes: the first largest, or by threshold."""
        if self.members.threshold is None:
            return shares.argmax(axis=1)
        value, positive = self.members.threshold
        return np.where(shares[:, positive] >= value, positive, 1 - positive)

    def predict(self, X: Any) -> NDArray[Any]:
        """Each row's label, or its number."""
        outputs = self.outputs(X)
        return outputs if self.members.regression else self.members.classes[self.decide(outputs)]

    def to_sklearn(self) -> Any:
        """The same model in scikit-learn's own classes, sharing nothing with the original."""
        model = self.calibrator or join(self.members, self.weights, self.voting)
        return portable_copy(with_threshold(model, self.members))

    @property
    def _export_rounds(self) -> bool:
        # A forest's export holds its weights in its leaves, which rounds differently from
        # weighing votes. Predicting with the export keeps the two identical.
        return isinstance(self.members.ensemble, FORESTS) and bool((self.weights != 1).any())

    @cached_property
    def _joined(self) -> Any:
        return join(self.members, self.weights, self.voting)
