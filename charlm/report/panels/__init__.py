"""A run -> the tables and charts that its card shows."""
