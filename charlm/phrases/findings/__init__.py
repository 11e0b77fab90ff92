"""The few rows of a large table that a person should see, and their sentences."""
