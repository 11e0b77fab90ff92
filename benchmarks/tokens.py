"""`words` beside ICU, subwords beside their libraries, and a JSON array larger than the budget."""

import json
import re
from collections import Counter

import polars as pl
import regex
from huggingface_hub import hf_hub_download
from icu4py.breakers import WordBreaker

from benchmarks import inputs
from benchmarks.harness import WORK, clear, flow, measure, peer, row, side_by_side, table
from charlm.text.options import TokenOptions

KINDS = {
    "address": r"://|^www\.|.@",
    "tag": r"^[#@].",
    "hyphen": r"[^-]-[^-]",
    "repeated mark": r"^([\W_])\1|^[!?！？]+$",
    "initials": r"^\w\w?(\.\w)+\.$",
    "underscore": r"_",
    "colon, comma or semicolon": r".[:,;：，；].",
    "full stop, apostrophe or ampersand": r".[.'&].",
}
"""What each stretch that is cut otherwise holds. The first that fits it counts."""


def stretches(ours, theirs):
    """Those between two cuts that both make, which they cut differently."""
    ours, theirs = list(reversed(ours)), list(reversed(theirs))
    while ours and theirs:
        left, right = [ours.pop()], [theirs.pop()]
        while (gap := len("".join(left)) - len("".join(right))) and (theirs if gap > 0 else ours):
            (right if gap > 0 else left).append((theirs if gap > 0 else ours).pop())
        if left != right:
            yield left, right


def visible(tokens):
    """ICU also returns what lies between tokens, and hangs joiners on the token before them."""
    return [kept for token in tokens if (kept := regex.sub(r"[\s\p{C}་༌]", "", token))]


def differences(language):
    """ICU is given the text as `words` spells it, so that only the cuts can differ."""
    tokenizer = TokenOptions().as_tokenizer()
    lines = tokenizer.respell(pl.Series(inputs.lines_in(language)))
    tokens, found = 0, Counter()
    for line, ours in zip(lines, tokenizer.split(lines).to_list(), strict=True):
        ours, theirs = visible(ours), visible(WordBreaker(line, ""))
        tokens += len(ours)
        found.update((" ".join(a), " ".join(b)) for a, b in stretches(ours, theirs))
    return tokens, found


def kind_of(ours, theirs):
    both = [*ours.split(), *theirs.split()]
    fitting = (k for k, mark in KINDS.items() if any(re.search(mark, token) for token in both))
    return next(fitting, "other")


def beside_icu():
    table("`words` beside ICU", "Language", "Tokens", "Cut otherwise", "Mostly", "Other")
    listed = []
    for language in inputs.LANGUAGES:
        tokens, found = differences(language)
        kinds = Counter()
        for pair, count in found.items():
            kinds[kind_of(*pair)] += count
            listed.append((language, kind_of(*pair), count, *pair))
        total = kinds.total()
        mostly = ", ".join(f"{kind} {count / total:.0%}" for kind, count in kinds.most_common(2))
        row(language, f"{tokens:,}", f"{total / tokens:.1%}", mostly, kinds["other"])
    columns = ["language", "kind", "count", "words", "icu"]
    pl.DataFrame(listed, columns, orient="row").write_csv(WORK / "differences.csv")


def rates():
    table("Tokenizing", "Text", "Tokenizer", "Tokens", "charlm", "The library", "Share of its rate")
    gpt2 = hf_hub_download("openai-community/gpt2", "tokenizer.json")
    unigram, pieces = (
        hf_hub_download("FacebookAI/xlm-roberta-base", name)
        for name in ("tokenizer.json", "sentencepiece.bpe.model")
    )
    for text, name, tokenizer in [
        (inputs.chinese(), "`words`", "words"),
        (inputs.other(), "GPT-2", gpt2),
        (inputs.other(), "XLM-R", unigram),
        (inputs.other(), "XLM-R's SentencePiece", pieces),
    ]:
        job = flow("tokenize_corpus", "--corpus", text, "--tokenizer", tokenizer, "--unwrap", "no")
        ours, theirs = side_by_side(job, peer("cut", tokenizer, text), before=clear)
        tokens = f"{ours.manifest['metrics']['tokens']:,}"
        row(text.stem, name, tokens, ours, theirs, f"{theirs.seconds / ours.seconds:.0%}")


def large_array():
    table("A JSON array at 600MB", "File", "Documents", "charlm")
    clear()
    file = inputs.array()
    timing = measure(flow("tokenize_corpus", "--corpus", file, "--memory", "600MB"))
    documents = json.loads(timing.stdout)["metrics"]["documents"]
    row(f"{file.stat().st_size / 1e9:.2f} GB", f"{documents:,}", timing)


def main():
    beside_icu()
    rates()
    large_array()
