"""A `tokens` run -> what rises and falls over time."""
