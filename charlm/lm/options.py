"""The options of estimating a model and of generating from one."""

from itertools import pairwise
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from charlm.options import Options
from charlm.phrases.options import Order
from charlm.sources import ReadOptions
from charlm.text.options import TokenOptions

MODEL_HELP = "A model dataset's name under --out, NAME@RUN, or the path of a dataset or run"
MOST_TOKENS = 100_000


class ModelOptions(Options):
    """Model"""

    order: Order = 5
    smoothing: Annotated[
        Literal["kneser-ney", "stupid-backoff"], Field(description="How unseen n-grams are scored")
    ] = "kneser-ney"
    alpha: Annotated[
        float, Field(gt=0, le=1, description="Stupid backoff's factor for each order given up")
    ] = 0.4
    prune: Annotated[
        list[int],
        Field(description="Drop n-grams seen at most so often, order by order, as in 0 0 1"),
    ] = Field(default=[])
    max_vocabulary: Annotated[
        int | None, Field(ge=1, description="Keep only the N most frequent words")
    ] = None
    vocabulary: Annotated[
        str | None, Field(description="File of the words to keep: the first field of each line")
    ] = None
    train_unknown: Annotated[
        bool, Field(description="Count the words outside a limited vocabulary as <unk>")
    ] = False
    holdout: Annotated[
        float, Field(ge=0, lt=1, description="Share of the corpus to set aside and score")
    ] = 0.0
    holdout_by: Annotated[
        Literal["hash", "tail"],
        Field(description="Set aside whole documents by their content, or the corpus's end"),
    ] = "hash"
    arpa: Annotated[bool, Field(description="Also write model.arpa")] = False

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

    from_arpa: Annotated[
        str | None, Field(description="Import this ARPA file instead of estimating a model")
    ] = None
    encoding: Annotated[str, ReadOptions.model_fields["encoding"]] = "utf-8"
    sha256: Annotated[str | None, ReadOptions.model_fields["sha256"]] = None


class DrawOptions(Options):
    """Generating"""

    count: Annotated[int, Field(ge=1, le=10**8, description="Samples for each prompt")] = 10
    prompt: Annotated[list[str], Field(description="Text to continue")] = Field(default=[])
    max_tokens: Annotated[
        int, Field(ge=1, le=MOST_TOKENS, description="The most tokens in a sample")
    ] = 50
    temperature: Annotated[
        float, Field(ge=0, description="Below 1 favours likely tokens; 0 is greedy")
    ] = 1.0
    top_k: Annotated[
        int | None, Field(ge=1, description="Draw from the N likeliest tokens only")
    ] = None
    seed: Annotated[
        int | None, Field(ge=0, description="Repeats a result (default: fresh, and recorded)")
    ] = None
