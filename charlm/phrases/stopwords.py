"""Stop words: those that a phrase worth showing neither begins nor ends with."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Protocol

import numpy as np
import polars as pl
import pyarrow as pa

from charlm.arrays.ranking import largest
from charlm.runtime.workers import once_per_process
from charlm.store.draft import Draft
from charlm.text.tokenizers import wordlike
from charlm.tokens.stored import Tokens

FILE = "stopwords.json"
COMMONEST = 300
LEAST_SHARE = 0.08
FEWEST_WORDS = 4
"""A language's list is taken if it covers that share of the text, with so many different words."""
SIEVED_AT_ONCE = 10_000
"""Lower-casing copies its words, and the budget has no room for a copy of all."""

# The usual list for English holds `states`, `world` and `work`. These are only its function words.
ENGLISH = """
a about above across after again against all almost along already also although always am among an
and another any anyone anything are aren't around as at be because been before being below between
beyond both but by can can't cannot could couldn't did didn't do does doesn't doing don't done down
during each either else enough even ever every for from further had hadn't has hasn't have haven't
having he he'd he'll he's her here here's hers herself him himself his how however i i'd i'll i'm
i've if in into is isn't it it's its itself just least less let let's many may me might more most
much must my myself neither never no none nor not now of off on once one only onto or other others
ought our ours ourselves out over own per quite rather s same several shall she she'd she'll she's
should shouldn't since so some something still such t than that that's the their theirs them
themselves then there there's therefore these they they'd they'll they're they've this those though
through throughout thus to too toward towards under unless until up upon us very via was wasn't we
we'd we'll we're we've were weren't what what's whatever when where whereas whether which while who
who's whom whose why will with within without won't would wouldn't yet you you'd you'll you're
you've your yours yourself
"""


@cache
def lists() -> dict[str, set[str]]:
    """By ISO 639-1 code."""
    import stopwordsiso

    known = {code: stopwordsiso.stopwords(code) for code in sorted(stopwordsiso.langs())}
    return known | {"en": set(ENGLISH.split())}


def languages_of(counts: dict[str, int]) -> list[str]:
    """From the commonest words, in lower case. A corpus may mix several."""
    known, left, found = lists(), dict(counts), []
    while left:
        met = {code: own & left.keys() for code, own in known.items()}
        covered = {
            c: sum(map(left.__getitem__, own)) * (len(own) >= FEWEST_WORDS)
            for c, own in met.items()
        }
        best = max(covered, key=covered.__getitem__)
        if covered[best] < LEAST_SHARE * sum(counts.values()):
            break
        found.append(best)
        left = {word: count for word, count in left.items() if word not in known[best]}
    return found


@dataclass(frozen=True)
class StopWords:
    words: list[str]
    """In lower case."""
    languages: list[str]

    @classmethod
    def of(cls, tokens: Tokens, given: str | list[str] | None) -> StopWords:
        """Given a language, `auto`, `none`, or the words themselves."""
        if isinstance(given, list):
            return cls(given, [])
        has_words = tokens.tokenizer.has_whole_words
        languages = [given] if given and given not in ("auto", "none") else []
        if given in (None, "auto") and has_words:
            places = largest(tokens.counts(), COMMONEST)
            rows = pl.DataFrame({"word": tokens.words().take(places), "n": tokens.counts()[places]})
            counts = rows.filter(wordlike(rows["word"])).group_by(pl.col("word").str.to_lowercase())
            languages = languages_of(dict(counts.sum().rows()))
        known = lists() if languages else {}
        return cls(sorted({word for code in languages for word in known[code]}), languages)

    @classmethod
    def stored(cls, run: Path) -> StopWords:
        """None for a run of a release that had none."""
        return (
            cls(**json.loads((run / FILE).read_bytes())) if (run / FILE).exists() else cls([], [])
        )

    def kept_in(self, draft: Draft) -> StopWords:
        draft.put(FILE, json.dumps(vars(self)).encode())
        return self

    def among(self, words: pl.Expr) -> pl.Expr:
        plain = words.str.to_lowercase().str.replace_all("’", "'", literal=True)
        return plain.is_in(pl.Series(self.words, dtype=pl.String).implode())


class Vocabulary(Protocol):
    def words(self) -> pa.Array: ...


@dataclass(frozen=True)
class Sieve:
    """Which of a vocabulary's words may stand in a phrase, and which at its edges."""

    stop_words: StopWords
    vocabulary: Vocabulary

    @once_per_process
    def masks(self) -> tuple[np.ndarray, np.ndarray]:
        words = self.vocabulary.words()
        inside, is_stop = np.zeros((2, len(words)), bool)
        for start in range(0, len(words), SIEVED_AT_ONCE):
            span = slice(start, start + SIEVED_AT_ONCE)
            own = pl.Series(words[span], dtype=pl.String)
            inside[span] = wordlike(own)
            is_stop[span] = own.to_frame().select(self.stop_words.among(pl.first())).to_series()
        return inside, inside & ~is_stop
