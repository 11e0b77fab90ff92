"""A `tokens` run -> counts, collocations and keyness."""
