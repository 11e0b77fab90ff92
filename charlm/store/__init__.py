"""Runs and datasets: writing a draft, publishing it, finding it and deleting it."""
