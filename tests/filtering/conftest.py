import pytest

from tests.support import build_flow, random_lines, write_lines

NO_RULES = ["short", "unknown_words", "word_order", "repetition", "not_prose"]


@pytest.fixture(scope="session")
def small_model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    corpus = write_lines(folder / "small.txt", random_lines(0, 300))
    return build_flow("ngram_model", corpus=corpus, out=folder / "out", order=3).path


@pytest.fixture
def sieve(build, small_model):
    """Filter with no rule but `duplicate` and the options given."""
    return lambda corpus, **options: build(
        "filter_text", **({"model": small_model, "corpus": corpus, "skip_rule": NO_RULES} | options)
    )
