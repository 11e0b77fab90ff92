"""The pre-trained network that lists start from. `python -m charlm.names.base` makes it."""
