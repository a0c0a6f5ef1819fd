"""The ROC AUC of many subsets, exactly, without sorting.

The rarer class's scores are dealt into bins that hold about one each. A score of the other class
then outranks all in the bins below its own, and is compared with the few that are left.
"""

import numpy as np

from ensprune.kernels._jit import inlined, kernel
from ensprune.kernels.blends import add_scaled, weighted_total

_BINS_PER_ROW = 2
_WINDOW = 3  # scores that are compared without asking how many the bin holds
_MOST_CROWDING = 12  # scores in the bin of an average score, beyond which sorting is faster
_MARGIN = 1e-7  # keeps the logit of 0 and of 1 finite


@kernel
def pairs_won(
    values: np.ndarray, n_rare: int, base: np.ndarray, members: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """For each subset added to `base`, the pairs in which a common row outranks a rare one.

    `values` is (members, rows), with the rare class's rows first. A tie counts as half. From the
    first subset whose scores crowd into few bins, the answers are NaN.
    """
    n_rows, n_bins = values.shape[1], _BINS_PER_ROW * n_rare + 3
    start, scores, last = weighted_total(values, base), np.empty(n_rows), members.shape[1] - 1
    bins, starts = np.empty(n_rows, np.int32), np.empty(n_bins + 2, np.uint32)
    dealt, won = np.full(n_rare + _WINDOW, np.inf), np.full(len(members), np.nan)
    for subset in range(len(members)):
        total = base.sum() + weights[subset].sum()
        if total <= 0:
            continue
        rest = start.copy() if last else start
        for place in range(last):
            add_scaled(rest, weights[subset, place], values[members[subset, place]])
        output, weight = values[members[subset, last]], weights[subset, last]
        for row in range(n_rows):
            scores[row] = (rest[row] + weight * output[row]) / total
        _find_bins(scores, n_rare, n_bins, bins)
        if not _deal(scores[:n_rare], bins, starts, dealt):
            break
        won[subset] = _count_below(scores[n_rare:], bins[n_rare:], starts, dealt) / 2
    return won


@kernel
def _find_bins(scores: np.ndarray, n_rare: int, n_bins: int, bins: np.ndarray) -> None:
    """Bins of even width in the logit, as probabilities crowd near 0 and 1. The ends stay empty."""
    for row in range(len(scores)):
        share = scores[row]
        bins[row] = _rough_log(share + _MARGIN) - _rough_log(1 + _MARGIN - share)
    low = high = bins[0]
    for row in range(n_rare):
        low, high = min(low, bins[row]), max(high, bins[row])
    factor, last = np.float32((n_bins - 3) / (high - low + 1)), np.float32(n_bins - 1)
    for row in range(len(scores)):
        place = np.float32(np.int32(bins[row] - low)) * factor + np.float32(1)
        bins[row] = np.int32(min(max(place, np.float32(0)), last))


@inlined
def _rough_log(value: float) -> np.int32:
    """The bits of a float rise with it, about as its logarithm does."""
    return np.float32(value).view(np.int32)


@kernel
def _deal(scores: np.ndarray, bins: np.ndarray, starts: np.ndarray, dealt: np.ndarray) -> bool:
    """Put the scores in the order of their bins, and note where each bin starts."""
    starts[:] = 0
    crowding = 0
    for row in range(len(scores)):
        starts[np.uint32(bins[row])] += 1
        crowding += int(starts[np.uint32(bins[row])])
    if 2 * crowding > _MOST_CROWDING * len(scores):
        return False
    end = np.uint32(0)
    for place in range(len(starts)):
        end += starts[place]
        starts[place] = end
    for row in range(len(scores)):
        own = np.uint32(bins[row])
        free = np.uint32(starts[own] - np.uint32(1))
        starts[own], dealt[free] = free, scores[row]
    return True


@kernel
def _count_below(
    scores: np.ndarray, bins: np.ndarray, starts: np.ndarray, dealt: np.ndarray
) -> int:
    """Twice the dealt scores below each of `scores`, and once those that equal it, in all."""
    count = 0
    for row in range(len(scores)):
        score, place = scores[row], np.uintp(np.uint32(bins[row]))
        first, end = np.uintp(starts[place]), np.uintp(starts[place + np.uintp(1)])
        count += 2 * int(np.intp(first))
        for step in range(_WINDOW):  # what lies past the bin is higher, and adds nothing
            other = dealt[first + np.uintp(step)]
            count += (other < score) + (other <= score)
        for rest in range(first + np.uintp(_WINDOW), end):
            count += (dealt[rest] < score) + (dealt[rest] <= score)
    return count
