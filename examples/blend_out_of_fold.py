"""Blend models from their out-of-fold files: `python examples/blend_out_of_fold.py`."""

from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import load_breast_cancer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from ensprune import prune
from ensprune.datasets import read_probabilities

# Stand-ins for your own files: one for each model, with a row's id, its label and a probability.
X, y = load_breast_cancer(return_X_y=True)
models = {
    "linear": make_pipeline(StandardScaler(), LogisticRegression()),
    "neighbours": make_pipeline(StandardScaler(), KNeighborsClassifier(15)),
    "bayes": GaussianNB(),
    "tree": DecisionTreeClassifier(min_samples_leaf=10, random_state=0),
}
folder = Path("runs/out-of-fold")
folder.mkdir(parents=True, exist_ok=True)
for name, model in models.items():
    probability = cross_val_predict(model, X, y, method="predict_proba")[:, 1]
    table = pd.DataFrame({"id": np.arange(len(y)), "label": y, name: probability})
    table.to_csv(folder / f"{name}.csv", index=False)

# The blend is fitted on every row, and judged by held-out folds.
predictions = read_probabilities(sorted(folder.glob("*.csv")), target="label", id_column="id")
run = prune(predictions, metric="log_loss")
print(run.report)
