"""A `tokens` run -> `collocations`."""

from functools import partial

from charlm.options import Options
from charlm.phrases.best_rows import Scored, outcome, write_scored
from charlm.phrases.census import Census
from charlm.phrases.options import MinCount
from charlm.phrases.statistics import association
from charlm.phrases.streams import CountStreams
from charlm.phrases.tables import COLLOCATIONS
from charlm.phrases.tally import Tally
from charlm.runtime.workers import Workers
from charlm.store import novelty
from charlm.store.draft import Draft, Outcome, Part
from charlm.store.run import Run
from charlm.tokens.stored import Tokens


class CollocationOptions(Options):
    """Collocations"""

    min_count: MinCount = 5


def write_collocations(
    upstream: Run, options: CollocationOptions, workers: Workers, draft: Draft
) -> Outcome:
    tokens = Tokens.of(upstream)
    write = partial(_write, tokens, options, draft)
    census = Census(range(2, 3), tokens.words, write, draft.scratch)
    parts = census.take([CountStreams(tokens, 2)], 0, tokens.beside_vocabulary(workers))
    novelty.inherit(draft, upstream)
    return outcome(tokens.metrics, "collocations", parts)


def _write(
    tokens: Tokens, options: CollocationOptions, draft: Draft, part: Part, pairs: Tally
) -> Scored:
    pairs = pairs.at_least(options.min_count).of_words(tokens.wordlike())
    first, second = (tokens.counts().take(pairs.places(word)) for word in (0, 1))
    scores = association(pairs.figures["count"], first, second, tokens.first_tokens[-1])
    columns = pairs.spelled() | pairs.figures | scores
    return write_scored(COLLOCATIONS, columns, scores["pmi"] > 0, draft, part)
