"""Every kind of dataset, made from text that looks like markup, as Chromium shows it."""

import json
import os
import re
import shutil
import subprocess
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import numpy as np
import pytest
from matplotlib.colors import to_rgb
from matplotlib.image import imread

from charlm.report import charts
from charlm.report.kinds import KINDS
from tests.report import dom
from tests.support import build_flow

WORD = "<script>document.title='word'</script>"
GROUP = '"><img src=/group.png>$x$'
FILE = "<script>'file'.jsonl"
FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]
FLAGS += ["--disable-background-networking", "--disable-component-update"]
pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on PATH")


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    corpus, names = folder / FILE, folder / "names.txt"
    documents = [{"kind": GROUP, "text": f"{WORD} $x$ {WORD}"}, {"kind": "b", "text": "a b c"}]
    corpus.write_text("\n".join(map(json.dumps, documents)))
    syllables = ("al", "ber", "ko", "mi", "ra", "sun", "te")
    names.write_text("\n".join([*(a + b for a in syllables for b in syllables), "<b>old"]))
    build = partial(build_flow, out=folder / "out", dataset="it")
    text = {"corpus": corpus, "tokenizer": "whitespace", "meta": ["kind"]}
    made = [
        build("ngram_counts", **text, order=2, by="kind"),
        build("collocations", **text, min_count=1),
        build("keyness", **text, by="kind"),
        build("trends", **text, by="kind", min_count=1, phrase=["$x$"]),
        build("find_phrases", **text, phrase=[WORD]),
        build("ngram_model", **text, order=2),
        build("ngram_model", **text, order=3),
        build("score_text", model="it", corpus=corpus),
        build("filter_text", model="it", corpus=corpus),
        build("overlap", corpus=corpus, reference=corpus, order=1),
        build("generate_text", model="it", prompt=[WORD], count=1, unfiltered=True, seed=0),
        build("train_names", names=names, epochs=2, drop_chars="<"),
        build("generate_names", model="it", count=3, seed=0),
        build("generate_names", model="it", pattern="al", count=2, max_length=2, dataset="few"),
        build("score_names", model="it", names=names),
        build("report"),
    ]
    return {f"{run.manifest.kind}/{run.manifest.dataset}": run for run in made}


@pytest.fixture(scope="module")
def visit(runs, tmp_path_factory):
    """The DOM that Chromium built, a screenshot, and the paths that it asked the server for."""
    folder, asked = tmp_path_factory.mktemp("chromium"), []

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            asked.append(self.path)

    handler = partial(Handler, directory=runs["report/it"].path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        line = ["chromium", *FLAGS, f"--user-data-dir={folder}", "--window-size=1280,5000"]
        line += ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
        line += ["--dump-dom", f"--screenshot={folder / 'page.png'}"]
        line += [f"http://127.0.0.1:{server.server_port}/index.html"]
        html = subprocess.check_output(line, encoding="utf-8", timeout=120)
        server.shutdown()
    return dom.parse(html), imread(folder / "page.png"), asked


@pytest.fixture(scope="module")
def page(visit):
    return visit[0]


def test_every_kind_has_a_card_that_the_overview_links_to(page):
    links = [link.get("href") for link in page.iter("a")]
    assert links == [f"#{card.get('id')}" for card in page.findall(".//section/article")]
    assert {link[1:].partition("/")[0] for link in links} == set(KINDS)


def test_markup_in_words_groups_and_file_names_stays_text(page):
    assert page.findtext("head/title") == "charlm report"
    assert not {"script", "img", "iframe", "object", "image"} & {node.tag for node in page.iter()}
    rows = dom.rows(dom.panel(page, "keyness/it", f"Key phrases: {GROUP}"))
    assert [(row[0], WORD in row[-1]) for row in rows] == [(WORD, True), ("$x$", True)]
    assert dom.rows(dom.panel(page, "scores/it", "Most surprising"))[0][0] == FILE
    assert WORD in dom.text(dom.card(page, "texts/it"))
    assert dom.rows(dom.panel(page, "name_sequences/names", "Dropped"))[0][1:] == ["1", ["<b>old"]]


def test_the_page_refers_to_nothing_outside_itself(page, visit):
    assert visit[2] == ["/index.html"]
    policy = page.find("head/meta[@http-equiv='Content-Security-Policy']").get("content")
    assert policy.startswith("default-src 'none';")
    attributes = [item for node in page.iter() for item in node.items()]
    targets = [value for name, value in attributes if name.endswith(("href", "src"))]
    styles = [*(value for _, value in attributes), *(node.text for node in page.iter("style"))]
    targets += re.findall(r"(?:url\(|@import)(.*)", "\n".join(styles))
    assert len(targets) > 20
    assert all(target.startswith(("#", "data:")) for target in targets)


def test_the_zipf_plot_is_painted(page, visit):
    below_overview = visit[1][:, :640, :3]
    assert np.isclose(below_overview, to_rgb(charts.AMBER), atol=0.02).all(axis=2).sum() > 50
    assert "1 / rank" in dom.text(page.find(".//section//figure"))


def test_names_and_their_training(page, runs):
    assert dom.chips(dom.card(page, "names/it")) == runs["names/it"].read("names")["name"].to_list()
    labels = {
        label.text for label in dom.panel(page, "name_model/it", "Training curves").iter("text")
    }
    assert {"training", "validation", "baseline"} <= labels
    scores = runs["name_scores/it"].read("scores").drop_nulls().sort("nats_per_char")["name"]
    for title, name in (("Most typical", scores[0]), ("Least typical", scores[-1])):
        assert dom.rows(dom.panel(page, "name_scores/it", title))[0][0] == name
    shortfall = runs["names/few"].manifest.metrics["shortfall"]
    assert f"{shortfall} short of --count" in dom.text(dom.card(page, "names/few"))
    metrics = runs["name_model/it"].manifest.metrics
    is_worse = metrics["nats_per_char"] > metrics["baseline_nats_per_char"]
    assert ("does worse" in dom.text(dom.card(page, "name_model/it"))) == is_worse
