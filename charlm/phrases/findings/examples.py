"""A sentence of the corpus for each finding. It is made of tokens, and so is cased as they are."""

from collections.abc import Callable
from itertools import chain

import polars as pl

from charlm.arrays.ragged import offsets_of
from charlm.phrases.matching.phrases import Pattern, Phrases
from charlm.runtime.stopping import stop_if_asked
from charlm.text.segments import Segments
from charlm.tokens.stored import Tokens

REACH = 14
"""The most tokens on either side."""
FULL_SEGMENT = 8
"""In fewer tokens, as in a heading, a phrase is shown only for want of better."""
_ENDS = {".", "!", "?", "。", "！", "？"}


def sentences(
    tokens: Tokens,
    patterns: list[list[Pattern]],
    groups: list[str | None] | None = None,
    groups_in: Callable[[int], pl.Series] | None = None,
) -> list[str | None]:
    """For each finding's patterns, its first sentence; with `groups`, in a document of its own."""
    numbers = {own: n for n, own in enumerate(dict.fromkeys(map(tuple, chain(*patterns))))}
    pairs = [(numbers[tuple(own)], owner) for owner, row in enumerate(patterns) for own in row]
    owners = pl.DataFrame(pairs, {"number": pl.Int64, "owner": pl.Int64}, orient="row")
    flat = list(map(list, numbers))
    found: dict[int, list[str]] = {}
    phrases = Phrases.of(flat)
    settled: set[int] = set()
    for shard in tokens.shards:
        if len(found) == len(patterns):
            break
        stop_if_asked()
        segments = tokens.segments(shard)
        starts, which = phrases.find(segments)
        bounds = offsets_of(segments.lengths)
        within = bounds.searchsorted(starts, "right") - 1
        hits = pl.DataFrame({"start": starts, "number": which})
        hits = hits.with_columns(
            low=bounds[within], high=bounds[within + 1], doc=segments.docs[within]
        )
        hits = hits.join(owners, "number", maintain_order="left")
        if groups and groups_in:
            theirs = pl.Series(groups, dtype=pl.String).gather(hits["owner"])
            hits = hits.filter(groups_in(shard).gather(hits["doc"]).eq_missing(theirs))
        fullness = (pl.col("high") - pl.col("low") >= FULL_SEGMENT).alias("is_full")
        firsts = hits.with_columns(fullness).unique(
            ["owner", "is_full"], keep="first", maintain_order=True
        )
        for start, number, low, high, _, owner, is_full in firsts.rows():
            if owner not in settled and (is_full or owner not in found):
                found[owner] = _around(segments, start, start + len(flat[number]), low, high)
                settled |= {owner} if is_full else set()
    lists = pl.Series(
        [found.get(owner, []) for owner in range(len(patterns))], dtype=pl.List(pl.String)
    )
    texts = tokens.tokenizer.join(pl.repeat("", len(lists), eager=True), lists)
    return [text or None for text in texts.to_list()]


def _around(segments: Segments, start: int, stop: int, low: int, high: int) -> list[str]:
    def words(first: int, last: int) -> list[str]:
        return list(segments.words.take(segments.ids[first:last]).to_pylist())

    before = ["…"] * (start - REACH > low) + words(max(low, start - REACH), start)
    after = words(stop, min(high, stop + REACH)) + ["…"] * (stop + REACH < high)
    opening = max((n + 1 for n, word in enumerate(before) if word in _ENDS), default=0)
    end = min((n + 1 for n, word in enumerate(after) if word in _ENDS), default=len(after))
    return before[opening:] + words(start, stop) + after[:end]
