"""The accuracy of many weighted votes at once.

Only the wrong votes are visited: the true class has whatever weight they leave. Abstentions are
tallied as a last class, which is no rival. Sums run in a fixed order, so the counts are the same on
every processor.
"""

import numpy as np

from ensprune.kernels._jit import kernel


class WeightedScorer:
    """Counts the rows that each of a batch of non-negative weightings gets right."""

    def __init__(self, codes: np.ndarray, truth: np.ndarray, n_classes: int) -> None:
        rows, members = np.nonzero(codes != truth[:, None])
        self._starts = np.searchsorted(rows, np.arange(len(truth) + 1))
        self._members = members.astype(np.uint32)
        self._labels = codes[rows, members].astype(np.uint32)
        self._truth = truth.astype(np.int64)
        self._n_classes = n_classes

    def __call__(self, weights: np.ndarray) -> np.ndarray:
        """`weights` is (weightings, members). A tie goes to the lowest class."""
        by_member = np.ascontiguousarray(weights.T, dtype=np.float64)
        hits = np.zeros(len(weights), dtype=np.int64)
        tally = np.zeros((self._n_classes + 1, len(weights)))
        _count(self._starts, self._members, self._labels, self._truth, by_member, tally, hits)
        return hits


@kernel
def _count(
    starts: np.ndarray,
    members: np.ndarray,
    labels: np.ndarray,
    truth: np.ndarray,
    weights: np.ndarray,
    tally: np.ndarray,
    hits: np.ndarray,
) -> None:
    n_classes, batch = tally.shape
    total, support, right = np.zeros(batch), np.zeros(batch), np.ones(batch, dtype=np.int64)
    voted = np.zeros(n_classes, dtype=np.bool_)
    for member in range(len(weights)):
        for b in range(batch):
            total[b] += weights[member, b]
    for row in range(len(truth)):
        for vote in range(starts[row], starts[row + 1]):
            label, member = labels[vote], members[vote]
            voted[label] = True
            for b in range(batch):
                tally[label, b] += weights[member, b]
        for b in range(batch):
            support[b], right[b] = total[b], 1
        for rival in range(n_classes):
            if voted[rival]:
                for b in range(batch):
                    support[b] -= tally[rival, b]
        if voted[-1]:  # the true class needs a vote, and not just what rounding leaves
            for b in range(batch):
                right[b], tally[-1, b] = support[b] > 1e-12 * total[b], 0
            voted[-1] = False
        for rival in range(n_classes):
            if voted[rival]:
                wins_ties = truth[row] < rival
                for b in range(batch):
                    lead = support[b] - tally[rival, b]
                    right[b] &= (lead > 0) | (wins_ties & (lead == 0))
                    tally[rival, b] = 0
                voted[rival] = False
        for b in range(batch):
            hits[b] += right[b]
