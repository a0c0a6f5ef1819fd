"""Small worlds for optimisers, in which every evaluation can be seen."""

import numpy as np

from ensprune.optimizers.board import Board


def strings(*texts):
    return np.array([[bit == "1" for bit in text] for text in texts])


def texts(bits):
    return ["".join("01"[bit] for bit in row) for row in np.asarray(bits, dtype=int)]


def ones(bits):
    return bits.mean(axis=1)


def flat(bits):
    return np.full(len(bits), 0.5)


def table(default=0.0, **fitness):
    """`table(s011=0.7)` scores the string 011 as 0.7."""
    return lambda bits: np.array([fitness.get(f"s{text}", default) for text in texts(bits)])


class Spy:
    """An objective that keeps every batch that it is asked about."""

    def __init__(self, objective):
        self.objective, self.batches = objective, []

    def __call__(self, bits):
        self.batches.append(bits.copy())
        return self.objective(bits)

    @property
    def seen(self):
        return np.concatenate(self.batches)


def board_for(objective, n_bits):
    return Board(objective, n_bits, np.random.default_rng(0))
