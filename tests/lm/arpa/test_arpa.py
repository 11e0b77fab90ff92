import gzip
import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import charlm
from charlm.errors import InputError
from tests.support import assert_frequencies, build_flow, first_words, random_lines

# A backoff model as SRILM prunes it: "a b c" stays, though "b c" is gone.
HAND_MADE = r"""made by hand
\data\
ngram 1=5
ngram 2=2
ngram 3=1

\1-grams:
-99	<s>	-0.25
-0.5	</s>
-0.75	a	-0.5
-1	b	-0.125
-1.25	c

\2-grams:
-0.25	<s> a
-2	a b	-0.0625

\3-grams:
-0.125	a b c

\end\
"""


def imported(folder, text):
    (folder / "m.arpa").write_text(text, "utf-8")
    run = build_flow("ngram_model", from_arpa=folder / "m.arpa", out=folder / "out")
    return charlm.load_model(run.path)


@pytest.mark.parametrize(("order", "prune"), [(2, [0]), (3, [1]), (5, [0]), (6, [0, 0, 1])])
def test_kenlm_scores_the_export_as_we_score_the_model(train, order, prune):
    kenlm = pytest.importorskip("kenlm", reason="needs `.ci/kenlm`")
    lines = random_lines(0, 3000, words=500)
    run, model = train(lines, order=order, prune=prune, arpa=True)
    theirs = kenlm.Model(str(run.path / "model.arpa"))
    for line in [*lines[:20], *random_lines(1, 20, words=900)]:
        words = [*line.split(), "</s>"]
        ours = [
            math.log10(model.probability(w, " ".join(words[:at]))) for at, w in enumerate(words)
        ]
        scores, orders, unknown = zip(*theirs.full_scores(line), strict=True)
        assert ours == pytest.approx(scores, abs=1e-4)
        by_token = model.score_tokens(line)
        assert by_token["log10_prob"].to_list() == pytest.approx(scores, abs=1e-4)
        assert by_token.select("order", "oov").rows() == list(zip(orders, unknown, strict=True))
        unfinished = model.score(line, end=False)["log10_prob"][0]
        assert unfinished == pytest.approx(theirs.score(line, eos=False), abs=1e-3)


@pytest.mark.parametrize("options", [{}, {"prune": [0, 1]}, {"tokenizer": "chars"}, {"order": 12}])
def test_an_export_comes_back_as_the_same_model(train, build, tmp_path, options):
    lines = [*random_lines(2, 300, longest=8), 'a\ttab "quoted" \\end\\ é']
    run, model = train(lines, arpa=True, **options)
    packed = tmp_path / "model.arpa.gz"
    packed.write_bytes(gzip.compress((run.path / "model.arpa").read_bytes()))
    back = build("ngram_model", from_arpa=packed, tokenizer=options.get("tokenizer"))
    again, texts = charlm.load_model(back.path), [lines[-1], *random_lines(3, 50, words=40)]
    assert back.manifest.metrics == {
        "ngrams": run.manifest.metrics["ngrams"],
        "negative_weights": 0,
    }
    assert again.score(texts)["log10_prob"].to_list() == pytest.approx(
        model.score(texts)["log10_prob"].to_list(), abs=1e-4
    )
    assert again.generate(seed=1)["text"].to_list() == model.generate(seed=1)["text"].to_list()


def test_a_backoff_model_scores_as_worked_by_hand(tmp_path):
    model = imported(tmp_path, HAND_MADE.replace("\n", "\r\n"))
    by_hand = [-0.25 - 2 - 0.125 - 0.5, (-0.25 - 1) + (-0.125 - 1.25) - 0.5, -0.25 - 100 - 0.5]
    scores = model.score(["a b c", "b c", "zebra"])
    assert scores["log10_prob"].to_list() == pytest.approx(by_hand)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("-2\ta b", "x\ta b", "line 16: the log10 prob"),
        ("-2\ta b", "nan\ta b", "line 16: the log10 prob"),
        ("-2\ta b", "0.5\ta b", "line 16: the log10 prob"),
        ("-2\ta b", "-2\ta z", "line 16: a word"),
        ("-2\ta b", "-2\t<s> a", "line 16: this n-gram is there already"),
        ("-0.125\ta b c", "-0.125\ta b", "line 19: expected a log probability, 3"),
        ("ngram 2=2", "ngram 2=3", "line 18: the header promises 3"),
        ("ngram 2=2", "ngram 2=99999999999999", "line 4: .* more memory"),
        ("\\3-grams:", "\\4-grams:", "line 18: expected"),
        ("\\end\\", "", "line 19: the file ends"),
        ("\\data\\", "", "Is it an ARPA file"),
    ],
)
def test_a_malformed_file_is_refused_with_its_line(tmp_path, old, new, message):
    with pytest.raises(InputError, match=message):
        imported(tmp_path, HAND_MADE.replace(old, new))


JUNK = [
    "",
    "\n",
    " ",
    "\t",
    "\\",
    "-",
    "0",
    "9",
    "e9",
    "inf",
    "-inf",
    "a",
    "<s>",
    "<unk>",
    "=",
    "é",
    "\\end\\",
]


@settings(max_examples=150)
@given(
    st.lists(
        st.tuples(st.integers(0, len(HAND_MADE)), st.integers(0, 9), st.sampled_from(JUNK)),
        min_size=1,
        max_size=3,
    )
)
def test_a_damaged_file_gives_a_model_or_our_own_error(tmp_path_factory, edits):
    text = HAND_MADE
    for at, length, junk in edits:
        text = text[:at] + junk + text[at + length :]
    try:
        model = imported(tmp_path_factory.mktemp("arpa"), text)
    except InputError as error:
        assert ", line " in str(error)
    else:
        assert math.isfinite(model.score("a b c zebra")["log10_prob"][0])


def kenlm_scores(folder, texts):
    kenlm = pytest.importorskip("kenlm", reason="needs `.ci/kenlm`")
    return list(map(kenlm.Model(str(folder / "m.arpa")).score, texts))


@pytest.mark.parametrize(
    "changes",
    [
        {"ngram 1=5": "ngram 1=6", "-1.25\tc": "-1.25\tc\n-2\t<UNK>\t-0.5", "<s> a": "<UNK> a"},
        {"ngram 1=5": "ngram 1=6", "-0.5\t</s>": "0\t</s>\t-0.25\n-0.5\t</s>"},
        {"-2\ta b": "-20\ta b"},
        {"-2\ta b": "-99\ta b", "-0.125\ta b c": "-120\ta b c"},
    ],
    ids=["capital unknown", "two ends", "low", "lowest"],
)
def test_files_from_other_tools_score_as_in_kenlm(tmp_path, changes):
    text, texts = HAND_MADE.removeprefix("made by hand\n"), ["a b c", "zebra a", "c a b", "b"]
    # KenLM has no room for the missing "b c" in so small a model.
    for old, new in ({"2=2": "2=3", "\n\n\\3-": "\n-1\tb c\n\n\\3-"} | changes).items():
        text = text.replace(old, new)
    model = imported(tmp_path, text)
    found = model.score(texts)["log10_prob"].to_list()
    assert found == pytest.approx(kenlm_scores(tmp_path, texts), abs=1e-4)
    assert "<UNK>" not in "".join(model.generate(count=2000, unfiltered=True, seed=0)["text"])


KATZ = r"""\data\
ngram 1=5
ngram 2=2

\1-grams:
-99	<s>
-1	</s>
-0.30103	a
-0.5228787	b
-1	c	BACKOFF

\2-grams:
-2	c a
-2	b c

\end\
"""


@pytest.mark.parametrize("backoff", [1.98, 1000])
@pytest.mark.parametrize("temperature", [1, 0.5, 2])
def test_a_katz_model_ranks_and_draws_by_its_probabilities(tmp_path, backoff, temperature):
    model = imported(tmp_path, KATZ.replace("BACKOFF", str(math.log10(backoff))))
    by_hand = {"a": 0.01, "b": 0.3 * backoff, "c": 0.1 * backoff, "</s>": 0.1 * backoff}
    assert model.next_tokens("c", top=1) == [("b", pytest.approx(by_hand["b"]))]
    weights = {word: p ** (1 / temperature) for word, p in by_hand.items()}
    assert_frequencies(first_words(model, "c", temperature=temperature), weights)


def test_a_shadowed_word_does_not_stall_a_cold_draw(tmp_path):
    """Backing off from `c` would give `a` more than any word truly has."""
    model = imported(tmp_path, KATZ.replace("BACKOFF", "0"))
    assert set(first_words(model, "c", temperature=1e-6)) == {"b"}


@pytest.mark.parametrize(
    ("option", "content", "cause"),
    [
        (
            "from_arpa",
            b"mmap lm http://kheafield.com/code format version 5\n\0\xff",
            "KenLM binary",
        ),
        ("vocabulary", b"PAR1\x15\x04\xff", "Parquet file"),
    ],
)
def test_a_binary_file_is_named_for_what_it_is(build, tmp_path, option, content, cause):
    (tmp_path / "file").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        build("ngram_model", **{option: tmp_path / "file"})
