import numpy as np
from scipy.special import softmax

from ensprune import Predictions, Votes


def random_votes(seed, n_rows, n_members, n_classes=2, gaps=0.0, **options):
    """Members of uneven skill whose errors gather on the same hard rows, as in a real pool."""
    rng = np.random.default_rng(seed)
    y = rng.integers(n_classes, size=n_rows)
    skill = rng.uniform(0.1, 0.6, size=n_members) + rng.uniform(-0.3, 0.4, size=(n_rows, 1))
    knows = rng.random((n_rows, n_members)) < skill
    knows[0, 0] = True  # labels that never match are refused
    labels = np.where(knows, y[:, None], rng.integers(n_classes, size=knows.shape))
    if gaps:
        labels = np.where(rng.random(knows.shape) < gaps, None, labels)
    return Votes(labels, y, **options)


def random_probabilities(seed, n_rows, n_members, n_classes=2, **options):
    """Members that lean toward the truth by uneven amounts, and share some of their noise."""
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.arange(n_rows) % n_classes)
    logits = rng.normal(size=(n_rows, n_members, n_classes)) + rng.normal(
        size=(n_rows, 1, n_classes)
    )
    logits[np.arange(n_rows), :, y] += rng.uniform(0.3, 1.5, n_members)
    return Predictions.from_probabilities(softmax(logits, axis=2), y, **options)


def random_numbers(seed, n_rows, n_members, **options):
    rng = np.random.default_rng(seed)
    y = rng.normal(5, 2, n_rows)
    errors = rng.normal(size=(n_rows, n_members)) * rng.uniform(0.5, 2, n_members)
    return Predictions.from_values(y[:, None] + errors + rng.normal(size=(n_rows, 1)), y, **options)
