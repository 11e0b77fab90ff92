"""One or two `tokens` runs -> `keyness`. A reference corpus is counted as a second group."""

from dataclasses import dataclass
from functools import partial
from operator import call
from pathlib import Path

import numpy as np
import pyarrow as pa

from charlm.arrays import files as array_files
from charlm.arrays.words import merge_sorted
from charlm.errors import InputError
from charlm.ngram.keys import GROUP
from charlm.phrases import tables
from charlm.phrases.census import Census
from charlm.phrases.findings.rows import Findings
from charlm.phrases.grouping.groups import Groups
from charlm.phrases.options import GroupOptions, MinCount, MinDocuments, Order, PhraseOptions
from charlm.phrases.statistics import contrast, telling_absence
from charlm.phrases.stopwords import Sieve, StopWords
from charlm.phrases.streams import CountStreams
from charlm.phrases.tally import Tally
from charlm.runtime.workers import Workers, once_per_process
from charlm.store import novelty
from charlm.store.draft import Draft, Outcome, PartNumber
from charlm.store.run import Run
from charlm.tokens.stored import Tokens


class KeynessOptions(GroupOptions, PhraseOptions):
    """Keyness"""

    order: Order = 1
    min_count: MinCount = 1
    min_documents: MinDocuments = 1


@dataclass(frozen=True)
class _Vocabulary:
    """The words of all the corpora compared, in byte order."""

    corpora: list[Tokens]
    file: Path

    def merge(self) -> None:
        words, places = merge_sorted([tokens.words() for tokens in self.corpora])
        array_files.save(
            self.file, {"words": words} | {str(n): own for n, own in enumerate(places)}
        )

    @once_per_process
    def words(self) -> pa.Array:
        return array_files.load(self.file, "words")[0]

    def places(self, corpus: int, shard: int) -> np.ndarray:
        (merged,) = array_files.load_numbers(self.file, str(corpus))
        return merged.take(self.corpora[corpus].places(shard))


def write_keyness(
    runs: list[Run],
    options: KeynessOptions,
    listed: list[str] | None,
    workers: Workers,
    draft: Draft,
) -> Outcome:
    """`runs` holds the corpus and, unless there is `--by`, its reference."""
    corpora = [Tokens.of(run) for run in runs]
    for tokens in corpora:
        workers = tokens.beside_vocabulary(workers, copies=2)
    vocabulary = _Vocabulary(corpora, draft.scratch / "vocabulary.arrow")
    workers.map("Merging vocabularies", call, [vocabulary.merge])
    groups = Groups.find(corpora[0], options, draft.scratch, workers) if options.by else None
    streams = []
    for n, tokens in enumerate(corpora):
        grouping, places = groups or partial(_one_group, tokens, n), partial(vocabulary.places, n)
        streams.append(CountStreams(tokens, options.order, True, grouping, places))
    sizes = _sizes(streams, len(groups.names()) if groups else 2, workers)
    if np.count_nonzero(sizes) < 2:
        sides = f"two groups of --by {options.by}" if groups else "both the corpus and --reference"
        raise InputError(f"Keyness needs {options.order}-grams in {sides}.")

    stop_words = StopWords.of(corpora[0], listed or options.stopwords).kept_in(draft)
    write = partial(_write, Sieve(stop_words, vocabulary), groups, sizes, options, draft)
    census = Census(range(options.order, options.order + 1), vocabulary.words, write, draft.scratch)
    rows = sum(census.take(streams, len(sizes), workers))
    if groups:
        groups.write_totals(workers, draft)
    novelty.inherit(draft, runs[0])
    findings = Findings(draft, "keyness", options.model_dump(), corpora[0].tokenizer)
    metrics = {"key_ngrams": rows, "stopwords": stop_words.languages}
    return Outcome(corpora[0].metrics | metrics, findings.preview(len(sizes)))


def _one_group(tokens: Tokens, group: int, shard: int) -> np.ndarray:
    return np.full(tokens.first_docs[shard + 1] - tokens.first_docs[shard], group, np.int32)


def _sizes(corpora: list[CountStreams], groups: int, workers: Workers) -> np.ndarray:
    """The number of n-grams in each group."""
    tasks = [partial(_shard_sizes, c, groups, shard) for c in corpora for shard in c.tokens.shards]
    return np.sum(workers.map("Measuring", call, tasks), axis=0)


def _shard_sizes(corpus: CountStreams, groups: int, shard: int) -> np.ndarray:
    stream = corpus(shard)
    remaining = np.repeat(np.cumsum(stream.lengths), stream.lengths) - np.arange(len(stream.ids))
    begins_ngram = remaining[: stream.size] >= corpus.order
    return np.bincount(stream.extras[GROUP][begins_ngram], minlength=groups)


def _write(
    sieve: Sieve,
    groups: Groups | None,
    sizes: np.ndarray,
    options: KeynessOptions,
    draft: Draft,
    part: PartNumber,
    tally: Tally,
) -> int:
    # Against a reference, every absence gets a row. Among groups that would multiply the table.
    telling = telling_absence(sizes) if groups else np.array([0, np.inf])
    inside, edges = sieve.masks()
    tally = tally.of_words(inside, edges if options.sifts else None).against_the_rest(telling)
    min_count = options.min_count
    count, rest, group = (tally.figures[name] for name in ("count", "rest", GROUP))
    wanted = (count >= min_count) | (rest >= np.maximum(telling[group], min_count))
    tally = tally.only(wanted if groups else wanted & (group == 0))
    tally = tally.at_least(options.min_documents, "documents")
    count, rest, group = (tally.figures[name] for name in ("count", "rest", GROUP))
    scores = contrast(count, sizes[group], rest, sizes.sum() - sizes[group])
    columns = tally.spelled() | {"count": count, "reference_count": rest} | scores
    columns["documents"] = tally.figures["documents"]
    if groups:
        columns[GROUP] = groups.spelled(group)
    draft.write(tables.keyness(len(tally.words)), columns, part)
    return len(count)
