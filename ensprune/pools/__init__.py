"""Pools of classifiers to prune."""

from ensprune.pools.elm import ELMClassifier
from ensprune.pools.pool import make_pool

__all__ = ["ELMClassifier", "make_pool"]
