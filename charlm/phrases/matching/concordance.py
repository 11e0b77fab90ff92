"""A corpus and phrases -> a `matches` run."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl
import polars.selectors as cs

from charlm.arrays.ragged import offsets_of, strings_between
from charlm.options import Options, option
from charlm.phrases.matching import hits
from charlm.phrases.matching.phrases import Phrases, patterns_of
from charlm.phrases.tables import MATCHES
from charlm.runtime.workers import Workers, once_per_process
from charlm.sources import Source
from charlm.store.draft import Draft, Outcome
from charlm.store.manifest import Json
from charlm.store.run import Run
from charlm.text.locating import Locator
from charlm.text.segments import Chunked, Segments
from charlm.text.tokenizers import Tokenizer, wordlike
from charlm.tokens.corpus import Part, ShardedCorpus
from charlm.tokens.options import Reading
from charlm.tokens.pieces import Load, beside_files, rows_of
from charlm.tokens.shard import Shard
from charlm.tokens.sharding import EarlierWork, Sharder

EXPANSION = 80
"""The memory that it takes for each byte of text, where up to a third of the tokens match."""
BYTES_PER_MATCH = 300
SHOWN = 12
SHOWN_CONTEXT = 45


class ConcordanceOptions(Options):
    """Phrases"""

    phrase: list[str] = option([], "A phrase to find; * is any one token", title="TEXT")
    phrases: str | None = option(None, "File with one phrase on each line", title="FILE")
    width: int = option(8, "Words of context on either side", ge=0, le=1000)


@dataclass(frozen=True)
class Search:
    phrases: list[str]
    width: int
    tokenizer: Tokenizer

    @once_per_process
    def matcher(self) -> Phrases:
        return Phrases.of(patterns_of(self.phrases, self.tokenizer))

    def shard(self, workers: Workers, load: Load) -> Shard:
        rows, matcher = rows_of(load), self.matcher()
        chunked = Chunked.of(rows["text"], self.tokenizer)
        segments = chunked.segments()
        starts, numbers = matcher.find(segments, most=workers.free // BYTES_PER_MATCH)
        size = len(starts) * BYTES_PER_MATCH * workers.threads
        workers.require(size, "The list of matches", "look for rarer phrases")
        docs = np.repeat(segments.docs, segments.lengths).take(starts)
        lasts = starts + matcher.lengths.take(numbers) - 1
        edges = self._edges(chunked, segments, docs, starts, lasts)
        workers.require(3 * int(np.sum(edges[3] - edges[0])), "The matches' text", "lower --width")
        columns = {"number": numbers} | {
            name: strings_between(chunked.data, edges[n], edges[n + 1])
            for n, name in enumerate(("left", "match", "right"))
        }
        return hits.shard_of(load, rows, docs, pl.DataFrame(columns))

    def _edges(
        self,
        chunked: Chunked,
        segments: Segments,
        docs: np.ndarray,
        firsts: np.ndarray,
        lasts: np.ndarray,
    ) -> list[np.ndarray]:
        """The bytes at which `left`, `match` and `right` begin, and where that ends."""
        is_word = wordlike(pl.Series(segments.words, dtype=pl.String)).to_numpy().take(segments.ids)
        words, before = np.r_[np.flatnonzero(is_word), 0], offsets_of(is_word)
        doc_words = before.take(offsets_of(segments.tokens_in(len(chunked.offsets) - 1)))
        low, high = before.take(firsts) - self.width, before.take(lasts + 1) + self.width - 1
        has_low, has_high = low >= doc_words.take(docs), high < doc_words.take(docs + 1)
        outer = [words.take(low, mode="clip"), words.take(high, mode="clip")]
        outer = outer if self.width else [firsts, lasts]
        tokens = np.concatenate([outer[0], firsts, lasts, outer[1]])
        starts, stops = (
            own.reshape(4, -1) for own in Locator(chunked, self.tokenizer).spans(tokens)
        )
        left = np.where(has_low, starts[0], chunked.offsets.take(docs))
        right = np.where(has_high, stops[3], chunked.offsets.take(docs + 1))
        return [np.minimum(left, starts[1]), starts[1], stops[2], np.maximum(right, stops[2])]


def write_matches(
    search: Search,
    source: Source,
    reading: Reading,
    earlier: EarlierWork,
    workers: Workers,
    draft: Draft,
) -> Outcome:
    search.matcher()  # A phrase without tokens is refused before any reading.
    workers = beside_files(workers, len(source.files))
    reading = reading.to_fill(MATCHES, search.phrases, search.width)
    sharder = Sharder("Searching", partial(search.shard, workers.here()), EXPANSION)
    corpus = ShardedCorpus.of(source, reading, sharder, earlier, workers, draft)
    written = workers.map("Writing matches", partial(_write, search, draft), corpus.parts())
    counts, documents, firsts = zip(*written, strict=True)
    found = np.sum(counts, axis=0)
    metrics = {
        "matches": int(found.sum()),
        "matching_documents": sum(documents),
        "phrases": len(found),
        "phrases_found": int(np.count_nonzero(found)),
        "searched_files": corpus.files_read,
    }
    return Outcome(corpus.metrics(metrics), lines_of(pl.concat(firsts).head(SHOWN)))


def first_matches(run: Run, count: int | None) -> pl.DataFrame:
    """So many of each phrase, or all."""
    rows = run.scan("matches")
    rows = rows.filter(pl.int_range(pl.len()).over("phrase") < count) if count else rows
    return rows.collect(engine="streaming")


def lines_of(matches: pl.DataFrame) -> list[dict[str, Json]]:
    """For a terminal, with the matches below one another."""
    left, match, right = (
        pl.col(n).str.replace_all(r"\s+", " ") for n in ("left", "match", "right")
    )
    line = left.str.tail(SHOWN_CONTEXT).str.pad_start(SHOWN_CONTEXT) + match
    place = (~cs.by_name("phrase", "doc", "left", "match", "right")) - cs.nested()
    shown = matches.select(place, text=line + right.str.head(SHOWN_CONTEXT))
    return shown.cast({cs.temporal(): pl.String}).to_dicts()


def _write(search: Search, draft: Draft, part: Part) -> tuple[np.ndarray, int, pl.DataFrame]:
    """Returns each phrase's count, how many documents match, and the first matches."""
    part.keep_in(draft)
    documents, found = hits.hits_in(part.load())
    phrases = pl.Series("phrase", search.phrases).gather(found["number"])
    rows = documents.hstack(found.drop("number")).hstack([phrases])
    if len(rows) or not part.number:
        draft.write(MATCHES.carrying(part.schema), rows, part.number)
    counts = np.bincount(found["number"], minlength=len(search.phrases))
    return counts, documents["doc"].n_unique(), rows.head(SHOWN)
