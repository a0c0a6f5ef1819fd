"""The small model that was chosen, and why."""

from __future__ import annotations

from typing import NamedTuple

from ensprune.runs.intervals import loss_words
from ensprune.shrinking.frontier import Frontier, Point
from ensprune.shrinking.strategies import STRATEGIES


class Shrunk(NamedTuple):
    """The point that was chosen, for a budget that was given or that `max_loss` settled."""

    frontier: Frontier
    point: Point
    budget: int
    max_loss: float | None = None

    @property
    def sizing(self) -> str:
        """How `max_loss` settled the budget, if it did."""
        frontier = self.frontier
        if self.max_loss is None:
            return ""
        if self.point is frontier.whole:
            return (
                f"The forest is kept whole, as no smaller model {frontier.shortfall(self.max_loss)}"
            )
        return (
            f"That is the smallest size tried that loses at most "
            f"{loss_words(frontier.metric, self.max_loss)}, with 90% confidence, on "
            f"{len(frontier.target.y):,} selection rows."
        )

    @property
    def reason(self) -> str:
        """Why the choice fell as it did, and whether the forest was needed at all."""
        frontier = self.frontier
        rivals, best = frontier.contenders(self.budget), frontier.choose(self.budget)
        title, afresh = STRATEGIES[best.strategy].lower(), rivals.get("retrain")
        if self.point is frontier.whole:
            return self.sizing or "The forest is kept whole, as it fits in the budget."
        if len(rivals) == 1:
            return "No other strategy was tried, or has a model this small."
        if best is afresh:
            text = (
                "Training afresh wins, beyond noise on the selection rows. For a model of this "
                "size you do not need the forest: train a small boosted model."
            )
        elif best is not frontier.usual(rivals):
            text = f"The winner, beyond noise on the selection rows, is {title}."
        else:
            text = f"The default at this size is {title}, and no other beats it beyond noise."
            if afresh and frontier.difference(afresh, best).within_noise:
                text += " Training afresh does as well, as far as the selection rows can tell."
        return "You named another strategy than would be chosen. " * (self.point is not best) + text
