"""Models from and to ARPA files."""
