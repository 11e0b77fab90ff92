"""A model in memory, and loading it from its run."""
