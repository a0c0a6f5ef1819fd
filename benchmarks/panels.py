"""The figures of the manual's page on panels.

python benchmarks/panels.py TABLE    a panel's answers: the weighted vote and early exit
python benchmarks/panels.py --forests [FILE ...]    early exit and the forecast, on forests of 201
python benchmarks/panels.py --speed      `policy.predict` and `diagnose`, on one thread
"""

import argparse
from collections.abc import Iterable, Iterator

import numpy as np
from harness import Row, duration, peak_megabytes, print_table, timed
from sklearn.ensemble import RandomForestClassifier
from threadpoolctl import threadpool_limits

from ensprune import Predictions, Votes, diagnose, early_exit, prune
from ensprune.datasets import Dataset, load_dataset, read_predictions, read_table
from ensprune.diversity.voices import forecast
from ensprune.scoring.objective import Objective

N_TREES = 201
# Every bundled dataset of 800 rows or more. The policy's `bend` was tried out on the first eight.
DATASETS = [
    *("mfeat-fou", "segment", "abalone", "spambase"),
    *("wine-quality-white", "landsat", "wine-quality-red", "magic"),
    *("tic-tac-toe", "german", "cmc", "yeast", "car", "vehicle"),
]
MOST_TRAINING_ROWS = 2000


def panel_rows(path: str) -> Iterator[Row]:
    data = read_predictions(path)
    found, run = diagnose(data), prune(data, early_exit=0.01).report.to_dict()
    early, best = run["early_exit"], run["best_member_test_score"]
    yield Row("Independent voices", f"{found.effective_votes:.1f}", f"{run['pool_size']} members")
    yield Row("The vote of all", f"{run['full_pool_test_score']:.1%}", f"best member {best:.1%}")
    yield Row(
        f"The weighted vote, which keeps {run['size']}",
        f"{run['test_score']:.1%}",
        f"best member {best:.1%}",
    )
    yield Row(
        f"Early exit, which changes {early['changed']:.2%} and scores {early['test_score']:.1%}",
        f"{early['mean_asked']:.2f} calls",
        f"{run['size']} calls",
    )


def grown(data: Dataset, seed: int) -> tuple[RandomForestClassifier, np.ndarray, np.ndarray]:
    """A forest, and the rows that did not train it."""
    rows = np.random.default_rng(seed).permutation(len(data.y))
    X = np.column_stack(
        [column.cat.codes if column.dtype == "category" else column for _, column in data.X.items()]
    )
    X, y, n = X[rows], data.y.to_numpy()[rows], min(len(rows) // 3, MOST_TRAINING_ROWS)
    return RandomForestClassifier(N_TREES, random_state=seed).fit(X[:n], y[:n]), X[n:], y[n:]


def fewest_possible(votes: Votes, max_changed: float = 0.01) -> float:
    """A floor under the mean number of trees that a rule of the tally asks, in a random order.

    The rule is given too much: how these rows' final tallies are distributed, and which two classes
    will lead on each row, though not which will win. Going back from the last tree, it takes the
    cheaper of stopping and asking at every count (a, b) of those two, with a changed answer at a
    price in trees. Each price gives a floor.
    """
    prices, ends = np.geomspace(100, 3000, 8), np.zeros((N_TREES + 1, N_TREES + 1))
    np.add.at(ends, tuple(np.sort(votes.tally())[:, -2:].T), 0.5 / votes.n_rows)
    # The chance that a row passes through (a, b) and the first class wins, or the second.
    wins = np.stack([np.tril(ends + ends.T), np.triu(ends + ends.T, 1)])
    cost = np.zeros((len(prices), *ends.shape))

    def before(after: np.ndarray, n: int) -> np.ndarray:
        """Take back the n-th vote, which was for the first class, the second or another."""
        a, b = np.ogrid[:n, :n]
        others = after[:, :-1, :-1] * (n - a - b)
        return (after[:, 1:, :-1] * (a + 1) + after[:, :-1, 1:] * (b + 1) + others) / n

    for n in range(N_TREES, 0, -1):
        wins = before(wins, n)
        stopping = np.multiply.outer(prices, wins.min(axis=0))
        cost = np.minimum(stopping, wins.sum(axis=0) + before(cost, n))
    return float((cost.ravel() - prices * max_changed).max())


def forest_rows(datasets: Iterable[Dataset], n_seeds: int) -> Iterator[Row]:
    """Half of the unseen rows settle the threshold, and the other half judge it."""
    figures, misses = [], []

    def row(name: str, *found: float) -> Row:
        asked, floor, changed, lost, fixed = found
        measured = f"{asked:.1f} trees, {changed:.2%} changed, {100 * lost:.2f} points lost"
        baseline = f"a fixed subset loses {100 * fixed:.2f}; the floor is {floor:.1f} trees"
        return Row(name, measured, baseline)

    for data in datasets:
        for seed in range(n_seeds):
            votes = Votes.from_pool(*grown(data, seed)).bare()
            selection, test = (votes.take(range(start, votes.n_rows, 2)) for start in (0, 1))
            labels, n_asked = early_exit(selection).apply(test)
            draws = np.tile(np.arange(N_TREES) < round(n_asked.mean()), (50, 1))
            fixed = test.score_masks(np.random.default_rng(seed).permuted(draws, axis=1)).mean()
            lost = test.accuracy() - np.array([np.mean(labels == test.labels(test.truth)), fixed])
            changed = np.mean(labels != test.predict())
            figures.append((n_asked.mean(), fewest_possible(votes), changed, *lost))
            few = votes.take(members=range(25))
            if ahead := forecast(Objective.of(few), seed):
                foretold = few.accuracy() + (ahead.limit - few.accuracy()) * (1 - 25 / N_TREES)
                misses.append(np.abs(votes.accuracy() - np.array([foretold, few.accuracy()])))
        title = f"{data.name}, where the forest scores {votes.accuracy():.0%}"
        yield row(title, *np.mean(figures[-n_seeds:], axis=0))
    mean, (ours, naive) = np.mean(figures, axis=0), 100 * np.mean(misses, axis=0)
    yield row("The mean", *mean)
    work = f"{N_TREES} trees foretold from 25, in {len(misses)} of {len(figures)} forests"
    yield Row(work, f"off by {ours:.2f} points", f"no change: off by {naive:.2f}")


def speed_rows() -> Iterator[Row]:
    forest, X, y = grown(load_dataset("magic"), 0)
    policy = early_exit(Predictions.from_pool(forest, X[10_000:], y[10_000:]))
    for work, batches in (("10,000 rows", [X[:10_000]]), ("one row", X[:50, np.newaxis])):
        ours, theirs = (
            timed(lambda m=model, b=batches: [m.predict(rows) for rows in b])[0] / len(batches)
            for model in (policy, forest)
        )
        measured = f"{duration(ours)}, {theirs / ours:.1f} times as fast"
        yield Row(f"predict, {work}", measured, duration(theirs))
    for kind in (Votes, Predictions):
        table = kind.from_pool(forest, X[:10_000], y[:10_000]).take(members=range(200))
        diagnose(table.take(rows=range(200)))  # compiles
        seconds = timed(lambda table=table: diagnose(table.take()))[0]
        megabytes = peak_megabytes(lambda table=table: diagnose(table.take()))
        work = f"diagnose, {kind.__name__} of 200 trees on 10,000 rows"
        measured = f"{duration(seconds)}, {megabytes:.0f} MB"
        yield Row(work, measured)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("table", nargs="?")
    parser.add_argument("--forests", nargs="*", help="tables, or else the bundled datasets")
    parser.add_argument("--seeds", type=int, default=1, help="forests for each dataset")
    parser.add_argument("--speed", action="store_true")
    given = parser.parse_args()
    if not (given.table or given.forests is not None or given.speed):
        parser.error("give a table, --forests or --speed")
    with threadpool_limits(1):
        if given.table:
            print_table(panel_rows(given.table))
        if given.forests is not None:
            own = [read_table(file) for file in given.forests]
            print_table(forest_rows(own or map(load_dataset, DATASETS), given.seeds))
        if given.speed:
            print_table(speed_rows())
