"""What a greedy search may spend on its members."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ensprune._checks import check_number
from ensprune.scoring.outputs import Outputs


class Budget:
    """A limit on the total cost of the distinct members. With `max_cost=None` all are free."""

    def __init__(self, outputs: Outputs, max_cost: float | None, fewest: int = 1) -> None:
        self.is_set = max_cost is not None
        self.costs, self.limit = np.zeros(outputs.n_members), math.inf
        if max_cost is None:
            return
        check_number("max_cost", max_cost, 0, whole=False)
        if outputs.costs is None:
            raise ValueError(
                "`max_cost` needs the members' costs, and bare predictions have none to measure. "
                "Give them as `costs`."
            )
        self.costs, self.limit = outputs.costs, max_cost * (1 + 1e-12)  # 0.1 + 0.2 is within 0.3
        if (least := np.sort(self.costs)[:fewest].sum()) > self.limit:
            cheapest = "member costs" if fewest == 1 else f"{fewest:,} members cost"
            raise ValueError(
                f"max_cost is {max_cost:,.10g}, but the cheapest {cheapest} {least:,.10g}."
            )

    def spent(self, members: Sequence[int] | NDArray[np.intp]) -> float:
        return float(self.costs[np.unique(members).astype(np.intp)].sum()) if self.is_set else 0.0

    def left(self, members: Sequence[int] | NDArray[np.intp]) -> float:
        return self.limit - self.spent(members)

    def affordable(
        self, members: Sequence[int], among: NDArray[np.intp], then: int = 0
    ) -> NDArray[np.intp]:
        """Those of `among` that can join `members` and leave enough for `then` more of them."""
        if not self.is_set:
            return among
        costs = np.where(np.isin(among, members), 0, self.costs[among])
        if then:
            cheapest = np.sort(costs)[: then + 1]
            costs = np.maximum(costs, cheapest[-1]) + cheapest[:-1].sum()
        return among[costs <= self.left(members)]

    def front(self, order: NDArray[np.intp], size: int, *, exactly: bool = False) -> list[int]:
        """Up to `size` members from the front of `order`, passing over those that cost too much."""
        if not self.is_set:
            return order[:size].tolist()
        members: list[int] = []
        while len(members) < size:
            order = self.affordable(members, order, size - len(members) - 1 if exactly else 0)
            if not len(order):
                break
            members, order = [*members, int(order[0])], order[1:]
        return members

    def details(self, members: Sequence[int] | NDArray[np.intp]) -> dict[str, float]:
        """What a result says of its cost."""
        return {"cost": self.spent(members)} if self.is_set else {}
