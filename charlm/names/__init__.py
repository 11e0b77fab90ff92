"""Character models of a list of names."""
