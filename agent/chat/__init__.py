"""The chat loop: recall, summarise, budget, trim, answer, write back."""
