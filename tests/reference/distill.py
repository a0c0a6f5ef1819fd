"""Distill's arithmetic, written the obvious way."""

import numpy as np


def distance(outputs, target, members, weights):
    """The squared distance from the members' weighted mean output to the target."""
    members = list(members)
    return ((np.average(outputs[members], axis=0, weights=weights[members]) - target) ** 2).sum()


def greedy(outputs, target, weights, size):
    chosen = []
    for _ in range(size):
        rest = [member for member in range(len(outputs)) if member not in chosen]
        chosen.append(min(rest, key=lambda m: distance(outputs, target, [*chosen, m], weights)))
    return chosen


def neighbours(chosen, n_members):
    """Every subset that is one exchange away."""
    chosen = set(chosen)
    return [chosen - {old} | {new} for old in chosen for new in set(range(n_members)) - chosen]


def kernel_ridge(places, labels, ridge, scale, prior, at):
    def kernel(these, those):
        apart = ((these[:, None] - those) ** 2).sum(axis=2) / scale
        return (np.exp(-apart / 2) + np.exp(-2 * apart) + np.exp(-6 * apart) / 2) / 2.5

    system = kernel(places, places) + ridge * np.eye(len(places))
    return np.clip(kernel(at, places) @ np.linalg.solve(system, labels - prior) + prior, 0, 1)
