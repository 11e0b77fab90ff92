import random
import re
import textwrap
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from charlm.errors import InputError
from charlm.phrases.matching.index import Index
from tests.support import random_lines, rows_by_table, small_parts, write_lines, write_records


def longest_runs(documents, references, order):
    """(doc, reference, start, length) by trying every pair of places."""
    rows = []
    for (doc, own), (number, theirs) in product(enumerate(documents), enumerate(references)):
        best = (0, 0)
        for start, place in product(range(len(own)), range(len(theirs))):
            pairs = [a == b for a, b in zip(own[start:], theirs[place:], strict=False)]
            best = max(best, ([*pairs, False].index(False), -start))
        if best[0] >= order:
            rows.append((doc, number, -best[1], best[0]))
    return rows


def ragged(lists):
    ids = np.array([item for own in lists for item in own], np.int32)
    return ids, np.array(list(map(len, lists)), np.int64)


@given(
    st.lists(st.lists(st.integers(-1, 2), max_size=14), max_size=4),
    st.lists(st.lists(st.integers(0, 2), max_size=14), min_size=1, max_size=4),
    st.integers(1, 5),
)
def test_the_index_finds_what_a_plain_search_does(documents, references, order):
    index = Index.of(*ragged(references), np.arange(len(references)), order)
    expected = longest_runs(documents, references, order)
    runs = index.runs(*ragged(documents), order, 100, each_owner=True)
    assert sorted(zip(*runs, strict=True)) == expected
    runs = index.runs(*ragged(documents), order, 100, each_owner=False)
    longest = {doc: max(r[3] for r in expected if r[0] == doc) for doc, *_ in expected}
    assert dict(zip(runs.docs, runs.lengths, strict=True)) == longest


@pytest.fixture
def overlap(build, tmp_path):
    def run(documents, references, **options):
        corpus, reference = (
            write_records(tmp_path / name, [{"id": n, "text": text} for n, text in enumerate(own)])
            for name, own in (("crawl.jsonl", documents), ("tests.jsonl", references))
        )
        return build("overlap", corpus=corpus, reference=reference, **options)

    return run


@pytest.mark.parametrize(("seed", "order"), [(0, 1), (1, 3), (2, 4), (3, 6)])
def test_the_flow_finds_what_a_plain_search_does(overlap, seed, order):
    rng = random.Random(seed)
    documents, references = random_lines(seed, 40, 3, 25), random_lines(-seed - 1, 15, 4, 15)
    expected = longest_runs(*([*map(str.split, own)] for own in (documents, references)), order)
    documents = [re.sub(" ", lambda _: rng.choice([" ", ", ", "\n", "—"]), d) for d in documents]
    with small_parts():
        run = overlap([text.upper() for text in documents], references, order=order)
    rows = run.read("overlaps")
    assert rows["doc", "reference_doc", "tokens"].rows() == [(d, r, n) for d, r, _, n in expected]
    for (doc, _, start, length), text in zip(expected, rows["text"], strict=True):
        words = list(re.finditer(r"\w+", documents[doc]))[start : start + length]
        assert text == documents[doc][words[0].start() : words[-1].end()].upper()
    assert rows["id"].cast(int).equals(rows["doc"])
    assert rows["reference_id"].cast(int).equals(rows["reference_doc"])
    metrics = run.manifest.metrics
    assert metrics["overlapping_documents"] == len({row[0] for row in expected})
    assert metrics["overlapping_references"] == len({row[1] for row in expected})


QUESTIONS = [
    "Which well-known U.S. river doesn't freeze, costs $3.50 to cross, and ends at a café's door?",
    "Über welche große Straße fährt İpek mit ihrem ılık Tee, wenn sie spät nach Hause kommt?",
    "Ποιος είναι ο πιο ψηλός πύργος της πόλης και πότε τον έχτισαν οι κάτοικοί της;",
    "下列哪一条河流，是我国最长的河流，并且流入东海？",
    "日本でいちばん高い山は、どこにありますか。ガイドに聞いた。",
]


@pytest.mark.parametrize(
    "change",
    [
        str.upper,
        str.title,
        lambda text: re.sub(r"[^\w\s]", "", text),
        lambda text: re.sub(r"[^\w\s]", " ", text),
        lambda text: text.replace("'", "’").replace("-", "–").replace(" ", " … "),
        lambda text: "\r\n".join(textwrap.wrap(text, 11)),
        lambda text: text.replace("é", "e\u0301").replace("ガ", "ｶﾞ").replace("river", "ri\xadver"),
    ],
)
def test_changed_passages_are_found_and_changed_words_are_not(overlap, change):
    planted = [f"Before. {change(question)} After." for question in QUESTIONS]
    broken = [" x ".join(textwrap.wrap(question, 11)) for question in QUESTIONS]
    rows = overlap(planted + broken, QUESTIONS).read("overlaps")
    assert rows["doc", "reference_doc"].rows() == [(n, n) for n in range(len(QUESTIONS))]


def test_no_overlap_is_an_empty_table_and_short_references_are_counted(overlap):
    run = overlap(["owls hunt mice", None], ["owls hunt", "", "a b c"], order=3)
    assert run.read("overlaps").is_empty()
    assert run.manifest.metrics["short_references"] == 2


def test_texts_of_one_word_repeated_take_no_time(overlap):
    rows = overlap(["0 " * 300_000], ["0 " * 30_000]).read("overlaps")
    assert rows["tokens"].to_list() == [30_000]


def test_the_reference_has_a_column_of_its_own(build, tmp_path):
    corpus = write_lines(tmp_path / "c.txt", ["owls hunt mice"])
    reference = write_records(tmp_path / "r.jsonl", [{"question": "Owls hunt?", "answer": "yes"}])
    with pytest.raises(InputError, match=r"--reference: .*'question'.*--reference-column"):
        build("overlap", corpus=corpus, reference=reference)
    run = build("overlap", corpus=corpus, reference=reference, reference_column="question", order=2)
    assert run.read("overlaps")["text"].to_list() == ["owls hunt"]


def test_only_new_files_are_searched(build, tmp_path):
    reference = write_lines(tmp_path / "r.txt", random_lines(0, 20, 5))
    options = {"corpus": tmp_path / "feed", "reference": reference, "order": 3}
    for name in "acb":
        write_lines(tmp_path / f"feed/{name}.txt", random_lines(name, 30, 5))
        run = build("overlap", **options)
        assert run.manifest.metrics["searched_files"] == 1
    assert rows_by_table(run) == rows_by_table(build("overlap", force=True, **options))
    write_lines(reference, ["w0 w0 w0"])
    assert build("overlap", **options).manifest.metrics["searched_files"] == 3


def test_a_reference_may_carry_columns_of_its_own(mirror, build, tmp_path):
    corpus = write_lines(tmp_path / "c.txt", ["the fulton county grand jury said friday"])
    rows = build("overlap", corpus=corpus, reference="brown", order=7).read("overlaps")
    assert rows["reference_source"].to_list() == ["brown.zip/brown/ca01"]
