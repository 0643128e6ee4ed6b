"""From what was said to facts on pages: read, propose, check, apply."""
