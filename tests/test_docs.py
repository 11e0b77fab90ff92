import json
import os
import re
import shutil
import subprocess
from importlib import import_module
from pathlib import Path

import duckdb
import pytest

from charlm.frame.catalogue import FLOWS
from charlm.options import flag
from tests import table_reference
from tests.servers import BIN

GIVEN_MIRROR = Path(os.environ.get("CHARLM_MIRROR", "")).absolute()
ROOT = Path(__file__).parents[1]
PAGES = {page: page.read_text("utf-8") for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]}


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", PAGES[page], re.S | re.M)


def test_the_table_reference_matches_the_declarations():
    assert PAGES[ROOT / "docs/tables.md"] == table_reference.page()


@pytest.mark.parametrize("flow", FLOWS)
def test_every_option_is_documented(flow):
    options = import_module(f"flows.{flow}").Options.model_fields
    assert [name for name in options if flag(name) not in "".join(PAGES.values())] == []


def test_links_lead_somewhere():
    for page, text in PAGES.items():
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
            target = (page.parent / file).resolve() if file else page
            assert target.exists(), (page, file)
            headings = re.findall(r"^#+ (.*)", PAGES.get(target, ""), re.M)
            anchors = [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
            assert not anchor or anchor in anchors, (page, file, anchor)


def test_the_examples_run(full_mirror, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{BIN}{os.pathsep}{os.environ['PATH']}")
    speeches = Path(GIVEN_MIRROR, "state-of-the-union.csv.gz")
    if not speeches.exists():
        pytest.skip(f"needs {speeches.name} in CHARLM_MIRROR")
    shutil.copy(speeches, "sotu.csv.gz")
    answers = []
    for language, code in [block for page in sorted(PAGES) for block in blocks(page)]:
        if language == "bash":
            done = subprocess.run(["bash", "-euc", code], capture_output=True, text=True)
            assert done.returncode == 0, done.stderr
        elif language == "text":
            printed = [line.split() for line in done.stdout.splitlines()]
            assert [line for line in code.splitlines() if line.split() not in printed] == []
        elif language == "sql":
            answers.append(duckdb.sql(code).fetchall())
        elif language == "python":
            exec(code, {})
    verdicts, names, by_genre = answers
    assert len(by_genre) == 3 * 15
    assert names == [(30, 30)]
    reasons = [None, "word_order", "not_prose", "duplicate", "overlap"]
    assert verdicts == list(zip("abcde", reasons, strict=True))
    assert json.loads(Path("clean/crawl.jsonl").read_text())["meta"] == {"site": "news"}
    assert Path("data/model/decoder/current/model.arpa").read_text("utf-8").endswith("\\end\\\n")
    assert "kenlm 1.0\nbook 2.4\n" in capsys.readouterr().out
