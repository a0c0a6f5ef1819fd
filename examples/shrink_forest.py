"""Fit a forest into 20 kB: `python examples/shrink_forest.py` writes runs/small-forest.pkl."""

import pickle
from pathlib import Path

from sklearn.ensemble import RandomForestClassifier

from ensprune import shrink
from ensprune.datasets import load_dataset, split_rows

data = load_dataset("wdbc")
train, unseen, test = (
    (data.X.iloc[rows], data.y.iloc[rows]) for rows in split_rows(data.y, random_state=0)
)
forest = RandomForestClassifier(40, random_state=0).fit(*train)

small = shrink(forest, *unseen, max_bytes="20kB", train=train, random_state=0)
print(small.report(*test))  # on rows that neither the forest nor `shrink` has seen

Path("runs").mkdir(exist_ok=True)
Path("runs/small-forest.pkl").write_bytes(pickle.dumps(small.model))  # needs only scikit-learn
