"""The errors that end a job with one message."""

from collections.abc import Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """Bad input or usage. The message says what, where, and what to do."""


class MissingError(InputError):
    """A source is not there."""


class DamageError(InputError):
    """A file that charlm stored is missing or unreadable. The message names it."""


class GateError(RuntimeError):
    """A run's metrics missed an `--expect` condition."""


class LeaseError(RuntimeError):
    """A job on S3 was out of reach for so long that others took it for dead."""


class UnavailableError(ConnectionError):
    """A server failed or could not be reached. The same job may well succeed later."""


@contextmanager
def needing_extra(extra: str, what: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError:
        python = " and Python 3.14" if extra == "names" else ""  # TensorFlow has no later build.
        raise InputError(
            f"{what} needs charlm's `{extra}` extra{python}. "
            f"In the clone, run: pip install '.[{extra}]'"
        ) from None


def is_from_s3_client(error: BaseException) -> bool:
    return type(error).__module__.startswith(("botocore", "aiobotocore", "aiohttp", "fsspec"))


@contextmanager
def s3_errors_translated(where: str = "S3") -> Iterator[None]:
    """Sort what the S3 client raises into faults of the settings and faults that may pass."""
    try:
        yield
    except FileNotFoundError:
        raise
    except Exception as error:
        # s3fs turns a server's answer into an OSError, and keeps the answer as its cause.
        cause = error.__cause__ if isinstance(error, OSError) and error.__cause__ else error
        if not is_from_s3_client(cause) or type(error).__name__ == "FileExpired":
            raise
        raise _translated(error, cause, where) from None


def _translated(error: Exception, cause: BaseException, where: str) -> Exception:
    from botocore import exceptions

    if isinstance(error, PermissionError):
        return InputError(
            f"{where}: access is refused ({error}). Check the AWS credentials. Besides the rights "
            "to objects, charlm needs s3:ListBucket for a prefix, a glob and --out."
        )
    in_transit = (
        exceptions.ConnectionError,
        exceptions.HTTPClientError,
        exceptions.IncompleteReadError,
    )
    if isinstance(cause, exceptions.BotoCoreError) and not isinstance(cause, in_transit):
        return InputError(f"{where}: {cause}. Check the AWS credentials and endpoint.")
    return UnavailableError(f"{where} is unavailable: {str(cause) or type(cause).__name__}")
