"""The same work in vectorised NumPy. `codes` is (rows, members), and classes count from 0."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

_CELLS_AT_ONCE = 2**19  # small enough to stay in the processor's cache


def duel_margins(codes: Array, truth: Array, n_classes: int) -> tuple[Array, Array]:
    """Margins (members, rivals, rows) of the true class over each other, and what each needs."""
    rivals = (truth + np.arange(1, n_classes)[:, None]) % n_classes
    ballots = codes.T[:, None]
    margins = (ballots == truth).astype(np.int8) - (ballots == rivals)
    return np.ascontiguousarray(margins), (rivals < truth).astype(np.int8)


def margin_product(codes: Array, truth: Array, n_classes: int, masks: Array) -> Array:
    """Rows right for each subset, by a chunked float32 product of masks and margins."""
    margins, need = (part.astype(np.float32) for part in duel_margins(codes, truth, n_classes))
    flat, step = margins.reshape(len(margins), -1), max(64, _CELLS_AT_ONCE // need.size)
    hits = np.empty(len(masks), dtype=np.int64)
    for start in range(0, len(masks), step):
        sums = masks[start : start + step].astype(np.float32) @ flat
        won: Any = (sums.reshape(-1, *need.shape) >= need).all(axis=1)
        hits[start : start + step] = _count_true(won)
    return hits


def frontier_by_product(codes: Array, truth: Array, n_classes: int) -> Array:
    """The most rows right at each size."""
    numbers = np.arange(1, 2 ** codes.shape[1], dtype=np.uint32)
    hits = margin_product(codes, truth, n_classes, _masks(numbers, codes.shape[1]))
    return _best_by_size(numbers, hits)


def frontier_by_halves(codes: Array, truth: Array, n_classes: int) -> Array:
    """The same by the kernel's own idea: tabulated int8 margins, on contested rows only."""
    right = codes == truth[:, None]
    contested = right.any(axis=1) & ~right.all(axis=1)
    margins, need = duel_margins(codes[contested], truth[contested], n_classes)
    tail, head = _subset_sums(margins[:9]), _subset_sums(margins[9:])
    hits = np.concatenate([_count_true((tail >= rest).all(axis=1)) for rest in need - head])
    numbers = np.arange(1, len(hits), dtype=np.uint32)
    return _best_by_size(numbers, hits[1:] + right.all(axis=1).sum())


def reduce_error_by_tally(codes: Array, truth: Array, n_classes: int, size: int) -> list[int]:
    """Greedy additions, trying every member's vote on top of a running tally."""
    by_accuracy, one_hot = _ranked_one_hot(codes, truth, n_classes, np.int16)
    tally = np.zeros_like(one_hot[0])
    chosen: list[int] = []
    for _ in range(size):
        hits = _count_true((tally + one_hot).argmax(axis=2) == truth)
        hits[chosen] = -1
        chosen.append(int(hits.argmax()))
        tally += one_hot[chosen[-1]]
    return sorted(by_accuracy[chosen])


def reduce_error_by_product(codes: Array, truth: Array, n_classes: int, size: int) -> list[int]:
    """The same, but trying each class once and scoring the members by a matrix product."""
    by_accuracy, one_hot = _ranked_one_hot(codes, truth, n_classes, np.float32)
    tally = np.zeros_like(one_hot[0])
    chosen: list[int] = []
    one_more = np.eye(n_classes, dtype=np.float32)
    for _ in range(size):
        helps = (tally[:, None] + one_more).argmax(axis=2) == truth[:, None]
        hits = one_hot.reshape(len(one_hot), -1) @ helps.ravel().astype(np.float32)
        hits[chosen] = -1
        chosen.append(int(hits.argmax()))
        tally += one_hot[chosen[-1]]
    return sorted(by_accuracy[chosen])


def adp_by_sorting(codes: Array, truth: Array, n_classes: int) -> list[int]:
    """The paper's ADP for up to 32 members, with each level's duplicates sorted out."""
    n_members = codes.shape[1]
    right = (codes == truth[:, None]).astype(np.float64)
    i, j = np.triu_indices(n_members, 1)
    a, d, b = right.T @ right, (1 - right).T @ (1 - right), right.T @ (1 - right)
    ad, bc = (a * d)[i, j], (b * b.T)[i, j]
    q = np.divide(ad - bc, ad + bc, out=((b + b.T)[i, j] == 0) * 1.0, where=ad + bc > 0)
    bits = (1 << np.arange(n_members)[::-1]).astype(np.uint32)
    pairs = (bits[i] | bits[j])[np.argsort(q, kind="stable")[: -(-len(q) // 2)]]
    level, best, record = bits, bits[:1], -1
    while len(level):
        hits = margin_product(codes, truth, n_classes, _masks(level, n_members))
        level = level[np.argsort((-hits).astype(np.int16), kind="stable")]
        if hits.max() <= record:
            break
        best, record, kept = level[:1], hits.max(), level[: -(-len(level) // 2)]
        children = np.sort(np.concatenate([kept[kept & pair == 0] | pair for pair in pairs]))
        level = children[np.diff(children, prepend=np.uint32(0)) > 0][::-1]
    return np.flatnonzero(_masks(best, n_members)[0]).tolist()


def _count_true(table: Array) -> Array:
    return np.bitwise_count(np.packbits(table, axis=1)).sum(axis=1, dtype=np.int32)


def _masks(numbers: Array, n_members: int) -> Array:
    bits = np.unpackbits(numbers.astype(">u4").view(np.uint8)).reshape(-1, 32)
    return bits[:, 32 - n_members :]


def _subset_sums(margins: Array) -> Array:
    sums = np.zeros_like(margins[:1])
    for margin in margins:
        sums = np.concatenate([sums, sums + margin])
    return sums


def _best_by_size(numbers: Array, hits: Array) -> Array:
    best = np.zeros(int(numbers[-1]).bit_count() + 1, dtype=hits.dtype)
    np.maximum.at(best, np.bitwise_count(numbers), hits)
    return best[1:]


def _ranked_one_hot(codes: Array, truth: Array, n_classes: int, dtype: type) -> tuple[Array, Array]:
    by_accuracy = np.argsort(-(codes == truth[:, None]).sum(axis=0), kind="stable")
    return by_accuracy, np.eye(n_classes, dtype=dtype).take(codes.T[by_accuracy], axis=0)
