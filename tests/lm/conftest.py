import pytest

import charlm
from tests.support import write_lines


@pytest.fixture
def train(build, tmp_path):
    """Lines and options -> the published run, and the model loaded from it."""

    def run(lines, **options):
        corpus = write_lines(tmp_path / "train.txt", lines)
        published = build("ngram_model", corpus=corpus, **({"tokenizer": "whitespace"} | options))
        return published, charlm.load_model(published.path)

    return run
