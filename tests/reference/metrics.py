"""Every metric as scikit-learn computes it. Classes are numbered from 0."""

import numpy as np
from sklearn import metrics

ON_LABELS = {
    "accuracy": metrics.accuracy_score,
    "balanced_accuracy": metrics.balanced_accuracy_score,
    "f1_macro": lambda *both, **weights: metrics.f1_score(*both, average="macro", **weights),
    "mcc": metrics.matthews_corrcoef,
}
ON_RANKS = {"roc_auc": metrics.roc_auc_score, "average_precision": metrics.average_precision_score}
ON_NUMBERS = {
    "rmse": metrics.root_mean_squared_error,
    "mae": metrics.mean_absolute_error,
    "r2": metrics.r2_score,
}
OF_CLASSES = [*ON_LABELS, "f1", "qwk", *ON_RANKS, "log_loss", "brier"]


def score(name, y, blend, sample_weight=None, positive=1):
    weights = {"sample_weight": sample_weight}
    if name in ON_NUMBERS:
        return ON_NUMBERS[name](y, blend, **weights)
    labels = list(range(blend.shape[1]))
    if name in ON_LABELS:
        return ON_LABELS[name](y, blend.argmax(axis=1), **weights)
    if name == "f1":
        return metrics.f1_score(y == positive, blend.argmax(axis=1) == positive, **weights)
    if name == "qwk":
        said = blend.argmax(axis=1)
        return metrics.cohen_kappa_score(y, said, labels=labels, weights="quadratic", **weights)
    if name in ON_RANKS:
        present = np.unique(y if sample_weight is None else y[sample_weight > 0])
        if name == "roc_auc" and len(present) < 2:
            return np.nan
        judged = [positive] if len(labels) == 2 else present
        return np.mean([ON_RANKS[name](y == k, blend[:, k], **weights) for k in judged])
    if name == "log_loss":
        return metrics.log_loss(y, blend.clip(1e-15), labels=labels, **weights)
    return metrics.brier_score_loss(y, blend, labels=labels, **weights)
