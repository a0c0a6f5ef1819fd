"""The pruners' definitions, transcribed with loops and exact fractions. Nothing here is clever."""

import math
from collections import Counter
from fractions import Fraction
from itertools import combinations
from statistics import mean, stdev

import numpy as np
from scipy import stats


class Pool:
    def __init__(self, votes):
        self.labels, self.y = votes.codes.T.tolist(), votes.truth.tolist()
        self.M, self.N, self.K = votes.n_members, votes.n_rows, votes.n_classes
        self.members, self.rows = range(self.M), range(self.N)
        self.right = [[int(p[n] == self.y[n]) for n in self.rows] for p in self.labels]
        self.signs = [[2 * right - 1 for right in member] for member in self.right]
        self.tally = [self.count(self.members, n) for n in self.rows]

    def count(self, subset, n):
        counts = [0] * self.K
        for i in subset:
            counts[self.labels[i][n]] += 1
        return counts

    def vote(self, subset):
        return [counts.index(max(counts)) for counts in (self.count(subset, n) for n in self.rows)]

    def hits(self, subset):
        return agreement(self.vote(subset), self.y)

    def unused(self, chosen):
        return [i for i in self.members if i not in chosen]

    def ranked(self, score, among=None):
        among = self.members if among is None else among
        return sorted(among, key=lambda i: (-score(i), -sum(self.right[i]), i))

    def most_accurate(self):
        return self.ranked(lambda i: 0)

    def greedy(self, score):
        chosen = self.most_accurate()[:1]
        while len(chosen) < self.M:
            chosen.append(self.ranked(lambda i: score(chosen, i), self.unused(chosen))[0])
        return chosen

    def share(self, share):
        return max(1, round(share * self.M))

    def best_prefix(self, order, fewest):
        return max((order[:size] for size in range(fewest, len(order) + 1)), key=self.hits)

    def best_subset(self, subsets):
        return min(map(sorted, subsets), key=lambda s: (-self.hits(s), len(s), s))

    def two_largest(self, n):
        return sorted([0, *self.tally[n]], reverse=True)[:2]


def agreement(a, b):
    return sum(p == q for p, q in zip(a, b, strict=True))


def cohen_kappa(a, b):
    observed = Fraction(agreement(a, b), len(a))
    chance = Fraction(sum(a.count(k) * b.count(k) for k in set(a)), len(a) ** 2)
    return 1 if chance == 1 else (observed - chance) / (1 - chance)


def kappa(pool, rank="pairs"):
    if rank == "mean":
        right = pool.right
        return pool.ranked(
            lambda i: -sum(cohen_kappa(right[i], right[j]) for j in pool.unused([i]))
        )
    pairs = combinations(pool.members, 2)
    order = []
    for pair in sorted(pairs, key=lambda pair: cohen_kappa(*(pool.labels[i] for i in pair))):
        order += [i for i in pool.ranked(lambda i: 0, pair) if i not in order]
    return order or [0]


def reduce_error(pool):
    return pool.greedy(lambda chosen, i: pool.hits([*chosen, i]))


def backfitted(pool, size):
    chosen = []
    while len(chosen) < size:
        chosen.append(pool.ranked(lambda i, s=chosen: pool.hits([*s, i]), pool.unused(chosen))[0])
        while swaps := [{*chosen, new} - {old} for old in chosen for new in pool.unused(chosen)]:
            if pool.hits(swapped := pool.best_subset(swaps)) <= pool.hits(chosen):
                break
            chosen = swapped
    return chosen


def complementariness(pool):
    def rescued(chosen, i):
        vote = pool.vote(chosen)
        return sum(pool.right[i][n] for n in pool.rows if vote[n] != pool.y[n])

    return pool.greedy(rescued)


def margin_distance(pool, p=0.075, norm="pool"):
    def closeness(chosen, i):
        size = len(chosen) + 1
        target = 2 * math.sqrt(2 * size) / pool.M if p == "moving" else p
        scale = pool.M if norm == "pool" else size
        margins = [sum(pool.signs[j][n] for j in [*chosen, i]) / scale for n in pool.rows]
        return -round(math.dist(margins, [target] * pool.N), 10)

    return pool.greedy(closeness)


def agob(pool, rule="margin_distance"):
    return pool.best_prefix(globals()[rule](pool), pool.share(0.1))


def orientation_angles(pool):
    signs = np.array(pool.signs)
    e = signs.mean(axis=0)
    r = 1 - e.sum() / (e @ e) * e if e.any() else np.ones(pool.N)
    if np.linalg.norm(r) < 1e-12:
        return [math.pi / 2] * pool.M
    cosines = np.round(signs @ r / (math.sqrt(pool.N) * np.linalg.norm(r)), 12)
    return np.arccos(cosines).tolist()


def pobe(pool):
    angles = orientation_angles(pool)
    order = pool.ranked(lambda i: -angles[i])
    acute = [angle for angle in angles if angle < math.pi / 2]
    if not acute:
        return pool.most_accurate()[: pool.share(0.2)]
    return [i for i in order if angles[i] < mean(acute) - 1e-10] or order[:1]


def boosting(pool):
    weights = uniform = [Fraction(1, pool.N)] * pool.N
    order = []
    while len(order) < pool.M:
        errors = [sum(weights[n] for n in pool.rows if not right[n]) for right in pool.right]
        order.append(pool.ranked(lambda i, errors=errors: -errors[i], pool.unused(order))[0])
        error, right = errors[order[-1]], pool.right[order[-1]]
        if error == 0 or error > Fraction(1, 2):
            weights = uniform
        else:
            weights = [weights[n] / (2 * (1 - error) if right[n] else 2 * error) for n in pool.rows]
    return order


def drep(pool, rho=0.3, stop="size"):
    chosen = pool.most_accurate()[:1]
    while len(chosen) < (pool.share(0.5) if stop == "size" else pool.M):
        vote, unused = pool.vote(chosen), pool.unused(chosen)
        diverse = pool.ranked(lambda i, vote=vote: -agreement(pool.labels[i], vote), unused)
        shortlist = diverse[: math.ceil(Fraction(str(rho)) * len(unused))]
        best = pool.ranked(lambda i: pool.hits([*chosen, i]), shortlist)[0]
        if stop == "no_gain" and pool.hits([*chosen, best]) <= pool.hits(chosen):
            break
        chosen.append(best)
    return chosen


def _by_product(pool, factors):
    """Descending sum of -ln(factor) over the rows right: ascending product, which is exact."""
    return pool.ranked(lambda i: -math.prod(factors[n] for n in pool.rows if pool.right[i][n]))


def moag(pool):
    gaps = [first - second for first, second in map(pool.two_largest, pool.rows)]
    return pool.best_prefix(_by_product(pool, [Fraction(max(gap, 1), pool.M) for gap in gaps]), 1)


def mdep(pool, alpha=0.2):
    part, whole = Fraction(str(alpha)).as_integer_ratio()
    factors = []
    for counts, y in zip(pool.tally, pool.y, strict=True):
        gap = counts[y] - max([0, *counts[:y], *counts[y + 1 :]])
        margin, support = Fraction(max(abs(gap), 1), pool.M), Fraction(max(counts[y], 1), pool.M)
        factors.append(margin**part * support ** (whole - part))
    return _by_product(pool, factors)


def epic(pool):
    def term(i, n):
        (first, second), support = pool.two_largest(n), pool.tally[n][pool.y[n]]
        if not pool.right[i][n]:
            return support - pool.tally[n][pool.labels[i][n]] - first
        return 2 * first - support if support < first else second

    return pool.ranked(lambda i: sum(term(i, n) for n in pool.rows))


def sdacc(pool):
    def gain(chosen, i):
        total, vote = 0, pool.vote(chosen)
        for n in pool.rows:
            t = Fraction(sum(pool.right[j][n] for j in chosen), len(chosen))
            total += 1 - t if pool.right[i][n] else -(1 - t) if vote[n] == pool.y[n] else -t
        return total

    return pool.best_prefix(pool.greedy(gain), 1)


def rre(pool):
    """Each member's weight."""
    if pool.M < 3:
        return {pool.most_accurate()[0]: 1}
    kept = pool.best_prefix(reduce_error(pool), max(2, pool.share(0.1)))[: pool.M - 1]
    worst = min(pool.unused(kept), key=lambda i: sum(pool.right[i]))
    return {**dict.fromkeys(kept, 1), worst: -1}


def caruana(pool, rounds, n_init=0):
    """Each member's weight."""
    picks = pool.most_accurate()[:n_init]
    for _ in range(rounds):
        picks.append(pool.ranked(lambda i: pool.hits([*picks, i]))[0])
    return Counter(pool.best_prefix(picks, max(n_init, 1)))


def df_d(pool, alpha=0.05):
    def double_fault(i, j):
        return Fraction(sum(not (pool.right[i][n] or pool.right[j][n]) for n in pool.rows), pool.N)

    if pool.M == 1:
        return [0]
    faults = [mean(double_fault(i, j) for j in pool.unused([i])) for i in pool.members]
    width = stats.t.ppf(1 - alpha, pool.M - 1) * stdev(faults) / math.sqrt(pool.M)
    return [i for i in pool.members if faults[i] - mean(faults) <= width]


def ep_fp(pool, min_support=0.5):
    right_on = [{n for n in pool.rows if right[n]} for right in pool.right]
    remaining = set.union(*right_on) - set.intersection(*right_on)
    chosen, candidates = [], []
    while True:
        rows, pattern = remaining, []
        while unused := pool.unused(chosen + pattern):
            best = pool.ranked(lambda i, rows=rows: len(rows & right_on[i]), unused)[0]
            needed = math.ceil(Fraction(str(min_support)) * len(remaining)) if pattern else 1
            if len(rows & right_on[best]) < needed:
                break
            rows, pattern = rows & right_on[best], [*pattern, best]
        if not pattern:
            return pool.best_subset(candidates or [pool.most_accurate()[:1]])
        chosen, remaining = chosen + pattern, remaining - rows
        candidates.append(chosen)


def scg_p(pool):
    """Banzhaf scores by visiting every coalition."""
    apart = [sum(pool.N - agreement(a, b) for b in pool.labels) for a in pool.labels]
    weights = np.array([sum(other <= own for other in apart) for own in apart])
    coalitions = np.arange(2**pool.M)[:, None] >> np.arange(pool.M) & 1
    totals, winners = coalitions @ weights, []
    for lower_share in ("0.01", "0.02", "0.05", "0.1", "0.2", "0.3"):
        for upper_share in ("0.4", "0.6", "0.8", "1"):
            lower = math.ceil(Fraction(lower_share) * int(weights.sum()))
            upper = math.floor(Fraction(upper_share) * int(weights.sum()))
            wins = (lower <= totals) & (totals <= upper)
            banzhaf = wins @ (2 * coalitions - 1)  # wins with the player, less wins without
            order = pool.ranked(banzhaf.__getitem__)
            prefixes = [order[: size + 1] for size in pool.members]
            winners += [s for s in prefixes if lower <= weights[s].sum() <= upper][:1]
    return pool.best_subset(winners or [pool.most_accurate()[:1]])


def symmetric_uncertainty(a, b):
    def entropy(labels):
        return -sum(c / len(a) * math.log(c / len(a)) for c in Counter(labels).values())

    apart = entropy(a) + entropy(b)
    return 2 * (apart - entropy(zip(a, b, strict=True))) / apart if apart else 0


def cap(pool, agreement="symmetric_uncertainty"):
    vectors = [*pool.labels, pool.y]
    measure = cohen_kappa if agreement == "kappa" else symmetric_uncertainty
    agree = [[max(float(measure(a, b)), 0) for b in vectors] for a in vectors]

    def merit(subset):
        pairs = sum(agree[i][j] for i in subset for j in subset if i != j)
        return round(sum(agree[i][-1] for i in subset) / math.sqrt(len(subset) + pairs), 10)

    chosen, best = [], []
    while len(chosen) < min(pool.M, len(best) + 5):
        chosen.append(pool.ranked(lambda i: merit([*chosen, i]), pool.unused(chosen))[0])
        if not best or merit(chosen) > merit(best):
            best = list(chosen)
    return best


def _climb(pool, chosen, moves):
    while moves(chosen) and pool.hits(best := max(moves(chosen), key=pool.hits)) > pool.hits(
        chosen
    ):
        chosen = best
    return chosen


def forward(pool):
    def moves(chosen):
        return [[*chosen, *pair] for pair in combinations(pool.unused(chosen), 2)]

    return _climb(pool, pool.most_accurate()[:1], moves)


def backward(pool):
    def moves(chosen):
        return [[i for i in chosen if i not in pair] for pair in combinations(chosen, 2)]

    chosen = list(pool.members)
    if pool.M % 2 == 0:
        chosen = max((pool.unused([i]) for i in reversed(pool.most_accurate())), key=pool.hits)
    return _climb(pool, chosen, moves)
