"""Uploaded tables of predictions, as session state for `open_page`."""

import numpy as np
import pandas as pd

from ensprune.dashboard.sidebar import Upload
from ensprune.datasets import Dataset


def uploaded(names, wrong=0.3, gaps=0):
    """Members of these names, each wrong on about that share of 60 rows."""
    truth = np.arange(60) % 2
    votes = truth[:, None] ^ (np.random.default_rng(0).random((60, len(names))) < wrong)
    answers = pd.DataFrame(votes, columns=names)
    answers = answers.mask(np.random.default_rng(1).random(votes.shape) < gaps)
    table = Dataset(answers, pd.Series(truth), "mine.csv", holds="labels")
    return {"_upload": Upload("mine.csv", table)}
