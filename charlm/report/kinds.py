"""Where each kind of dataset stands in the report, and what is shown of it."""

from collections.abc import Callable
from dataclasses import dataclass

from charlm.report.panel import Panel
from charlm.report.panels import corpus, filtering, models, names, phrases
from charlm.store.run import Run

CORPUS, TEXT_MODEL, NAME_MODEL = CHAPTERS = ("Corpus", "Text model", "Name model")


@dataclass(frozen=True)
class Kind:
    chapter: str
    title: str
    panels: Callable[[Run], list[Panel]]
    figures: tuple[str, ...]
    """The metrics worth large type. The first that a run has is its headline."""
    options: tuple[str, ...]
    """The options that its heading names."""
    under: str = ""
    """The role of the input in whose section it stands, unless it opens one."""
    watched: str = ""
    """A figure besides the headline in which a jump is worth a warning."""
    finds: bool = False
    """Whether its panels are findings, which stand before all else."""


_PERPLEXITY = ("perplexity", "pseudo_perplexity")
_SCORED = (*_PERPLEXITY, *(f"{name}_without_oov" for name in _PERPLEXITY))
_TUNED = ("tuning_perplexity", "perplexity_before_tuning")
_SIFTING = ("where", "stopwords")

KINDS = {
    "counts": Kind(
        CORPUS, "Top phrases", phrases.counts, ("ngrams",), ("by", *_SIFTING), "tokens", finds=True
    ),
    "keyness": Kind(
        CORPUS,
        "What stands out",
        phrases.keyness,
        ("key_ngrams",),
        ("by", *_SIFTING),
        "tokens",
        finds=True,
    ),
    "trends": Kind(
        CORPUS,
        "What rose and fell",
        phrases.trends,
        ("trends",),
        ("by", *_SIFTING),
        "tokens",
        finds=True,
    ),
    "collocations": Kind(
        CORPUS,
        "Words that go together",
        phrases.collocations,
        ("collocations",),
        ("word", "window", "by", *_SIFTING),
        "tokens",
        finds=True,
    ),
    "matches": Kind(CORPUS, "In context", phrases.matches, ("matches",), ("where",), finds=True),
    "tokens": Kind(
        CORPUS,
        "Tokens",
        corpus.tokens,
        ("tokens", "vocabulary", "segments", "documents", "new_documents", "files"),
        ("corpus", "where", "tokenizer", "token_pattern", "segment", "keep_case", "no_punctuation"),
    ),
    "overlaps": Kind(
        CORPUS,
        "Overlap",
        filtering.overlaps,
        ("overlapping_documents", "overlapping_references", "documents", "references"),
        ("corpus", "reference", "order"),
    ),
    "model": Kind(
        TEXT_MODEL,
        "Model",
        models.model,
        (*_SCORED, *_TUNED, "ngrams", "ngrams_before_pruning", "tokens", "holdout_tokens", "oov"),
        ("corpus", "from_arpa", "order", "smoothing", "prune", "holdout", "tune", "max_ngrams"),
    ),
    "scores": Kind(
        TEXT_MODEL,
        "Scores",
        models.scores,
        (*_SCORED, "documents", "new_documents", "tokens", "oov"),
        ("corpus",),
        "model",
        watched="documents",
    ),
    "filtered": Kind(
        TEXT_MODEL,
        "Filtering",
        filtering.filtered,
        ("kept_share", "kept", "documents", "new_documents"),
        ("corpus", "reference", "skip_rule", "require"),
        "model",
    ),
    "texts": Kind(
        TEXT_MODEL,
        "Sample text",
        models.texts,
        ("samples", "shortfall"),
        ("temperature", "seed"),
        "model",
    ),
    "name_model": Kind(
        NAME_MODEL,
        "Training",
        names.training,
        ("nats_per_char", "baseline_nats_per_char", "epochs", "names", "validation_names"),
        ("names", "by", "frequency", "architecture", "seed"),
    ),
    "names": Kind(
        NAME_MODEL,
        "Generated names",
        names.generated,
        ("names", "shortfall", "draws"),
        ("temperature", "starts_with", "ends_with", "pattern", "seed"),
        "model",
    ),
    "name_scores": Kind(
        NAME_MODEL,
        "Scored names",
        names.scores,
        ("nats_per_char", "names", "unscored"),
        ("names",),
        "model",
    ),
    "name_sequences": Kind(
        NAME_MODEL,
        "Name list",
        names.listed,
        ("names", "names_read", "names_accepted"),
        ("names", "where", "drop_chars"),
    ),
}
