"""Stored models -> one that is tuned, mixed or pruned."""
