"""Compiled inner loops. They check nothing: their callers pass arrays of the right shape."""
