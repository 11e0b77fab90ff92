"""A corpus and a model -> a `scores` run."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from charlm.lm.options import ScoreExtras
from charlm.lm.score.buckets import BUCKETS, Cut, buckets, find_cuts
from charlm.lm.score.documents import ScoredDocuments
from charlm.lm.score.scorer import EXPANSION, Scorer
from charlm.lm.tables import SCORES, TOKEN_SCORES
from charlm.runtime.workers import Workers
from charlm.sources import Source
from charlm.store.draft import Draft, Outcome
from charlm.tokens.corpus import Part, ShardedCorpus
from charlm.tokens.options import Reading
from charlm.tokens.pieces import Load, beside_files, rows_of
from charlm.tokens.shard import Shard, figure_in
from charlm.tokens.sharding import EarlierWork, Sharder


def write_scores(
    scorer: Scorer,
    source: Source,
    reading: Reading,
    extras: ScoreExtras,
    earlier: EarlierWork,
    workers: Workers,
    draft: Draft,
) -> Outcome:
    workers = scorer.beside(beside_files(workers, len(source.files)))
    reading = reading.to_fill(SCORES, scorer.fingerprints, extras.model_dump())
    sharder = Sharder("Scoring", partial(_score, scorer, extras), EXPANSION)
    corpus = ShardedCorpus.of(source, reading, sharder, earlier, workers, draft)
    parts = corpus.parts()
    rank = partial(_ranked, scorer.model.figures[1])
    ((scored, cuts),) = workers.map("Ranking", rank, [[part.path for part in parts]])
    workers.map("Writing scores", partial(_write, scorer, extras, cuts, draft), parts)

    cutoffs = [cut.perplexity for cut in cuts] + [None] * (len(BUCKETS) - 1 - len(cuts))
    metrics = scorer.metrics(corpus) | {"empty_documents": corpus.documents - scored}
    metrics |= {f"{name}_cutoff": low for name, low in zip(BUCKETS[1:], cutoffs, strict=True)}
    return Outcome(corpus.metrics(metrics))


def _score(scorer: Scorer, extras: ScoreExtras, load: Load) -> Shard:
    rows = rows_of(load)
    shard, _ = scorer.score(load, rows)
    if extras.with_text:
        shard = replace(shard, figures=shard.figures.with_columns(rows["text"]))
    return shard if extras.per_token else shard.without_tokens()


def _ranked(perplexity: str, shards: list[Path]) -> tuple[int, list[Cut]]:
    """How many documents have a score, and where the later buckets begin."""
    scored = sum(figure_in(shard, perplexity).count() for shard in shards)
    return scored, find_cuts(lambda: (figure_in(s, perplexity).to_numpy() for s in shards), scored)


def _write(scorer: Scorer, extras: ScoreExtras, cuts: list[Cut], draft: Draft, part: Part) -> None:
    part.keep_in(draft)
    shard = part.load()
    rows = shard.documents.hstack(shard.figures)
    bucket = buckets(rows[scorer.model.figures[1]].to_numpy(), rows["doc"].to_numpy(), cuts)
    draft.write(SCORES.carrying(part.schema), rows.to_dict() | {"bucket": bucket}, part.number)
    if extras.per_token:  # Looking the tokens up again is quicker than storing their scores.
        model = scorer.loaded().models[0]
        tokens = ScoredDocuments(model, shard.segments, rows.height).by_token()
        draft.write(TOKEN_SCORES, tokens | {"doc": tokens["doc"] + part.first_doc}, part.number)
