"""WikiMemory, and behind it distilling, context and the chat loop."""
