"""The architectures: each predicts the next character of a name."""
