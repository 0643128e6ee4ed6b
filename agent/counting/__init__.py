"""Counting tokens as a model does: its tokenizer, and what its server reports."""
