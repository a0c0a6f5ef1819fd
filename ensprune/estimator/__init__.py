"""The pruned model: the estimator, its export, and the account of what pruning cost."""

from ensprune.estimator.classifier import PrunedEnsembleClassifier

__all__ = ["PrunedEnsembleClassifier"]
