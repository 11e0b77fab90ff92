"""Address -> clean names, and the sequences to learn from."""
