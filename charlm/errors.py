"""The errors that are the user's to fix."""


class InputError(ValueError):
    """Bad input or usage. The message says what, where, and what to do."""


class GateError(RuntimeError):
    """A run's metrics missed an `--expect` condition."""
