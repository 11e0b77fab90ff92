"""A corpus -> shards of ids and one vocabulary: a `tokens` run."""
