import json
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

import charlm
from charlm.errors import GateError, InputError
from charlm.jobs.gates import Gate
from charlm.store.dataset import Dataset
from flows import ngram_counts
from tests.support import job_for, write_lines


@pytest.fixture
def corpus(tmp_path):
    return write_lines(tmp_path / "owls.txt", ["owls hunt mice"])


def runs(out, kind="counts"):
    return [run.manifest.run for run in Dataset(out / kind / "owls").runs()]


def current(out, kind="counts"):
    run = json.loads((out / kind / "owls/current.json").read_text())["run"]
    assert (out / kind / "owls/current").resolve().name == run
    return run


def test_a_run_is_reused_until_its_content_or_options_change(build, corpus, out):
    first = build("ngram_counts", corpus=corpus)
    assert build("ngram_counts", corpus=corpus, memory="1GB").path == first.path
    assert build("ngram_counts", corpus=corpus, order=2).path != first.path
    assert build("ngram_counts", corpus=corpus).path == first.path
    assert current(out) == first.manifest.run
    assert build("ngram_counts", corpus=corpus, force=True).path != first.path

    pinned, before = charlm.scan("counts", "owls", "ngrams_1", out=out), corpus.stat()
    write_lines(corpus, ["owls hunt lice"])
    os.utime(corpus, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "lice" in build("ngram_counts", corpus=corpus).read("ngrams_1")["w1"]
    assert "mice" in pinned.collect()["w1"]


def test_a_run_that_lost_a_file_is_made_again(build, corpus):
    first = build("ngram_counts", corpus=corpus)
    first.files("ngrams_2")[0].unlink()
    assert build("ngram_counts", corpus=corpus).read("ngrams_2").height == 2


def test_a_default_name_stays_with_its_address(build, command, corpus, tmp_path):
    other = write_lines(tmp_path / "elsewhere/owls.txt", ["other owls"])
    names = [
        build("ngram_counts", corpus=c).manifest.dataset for c in (corpus, other, corpus, other)
    ]
    assert names[0] == names[2] == "owls"
    assert names[1] == names[3] != "owls"
    assert f"so this one is {names[1]}" in command("ngram_counts", "--corpus", other).stdout


def test_a_job_that_started_later_keeps_current(build, corpus, out):
    options = ngram_counts.Options.parse(corpus=str(corpus), out=str(out), order=2)
    with job_for("counts", options) as slow:
        later = build("ngram_counts", corpus=corpus, order=3)
        earlier = ngram_counts.build(slow, options)
    assert runs(out) == [later.manifest.run, earlier.manifest.run]
    assert current(out) == later.manifest.run


def test_keep_deletes_old_runs_and_what_was_made_only_for_them(build, corpus, out):
    asked_for = build("tokenize_corpus", corpus=corpus).manifest.run
    for day in range(1, 5):
        build("ngram_counts", corpus=corpus)
        if day == 2:
            build("collocations", corpus=corpus)
            shared = current(out, "tokens")
        write_lines(corpus, [f"day {day}"])
    assert len(runs(out)) == 4
    newest = build("ngram_counts", corpus=corpus, keep=1)
    assert runs(out) == [newest.manifest.run]
    assert runs(out, "tokens") == [current(out, "tokens"), shared, asked_for]


def test_keep_spares_the_current_run_and_one_in_use(build, corpus, out):
    oldest, used, _, newest = (build("ngram_counts", corpus=corpus, order=n) for n in (1, 2, 3, 4))
    with job_for("counts", ngram_counts.Options.parse(out=str(out))) as reader:
        reader.open("counts", str(used.path))
        build("ngram_counts", corpus=corpus, order=1, keep=1)
    assert runs(out) == [run.manifest.run for run in (newest, used, oldest)]


def test_a_missed_gate_publishes_nothing(build, corpus, out):
    good = build(
        "ngram_counts", corpus=corpus, expect=["tokens >= 3", "ngrams[2]==2", "bad_rows=0"]
    )
    with pytest.raises(GateError, match="new_documents is 0"):
        build("ngram_counts", corpus=corpus, expect=["new_documents>0"])
    write_lines(corpus, ["owls"])
    with pytest.raises(GateError, match="tokens is 1"):
        build("ngram_counts", corpus=corpus, expect=["tokens>=3"])
    with pytest.raises(InputError, match="no metric 'tokns'"):
        build("ngram_counts", corpus=corpus, expect=["tokns>=3"])
    assert runs(out) == [current(out)] == [good.manifest.run]
    # The tokens were published on the way, but the counts have yet to see them.
    build("ngram_counts", corpus=corpus, expect=["new_documents==1"])


@given(st.text() | st.lists(st.sampled_from([*"n[]1 <>=!.e-_9٣", "nan", "tokens"])).map("".join))
def test_any_condition_passes_or_gives_our_own_error(text):
    try:
        gate = Gate.parse(text)
        gate.check({"tokens": 3, "n": [1, [2.5]], "e": None})
    except (InputError, GateError) as error:
        assert str(error)
    else:
        assert gate.metric in ("tokens", "n[1]")


def test_a_newer_format_is_refused(build, corpus, out):
    manifest = build("ngram_counts", corpus=corpus).path / "manifest.json"
    manifest.write_text(json.dumps({"format_version": 99}))
    with pytest.raises(InputError, match=r"format version 99.*Upgrade"):
        charlm.scan("counts", "owls", "ngrams_1", out=out)
    with pytest.raises(InputError, match="format version 99"):
        build("ngram_counts", corpus=corpus)
