"""Review: writes wait on branches, here or as pull requests, until a person approves them."""
