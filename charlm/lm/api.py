"""`charlm.load_model`."""

from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
import polars as pl

from charlm.arrays.ragged import as_strings_array
from charlm.errors import InputError
from charlm.lm.generate.samples import Generator
from charlm.lm.model.contexts import context_tokens, states_after
from charlm.lm.model.stored import StoredModel, TextModel
from charlm.lm.options import DrawOptions
from charlm.lm.score.documents import ScoredDocuments
from charlm.lm.score.given import GivenTexts, Texts, batches_of
from charlm.ngram.ids import BEGIN, END, SPECIAL_WORDS, UNKNOWN
from charlm.runtime.workers import Workers, refuse_forked_process
from charlm.store.finding import Reference, find_run
from charlm.text.segments import as_strings
from charlm.text.subwords import Subwords
from charlm.text.tokenizers import MARKERS


class LanguageModel:
    """An n-gram model with its tokenizer. A context is the start of a segment."""

    def __init__(self, model: TextModel) -> None:
        self._model, self._generator = model, Generator(model)

    @property
    def order(self) -> int:
        return self._model.ngrams.order

    @property
    def vocabulary(self) -> list[str]:
        """Every token that has a probability, `</s>` and `<unk>` included."""
        first = END if self._model.tokenizer.marked else UNKNOWN
        return self._model.lexicon.tokens[first:].to_list()

    def probability(self, word: str, context: str = "") -> float:
        """Of one token, `</s>` or `<unk>` after a context. Under stupid backoff, its score."""
        refuse_forked_process()
        model = self._model
        before, tokens = context_tokens(model, [context, word])
        # Alone, a token of the model may be cut otherwise than it was among others.
        is_as_listed = len(tokens) != 1 or isinstance(model.tokenizer, Subwords)
        if word in SPECIAL_WORDS[BEGIN:] or (is_as_listed and model.lexicon.knows(word)):
            tokens = [word]
        elif len(tokens) != 1:
            raise InputError(f"{word!r} is {len(tokens)} tokens, not one. For several, use score.")
        ids = model.lexicon.find(as_strings_array([*before[-self.order :], *tokens]))
        if word in MARKERS:
            ids[-1] = SPECIAL_WORDS.index(word)
        unfinished = np.zeros(1, bool)
        scored = model.ngrams.scores(ids, np.array([len(ids)]), model.tokenizer.marked, unfinished)
        return float(scored.probabilities[-1])

    def next_tokens(self, context: str = "", top: int = 10) -> list[tuple[str, float]]:
        """The likeliest next tokens with their probabilities, best first. `</s>` is the end.

        Under stupid backoff: those seen after the longest known context, with their shares.
        """
        refuse_forked_process()
        if top < 1:
            raise InputError("top must be 1 or more.")
        (state,) = states_after(self._model, context_tokens(self._model, [context])).tolist()
        words, probabilities = self._generator.sampler.likeliest(state, top)
        tokens = self._model.lexicon.tokens
        return [(tokens[w], p) for w, p in zip(words.tolist(), probabilities.tolist(), strict=True)]

    def score(self, texts: Texts, *, end: bool = True) -> pl.DataFrame:
        """One row for each text: `text`, `tokens`, `oov`, `log10_prob` and `perplexity`.

        A text may be a list of tokens. With `end=False` its last segment is scored as unfinished.
        """

        def rows(batch: GivenTexts, scored: ScoredDocuments) -> pl.DataFrame:
            return pl.DataFrame([batch.texts.alias("text"), *scored.by_document()])

        return self._scored(rows, texts, end)

    def score_tokens(self, texts: Texts, *, end: bool = True) -> pl.DataFrame:
        """One row for each token: `doc`, `position`, `token`, `log10_prob`, `order` and `oov`."""

        def rows(batch: GivenTexts, scored: ScoredDocuments) -> pl.DataFrame:
            columns = scored.by_token()
            columns["doc"] += batch.first_doc
            columns["token"] = columns["token"].dictionary_decode()
            return pl.DataFrame(columns)

        return self._scored(rows, texts, end)

    def _scored(
        self, rows: Callable[[GivenTexts, ScoredDocuments], pl.DataFrame], texts: Texts, end: bool
    ) -> pl.DataFrame:
        def of(batch: GivenTexts) -> pl.DataFrame:
            return rows(
                batch, ScoredDocuments(self._model, batch.segments(), len(batch.texts), end)
            )

        refuse_forked_process()
        batches = batches_of(texts, self._model)
        return pl.concat(Workers.local().stream(of, batches)) if batches[1:] else of(batches[0])

    def generate(
        self,
        prompt: str | Iterable[str] = "",
        count: int = 10,
        *,
        max_tokens: int = 50,
        temperature: float = 1.0,
        top_k: int | None = None,
        max_overlap: int = 10,
        unfiltered: bool = False,
        seed: int | None = None,
    ) -> pl.DataFrame:
        """`count` sentences for each prompt: `prompt`, `tokens`, `text` and `log10_prob`.

        There are fewer, and a logged warning, where the model has no more that are whole and new.
        """
        workers = Workers.local()
        options = DrawOptions.parse(
            prompt=as_strings(prompt),
            count=count,
            max_tokens=max_tokens,
            temperature=temperature,
            top_k=top_k,
            max_overlap=max_overlap,
            unfiltered=unfiltered,
            seed=seed,
        )
        return pl.concat(self._generator.generate(options, workers))


def load_model(model: Reference, *, out: str | Path | None = None) -> LanguageModel:
    """A published model, by its dataset's name under `out` or the path of a dataset or run."""
    return LanguageModel(StoredModel.of(find_run("model", model, out).whole()).load())
