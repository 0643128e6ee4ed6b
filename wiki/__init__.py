"""Pages, facts, names and git. Knows nothing of models or search."""
