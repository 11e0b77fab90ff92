import os
from unittest.mock import patch

import s3fs

import flows.report
from charlm.report.page import write_report
from charlm.store.dataset import Dataset
from tests.report import dom
from tests.servers import s3_server


def test_an_empty_root_says_what_to_do(command):
    assert "run one first: charlm ngram_counts" in command("report", status=2).stderr


def test_reuse_until_a_run_comes_or_another_is_current(build, feed):
    corpus = feed("a b c")
    build("ngram_counts", corpus=corpus, order=1)
    first = build("report").path
    build("ngram_counts", corpus=corpus, order=1)
    assert build("report").path == first
    build("ngram_counts", corpus=corpus, order=2)
    second = build("report").path
    build("ngram_counts", corpus=corpus, order=1)
    assert len({first, second, build("report").path}) == 3


def test_keep_deletes_reports_and_nothing_else(build, feed, out):
    for line in ("a b", "a b c"):
        counts = build("ngram_counts", corpus=feed(line), order=1)
        build("report")
    for old in Dataset(out / "counts/feed").runs()[1:]:
        old.path.rename(out.parent / "moved")
    report = build("report", keep=1)
    assert list(out.glob("report/*/runs/*")) == [report.path]
    assert len(list(out.glob("tokens/*/runs/*"))) == 2
    assert counts.is_whole()


def test_a_report_does_not_keep_old_runs_alive(build, feed, out):
    for line in ("a b", "a b c"):
        build("ngram_counts", corpus=feed(line), order=1, keep=1)
        build("report")
    assert len(list(out.glob("tokens/*/runs/*"))) == 1


def test_the_runs_that_it_reads_outlast_another_jobs_keep(build, feed, monkeypatch):
    build("tokenize_corpus", corpus=feed("old"))

    def interrupted(*arguments):
        build("tokenize_corpus", corpus=feed("new"), keep=1)
        return write_report(*arguments)

    monkeypatch.setattr(flows.report, "write_report", interrupted)
    page = dom.page_of(build("report"))
    assert dom.rows(dom.panel(page, "tokens/feed", "Commonest words")) == [["old", "1"]]


def test_a_bucket_gives_the_same_tables_as_a_folder(build, feed, tmp_path, out):
    corpus, pages = feed("a b c", "a b d", "x y"), []
    with s3_server(tmp_path) as env, patch.dict(os.environ, env):
        s3fs.S3FileSystem.clear_instance_cache()
        for root in (out, "s3://bucket/out"):
            build("ngram_counts", out=root, corpus=corpus, order=2, by="source")
            build("ngram_model", out=root, corpus=corpus, order=2)
            build("score_text", out=root, corpus=corpus, model="feed", with_text=True)
            report = build("report", out=root)
            assert build("report", out=root).address == report.address
            pages.append(dom.page_of(report))
    s3fs.S3FileSystem.clear_instance_cache()
    local, remote = (
        [dom.rows(d) for d in p.findall(".//article/div[@class='grid']")] for p in pages
    )
    assert len(local) == 4
    assert local == remote
