"""The pruned model: the estimator, its export, and the account of what pruning cost."""
