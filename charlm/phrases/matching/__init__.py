"""Finding the passages of a small text in a large one."""
