"""Asking the members one at a time, and stopping when the vote is settled."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from ensprune._checks import as_amounts, check_choice, check_number
from ensprune._compat import take_rows
from ensprune._io import write_atomically
from ensprune._pickles import Versioned
from ensprune._types import Floats, Indices
from ensprune.ensembles.adapters import members_of
from ensprune.ensembles.members import Members
from ensprune.kernels.exits import add_and_settle
from ensprune.scoring.metrics import MetricLike
from ensprune.scoring.objective import Objective, Table, check_outputs
from ensprune.scoring.panels import answer_key
from ensprune.scoring.votes import Votes

FORMAT, VERSION = "ensprune early exit", 1
THRESHOLDS = np.unique([0, *(float(f"{c:.2g}") for c in np.geomspace(0.002, 1, 125))])

# From a member's place in the order and some rows to its shares of their classes.
Ask = Callable[[int, Indices], Floats]


@dataclass(frozen=True, eq=False)
class ExitPolicy(Versioned):
    """Whom to ask, in which order, and when to stop. Make one with `early_exit` or `load`.

    After each member, the vote stops if the leading class is ahead of the next by more than the
    `rest` of the weight, or by more than `threshold * asked**bend * rest**(1 - bend)`, where
    `asked` is the weight so far.

    Attributes:
        names: The members, in the order in which they are asked.
        weights: The vote weight of each.
        threshold: From 0 to 1. At 1, no answer can change.
        classes: The labels, of which the first wins a tie; None for open answers.
        rule: "vote" if a member gives a label, or "mean" if it gives probabilities.
        bend: 0 suits a few unequal members. 0.5 suits many equal ones: the lead that is needed
            then follows the standard error of a poll, so early agreement counts for more.
    """

    names: tuple[str, ...]
    weights: tuple[float, ...]
    threshold: float
    classes: tuple[Any, ...] | None
    rule: Literal["vote", "mean"] = "vote"
    bend: float = 0.0
    _members: Members | None = field(default=None, repr=False)

    @property
    def needed(self) -> Floats:
        """The lead to exceed after each member."""
        return self._bars([self.threshold])[:, 0]

    def apply(self, table: Table) -> tuple[NDArray[Any], NDArray[np.int64]]:
        """Replay the policy on what the members said.

        Args:
            table: Their votes or probabilities. Members are found by name.

        Returns:
            Each row's label, which is None if nobody answered, and how many members it asked.
        """
        (answers,), (asked,) = self._replay(table, [self.threshold])
        labels = table.labels(answers) if isinstance(table, Votes) else table.classes[answers]
        return labels, asked.astype(np.int64)

    def predict(self, X: Any) -> NDArray[Any]:
        """Ask each fitted member about the undecided rows only.

        Args:
            X: The rows, as the model takes them.

        Returns:
            Each row's label.
        """
        if (members := self._members) is None:
            raise ValueError(
                "This policy knows only its members' names. Use `decide`, or give it the fitted "
                "model: ExitPolicy.load(path, model)."
            )
        X, soft, one_hot = members.prepare(X), self.rule == "mean", np.eye(len(members.classes))
        n_rows = X.shape[0] if hasattr(X, "shape") else len(X)

        def ask(place: int, rows: Indices) -> Floats:
            part = X
            if len(rows) < n_rows:
                part = X.take(rows, axis=0) if isinstance(X, np.ndarray) else take_rows(X, rows)
            said = members._ask(members.items[place], part, soft)
            return said if soft else one_hot.take(said, axis=0)

        return members.classes[self._walk(ask, n_rows, len(one_hot), [self.threshold])[0][0]]

    def decide(self, ask: Callable[[str], Any]) -> Any:
        """Settle one case, live.

        Args:
            ask: Takes a member's name, and returns its answer. None, or anything that is not one
                of `classes`, is an abstention. Under the rule "mean", it returns the probability
                of each of `classes`.

        Returns:
            The label, or None if every member abstained.
        """
        return list(self._arrivals(ask))[-1]["leader"]

    def arrivals(self, table: Table, row: int) -> pd.DataFrame:
        """One row's votes as they arrive.

        Args:
            table: As for `apply`.
            row: The row's position in it.

        Returns:
            A line for each member that is asked: its name and `answer`, the `leader` so far and its
            `lead`, the lead that is `needed` to stop, and the `rest` of the weight.
        """
        case = table.take(rows=[row])
        policy = self if self.classes is None else replace(self, classes=tuple(case.classes))
        said = case.predict if self.rule == "vote" else case.bare().blend
        return pd.DataFrame(policy._arrivals(lambda name: said([name])[0]))

    def curve(self, table: Table, metric: MetricLike | None = None) -> pd.DataFrame:
        """What each threshold would save, and what it would lose.

        Args:
            table: As for `apply`.
            metric: A metric of labels; by default accuracy.

        Returns:
            A line for each `threshold`, from 1 down: the mean number of members `asked`, the share
            of the answers that have `changed`, and the `score`.
        """
        (answers, asked), target = self._replay(table, THRESHOLDS), table.target
        judge = Objective.of(table, metric or "accuracy").metric
        columns = {
            "threshold": THRESHOLDS,
            "asked": [target.mean(line) for line in asked],
            "changed": [target.mean(line != answers[-1]) for line in answers],
            "score": [judge.score(target, as_blend(line, table.n_classes)) for line in answers],
        }
        return pd.DataFrame(columns)[::-1].reset_index(drop=True)

    def to_json(self) -> str:
        """The text that `save` writes."""
        held = {key: getattr(self, key) for key in ("rule", "classes", "threshold", "bend")}
        members = [{"name": n, "weight": w} for n, w in zip(self.names, self.weights, strict=True)]
        return json.dumps({"format": FORMAT, "version": VERSION, **held, "members": members})

    def save(self, path: str | Path) -> None:
        """Write the names, the weights and the threshold as JSON.

        Args:
            path: The file.
        """
        write_atomically(Path(path), f"{self.to_json()}\n".encode())

    @classmethod
    def load(cls, path: str | Path, model: Any = None) -> ExitPolicy:
        """Read what `save` wrote.

        Args:
            path: The file.
            model: The fitted ensemble that the policy was made from, if `predict` is to ask it.

        Returns:
            The policy.
        """
        try:
            saved = json.loads(Path(path).read_bytes())
            check_choice("format", saved["format"], [FORMAT])
            if saved["version"] > VERSION:
                raise ValueError(f"it is of version {saved['version']}, so upgrade ensprune")
            names, weights = zip(*((m["name"], m["weight"]) for m in saved["members"]), strict=True)
            as_amounts("weight", weights, len(names), "member")
            for name in ("threshold", "bend"):
                check_number(name, saved[name], 0, 1, whole=False)
            check_choice("rule", saved["rule"], ("vote", "mean"))
            classes = saved["classes"] and tuple(saved["classes"])
        except (KeyError, TypeError, ValueError) as error:
            cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error).rstrip(".")
            raise ValueError(f"{path} cannot be read as a policy of early exit: {cause}.") from None
        members = None if model is None else _named(members_of(model), names)
        return cls(
            names, weights, saved["threshold"], classes, saved["rule"], saved["bend"], members
        )

    def _rests(self) -> Floats:
        """The weight that is still to come after each member."""
        return np.append(np.cumsum(self.weights[:0:-1])[::-1], 0)

    def _bars(self, thresholds: ArrayLike) -> Floats:
        """The lead to exceed after each member, (members, thresholds)."""
        asked, rest = np.cumsum(self.weights)[:, np.newaxis], self._rests()[:, np.newaxis]
        return np.minimum(rest, np.asarray(thresholds) * asked**self.bend * rest ** (1 - self.bend))

    def _replay(self, table: Table, thresholds: ArrayLike) -> tuple[NDArray[Any], NDArray[Any]]:
        check_outputs(table)
        if rule_of(table) != self.rule:
            given = "labels, as Votes" if self.rule == "vote" else "probabilities, as Predictions"
            raise ValueError(f"This policy was made from the members' {given}. Give it the same.")
        order, bare = table._indices(self.names), table.bare()

        def ask(place: int, rows: Indices) -> Floats:
            said = bare.take(rows, order[[place]])
            return said.tally(weights=[1]) if isinstance(said, Votes) else said.blend()

        return self._walk(ask, table.n_rows, table.n_classes, thresholds)

    def _walk(
        self, ask: Ask, n_rows: int, n_classes: int, thresholds: ArrayLike
    ) -> tuple[NDArray[Any], NDArray[Any]]:
        """Under each of the ascending thresholds, each row's class and the members that it asks."""
        bars = self._bars(thresholds)
        bars[-1] = -1  # the last member settles even a tie
        answers, asked = np.zeros((2, bars.shape[1], n_rows), dtype=np.uint16)
        rows, passed = np.arange(n_rows), np.zeros(n_rows, int)
        tally = np.zeros((n_rows, n_classes))
        for place, weight in enumerate(self.weights):
            shares = np.ascontiguousarray(ask(place, rows), dtype=np.float64)
            rows = add_and_settle(
                shares, float(weight), bars[place], place + 1, rows, tally, passed, answers, asked
            )
            if not len(rows):
                break
        return answers, asked

    def _arrivals(self, ask: Callable[[str], Any]) -> Iterator[dict[str, Any]]:
        tally: dict[Any, float] = defaultdict(float)  # by what settles a tie
        labels: dict[Any, Any] = dict(enumerate(self.classes or ()))
        for name, weight, rest, needed in zip(
            self.names, self.weights, self._rests(), self.needed, strict=True
        ):
            answer = ask(name)
            if self.rule == "mean":
                shares = as_amounts(f"The answer of {name}", answer, len(labels), "label")
                answer = labels[int(shares.argmax())]
                for key, share in enumerate(shares):
                    tally[key] += weight * share
            elif (key := self._key(answer)) is not None:
                tally[key] += weight
                labels.setdefault(key, answer)
            leader = labels.get(min(tally, key=lambda key: (-tally[key], key), default=None))
            first, second, *_ = [*sorted(tally.values(), reverse=True), 0.0, 0.0]
            lead = first - second
            state = {"leader": leader, "lead": lead, "needed": needed, "rest": rest}
            yield {"member": name, "answer": answer, **state}
            if lead > needed:
                return

    def _key(self, answer: Any) -> Any:
        """The place of the class that it names, as written or else in any case."""
        if (key := answer_key(answer)) is None or self.classes is None:
            return key
        if answer in self.classes:
            return self.classes.index(answer)
        return next((i for i, label in enumerate(self.classes) if answer_key(label) == key), None)


def as_blend(answers: NDArray[Any], n_classes: int) -> Floats:
    """Classes as a metric of labels reads them. No answer has no share."""
    return np.eye(n_classes + 1, n_classes)[answers]


def rule_of(table: Table) -> Literal["vote", "mean"]:
    return "vote" if isinstance(table, Votes) else "mean"


def _named(pool: Members, names: tuple[str, ...]) -> Members:
    places = {name: place for place, name in enumerate(pool.names)}
    if lacking := [name for name in names if name not in places]:
        raise ValueError(f"The policy asks {lacking[0]!r}, which is no member of this model.")
    return pool.take([places[name] for name in names])
