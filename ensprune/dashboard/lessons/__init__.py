"""Guided lessons: links into the real pages, with answers worked out from the run on screen."""
