"""The options of estimating a model, and of scoring and generating with one."""

from itertools import pairwise
from typing import Annotated, Literal, Self

from pydantic import model_validator

from charlm.options import REQUIRED, Options, option
from charlm.phrases.options import Order
from charlm.sources import ReadOptions
from charlm.text.options import TokenOptions
from charlm.tokens.options import GivenCorpus

MODEL_HELP = "A model dataset's name under --out, NAME@RUN, or the path of a dataset or run"
MOST_TOKENS = 100_000


class ModelOptions(Options):
    """Model"""

    order: Order = 5
    smoothing: Literal["kneser-ney", "stupid-backoff"] = option(
        "kneser-ney", "How unseen n-grams are scored"
    )
    alpha: float = option(0.4, "Stupid backoff's factor for each order given up", gt=0, le=1)
    prune: list[int] = option([], "Drop n-grams seen at most so often, order by order, as in 0 0 1")
    max_vocabulary: int | None = option(None, "Keep only the N most frequent words", ge=1)
    vocabulary: str | None = option(
        None, "File of the words to keep: the first field of each line", title="FILE"
    )
    train_unknown: bool = option(False, "Count the words outside a limited vocabulary as <unk>")
    holdout: float = option(0.0, "Share of the corpus to set aside and score", ge=0, lt=1)
    holdout_by: Literal["hash", "tail"] = option(
        "hash", "Set aside whole documents by their content, or the corpus's end"
    )
    arpa: bool = option(False, "Also write model.arpa")

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if any(later < earlier for earlier, later in pairwise([0, *self.prune])):
            raise ValueError("--prune: thresholds start at 0 or more and never decrease")
        if len(self.prune) > self.order:
            raise ValueError(f"--prune: {len(self.prune)} thresholds for --order {self.order}")
        if self.max_vocabulary and self.vocabulary:
            raise ValueError("Give --max-vocabulary or --vocabulary, not both.")
        if self.train_unknown and not (self.max_vocabulary or self.vocabulary):
            raise ValueError("--train-unknown needs --max-vocabulary or --vocabulary.")
        if self.arpa and (self.smoothing != "kneser-ney" or self.order < 2):
            raise ValueError("--arpa needs --smoothing kneser-ney and --order 2 or more.")
        if self.smoothing == "kneser-ney" and self.changed("alpha"):
            raise ValueError("--alpha belongs to --smoothing stupid-backoff.")
        return self

    @property
    def excludes(self) -> bool:
        """Whether the n-grams with a word outside a limited vocabulary are dropped."""
        return bool(self.max_vocabulary or self.vocabulary) and not self.train_unknown

    @property
    def thresholds(self) -> list[int]:
        """One for each order: the last one given repeats."""
        given = self.prune or [0]
        return given + given[-1:] * (self.order - len(given))


class ImportOptions(TokenOptions):
    """Importing"""

    from_arpa: str | None = option(
        None, "Import this ARPA file instead of estimating a model", title="FILE"
    )
    encoding: Annotated[str, ReadOptions.model_fields["encoding"]] = "utf-8"
    sha256: Annotated[str | None, ReadOptions.model_fields["sha256"]] = None


class ScoringModels(Options):
    """Scoring"""

    model: str = option(REQUIRED, MODEL_HELP, min_length=1)
    against: str | None = option(
        None, "A model of general text, to find what is more like --model", title="MODEL"
    )


class ModelsAndCorpus(ScoringModels, GivenCorpus):
    pass


class ScoreExtras(Options):
    """Scoring"""

    with_text: bool = option(False, "Add each document's text")
    per_token: bool = option(False, "Add the table token_scores, with a row for each token")


class DrawOptions(Options):
    """Generating"""

    count: int = option(10, "Samples for each prompt", ge=1, le=10**8)
    prompt: list[str] = option([], "Text to continue", title="TEXT")
    max_tokens: int = option(50, "The most tokens in a sample", ge=1, le=MOST_TOKENS)
    temperature: float = option(1.0, "Below 1 favours likely tokens; 0 is greedy", ge=0)
    top_k: int | None = option(None, "Draw from the N likeliest tokens only", ge=1)
    max_overlap: int = option(
        10, "The longest run of words that may be copied", ge=2, le=MOST_TOKENS
    )
    unfiltered: bool = option(False, "Plain draws from the model, in place of whole, new sentences")
    seed: int | None = option(None, "Repeats a result (default: fresh, and recorded)", ge=0)

    @model_validator(mode="after")
    def _overlap_is_checked(self) -> Self:
        if self.is_plain and self.changed("max_overlap"):
            raise ValueError("--max-overlap has no effect on unfiltered or greedy draws.")
        return self

    @property
    def is_plain(self) -> bool:
        return self.unfiltered or not self.temperature or self.top_k == 1
