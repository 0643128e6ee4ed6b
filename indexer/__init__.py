"""Passages, their keywords and vectors, ranking and the watcher. Reads the wiki and never writes to it."""
