import pytest


@pytest.fixture
def feed(tmp_path):
    """Replace the lines of one corpus, `feed.txt`. Returns its path."""

    def write(*lines):
        path = tmp_path / "feed.txt"
        path.write_text("\n".join(lines), "utf-8")
        return path

    return write
