"""Finding what is wrong with a wiki, and repairing it."""
