"""The one path from rows to a verdict: split, train, ask, prune and judge."""
