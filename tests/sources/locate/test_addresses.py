import pytest

from charlm.sources import redact
from charlm.sources.locate.addresses import identity


@pytest.mark.parametrize(
    ("address", "shown"),
    [
        ("https://me:SECRET@host:8/a.txt", "https://host:8/a.txt"),
        ("https://SECRET@host/a@b.txt", "https://host/a@b.txt"),
        ("https://me:SEC@RET@host/a", "https://host/a"),
        ("https://me:SEC/R#ET@host/a", "https://host/a"),
        ("https://host/a?k=SECRET&SECRET==#SECRET", "https://host/a?k=***&***"),
        ("s3://KEY:SEC/RET@bucket/a?.txt", "s3://bucket/a?.txt"),
        ("notes/me@home?.txt", "notes/me@home?.txt"),
    ],
)
def test_redact(address, shown):
    assert redact(address) == shown
    assert redact(shown) == shown


def test_identity_outlives_secrets_but_not_other_parameters():
    first = identity("https://host/a?page=1&token=x&X-Amz-Date=1")
    assert first == identity("https://me:y@host/a?page=1&token=z&X-Amz-Date=2")
    assert first != identity("https://host/a?page=2&token=x")
    assert identity("https://host/a?se=1&sig=x") == identity("https://host/a?se=2&sig=y")
    assert "SECRET" not in identity("https://host/a?unusual=SECRET")
