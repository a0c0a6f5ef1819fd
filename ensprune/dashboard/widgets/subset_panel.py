"""One subset on a page: who is in it, and how its score comes about."""

import numpy as np
from numpy.typing import ArrayLike

from ensprune._words import counted
from ensprune.dashboard.widgets.charts import chart
from ensprune.dashboard.widgets.equations import show_score
from ensprune.dashboard.widgets.text import escape
from ensprune.diversity.rows import rows_by_support
from ensprune.figures.rows import support_figure
from ensprune.runs.kept import as_shares
from ensprune.scoring.objective import Table
from ensprune.scoring.votes import Votes


def name_members(votes: Table, members: ArrayLike, weights: ArrayLike | None = None) -> str:
    """The members' names as Markdown, each with its share of the weight unless all are equal."""
    names = [escape(votes.member_names[member]) for member in np.asarray(members)]
    if weights is not None and len(set(shares := as_shares(weights))) > 1:
        names = [f"{name} ({share:.1%})" for name, share in zip(names, shares, strict=True)]
    return ", ".join(names)


def show_arithmetic(votes: Votes, members: ArrayLike, weights: ArrayLike | None = None) -> None:
    """The selection rows by their votes for the true class, and the accuracy that follows."""
    right = rows_by_support(votes, members, weights)["right"]
    show_score(right[right > 0].tolist(), votes.n_rows)
    chart(
        support_figure(votes, members, weights),
        key="support",
        caption=f"The true class wins the vote on {right.sum():,} of the "
        f"{counted(votes.n_rows, 'selection row')}. A tie goes to the first class.",
    )
