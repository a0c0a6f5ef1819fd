import numpy as np

from ensprune import Votes


def random_votes(seed, n_rows, n_members, n_classes=2):
    """Members of uneven skill whose errors gather on the same hard rows, as in a real pool."""
    rng = np.random.default_rng(seed)
    y = rng.integers(n_classes, size=n_rows)
    skill = rng.uniform(0.1, 0.6, size=n_members) + rng.uniform(-0.3, 0.4, size=(n_rows, 1))
    knows = rng.random((n_rows, n_members)) < skill
    knows[0, 0] = True  # labels that never match are refused
    return Votes(np.where(knows, y[:, None], rng.integers(n_classes, size=knows.shape)), y)
