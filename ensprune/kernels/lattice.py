"""One level of the subset lattice: each parent joined with each pair, and no child twice.

A subset is a row of words whose highest bit is member 0, so that a greater row has members that
come first. Both kernels count each child in `histogram`, write out those with at least `floor`
rows right, stop after `limit` children, and return how many they wrote.
"""

import numpy as np

from ensprune.kernels._jit import inlined, kernel
from ensprune.kernels.lanes import leading_zeros, popcount
from ensprune.kernels.narrowing import open_duels
from ensprune.kernels.scoring import FIRST_BIT, count_in, rows_won, rows_won_by_word


@inlined
def _list_members(inside: np.ndarray, outside: np.ndarray, members: np.ndarray) -> int:
    """Write the members that are in one subset and not in another, and count them."""
    count = 0
    for index in range(len(inside)):
        word = inside[index] & ~outside[index]
        while word:
            place = leading_zeros(word)
            members[count] = 64 * index + place
            word ^= FIRST_BIT >> np.uint64(place)
            count += 1
    return count


@kernel
def _close_shared_pairs(
    parents: np.ndarray, index: int, is_pair: np.ndarray, is_open: np.ndarray
) -> None:
    """Close the pairs that would give `parents[index]` a child that an earlier parent has.

    Two parents can share a child only if each has at most two members that the other lacks. That
    finds every duplicate with no set of children, and each parent can be handled on its own.
    """
    mine, theirs = np.empty(2, dtype=np.int64), np.empty(2, dtype=np.int64)
    for earlier in range(index):
        missing = 0
        for word in range(parents.shape[1]):
            missing += popcount(parents[earlier, word] & ~parents[index, word])
        if missing > 2:
            continue
        _list_members(parents[earlier], parents[index], theirs)
        _list_members(parents[index], parents[earlier], mine)
        if missing == 1:
            for third in range(len(is_pair)):
                if is_pair[mine[0], third]:
                    is_open[theirs[0], third] = is_open[third, theirs[0]] = False
        elif is_pair[mine[0], mine[1]]:
            is_open[theirs[0], theirs[1]] = False


@kernel
def children_of_parents(
    start: int,
    stop: int,
    parents: np.ndarray,
    is_pair: np.ndarray,
    margins: np.ndarray,
    need: np.ndarray,
    closes: np.ndarray,
    n_sure: int,
    floor: int,
    limit: int,
    histogram: np.ndarray,
    children: np.ndarray,
    hits: np.ndarray,
) -> int:
    """The new children of `parents[start:stop]`. For any pool, while parents are few."""
    n_members, n_words = len(is_pair), parents.shape[1]
    members, partners = np.empty(n_members, np.int64), np.empty(n_members, np.int64)
    nobody, is_free = np.zeros(n_words, np.uint64), np.empty(n_members, np.bool_)
    after_parent, after_first = np.empty(len(need), np.int32), np.empty_like(need)
    n_written = 0
    for index in range(start, stop):
        is_open = is_pair.copy()
        _close_shared_pairs(parents, index, is_pair, is_open)
        for member in range(n_members):
            is_free[member] = True
        for duel in range(len(need)):
            after_parent[duel] = need[duel]
        for place in range(_list_members(parents[index], nobody, members)):
            is_free[members[place]] = False
            margin = margins[members[place]]
            for duel in range(len(need)):
                after_parent[duel] -= margin[duel]
        open_margins, open_need, open_closes, n_won = open_duels(margins, after_parent, closes)

        for i in range(n_members):
            n_partners = 0
            for j in range(i + 1, n_members if is_free[i] else 0):
                partners[n_partners] = j
                n_partners += is_open[i, j] & is_free[j]
            n_partners = min(n_partners, limit)
            limit -= n_partners
            count_in(open_need, open_margins, i, after_first)
            for place in range(n_partners):
                j = partners[place]
                right = n_sure + n_won + rows_won(open_margins, j, after_first, open_closes)
                histogram[right] += 1
                if right >= floor:
                    for word in range(n_words):
                        children[n_written, word] = parents[index, word]
                    children[n_written, i >> 6] |= FIRST_BIT >> np.uint64(i & 63)
                    children[n_written, j >> 6] |= FIRST_BIT >> np.uint64(j & 63)
                    hits[n_written] = right
                    n_written += 1
    return n_written


@kernel
def mark_subsets(subsets: np.ndarray, n_members: int, bitmap: np.ndarray) -> None:
    """Set one bit for each subset in a map of all 2**n_members."""
    for index in range(len(subsets)):
        number = subsets[index, 0] >> np.uint64(64 - n_members)
        bitmap[number >> np.uint64(6)] |= np.uint64(1) << (number & np.uint64(63))


@kernel
def children_in_bitmap(
    start: int,
    stop: int,
    bitmap: np.ndarray,
    n_members: int,
    pairs: np.ndarray,
    tables: np.ndarray,
    need: np.ndarray,
    closes: np.ndarray,
    n_sure: int,
    floor: int,
    limit: int,
    histogram: np.ndarray,
    children: np.ndarray,
    hits: np.ndarray,
) -> int:
    """The children that fall in `bitmap[start:stop]`. For up to 32 members and many parents.

    Adding a pair to a parent adds a constant to its number, so a pair moves 64 parents at a time,
    and duplicates land on the same bit. The range's length is a power of two that divides `start`.
    """
    length = stop - start
    found = np.zeros(length, dtype=np.uint64)
    for index in range(len(pairs)):
        across, within = pairs[index] >> 6, pairs[index] & 63
        if across & ~(length - 1) & ~start:
            continue
        without_pair = np.uint64(0)
        for bit in range(64):
            without_pair |= np.uint64(bit & within == 0) << np.uint64(bit)
        offset = required = across & (length - 1)
        while offset < length:
            parents = bitmap[np.uintp(start + offset - across)] & without_pair
            found[np.uintp(offset)] |= parents << np.uint64(within)
            offset = (offset + 1) | required

    n_written = 0
    for offset in range(length):
        word = found[offset]
        while word and limit:
            place = leading_zeros(word)
            word ^= FIRST_BIT >> np.uint64(place)
            limit -= 1
            child = np.uint64(64 * (start + offset) + 63 - place) << np.uint64(64 - n_members)
            right = n_sure + rows_won_by_word(child, tables, need, closes)
            histogram[right] += 1
            children[n_written, 0], hits[n_written] = child, right
            n_written += right >= floor
    return n_written
