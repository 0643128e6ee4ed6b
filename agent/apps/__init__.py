"""Ways in. Each translates to and from WikiMemory and holds no logic."""
