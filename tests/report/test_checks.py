from tests.report import dom


def warnings(run):
    return [(row["dataset"], row["warning"]) for row in run.manifest.preview]


def test_a_shrunken_feed_and_what_was_made_before_it(build, feed):
    build("collocations", corpus=feed("a b c d e", "f g h i j"))
    build("tokenize_corpus", corpus=feed("a b c d"))
    report = build("report")
    assert warnings(report) == [
        ("collocations/feed", "Made from an earlier run of tokens/feed."),
        ("tokens/feed", "tokens fell by 60% since the previous run."),
    ]
    page = dom.page_of(report)
    assert dom.text(page.find(".//header/strong")) == "2 warnings"
    assert page.find(".//article").get("id") == "glance"
    assert dom.figures(page, "tokens/feed")["tokens"] == "4 -60.0%"
    runs = dom.rows(dom.card(page, "tokens/feed").find("details"))
    assert [(row[0].endswith("(current)"), row[1]) for row in runs] == [(True, "4"), (False, "10")]


def test_fewer_documents_to_score(build, feed):
    build("ngram_model", corpus=feed("a b", "a c"), order=2)
    for documents in (4, 2):
        build("score_text", model="feed", corpus=feed(*["a b"] * documents), dataset="crawl")
    assert warnings(build("report")) == [
        ("scores/crawl", "documents fell by 50% since the previous run.")
    ]


def test_small_changes_and_other_options_are_no_cause(build, feed):
    build("ngram_counts", corpus=feed("a b c d e f g h i j"), order=1)
    build("ngram_counts", corpus=feed("a b c d e f g h i j k"), order=1)
    build("ngram_counts", corpus=feed("a b c d e f g h i j k"), order=5)
    assert warnings(build("report", expect=["warnings==0"])) == []


def test_bad_rows_in_a_search(build, tmp_path):
    (tmp_path / "a.jsonl").write_text('{"text": "owl"}\n{"text": \n')
    build("find_phrases", corpus=tmp_path / "a.jsonl", phrase=["owl"], skip_bad=True)
    ((dataset, warning),) = warnings(build("report"))
    assert dataset == "matches/a" and warning.startswith("Skipped")


def test_bad_rows_and_a_dead_feed(build, tmp_path):
    corpus = tmp_path / "feed.jsonl"
    corpus.write_text('{"text": "a b"}\n{broken\n{"text": "c"}\n')
    for _ in range(2):
        build("tokenize_corpus", corpus=corpus, skip_bad=True, force=True)
    report = build("report")
    assert warnings(report) == [
        ("tokens/feed", "Skipped unreadable rows: 1."),
        ("tokens/feed", "No new documents since the previous run."),
    ]
    dropped = dom.panel(dom.page_of(report), "tokens/feed", "Dropped")
    assert ["unreadable rows", "1"] in dom.rows(dropped)


def test_a_run_that_lost_a_file(build, feed):
    tokens = build("tokenize_corpus", corpus=feed("a b"))
    build("report")
    tokens.files("vocabulary")[0].unlink()
    assert warnings(build("report")) == [
        ("tokens/feed", "Files of this run are missing. Run its flow again.")
    ]
