"""A `tokens` run -> a `model` run."""
