"""`charlm.load_model`."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import polars as pl

from charlm.errors import InputError
from charlm.lm.generate.samples import Generator
from charlm.lm.model.contexts import context_ids, state_after
from charlm.lm.model.stored import StoredModel, TextModel
from charlm.lm.options import DrawOptions
from charlm.lm.score.documents import score_texts
from charlm.ngram.ids import BEGIN, END, SPECIAL_WORDS, UNKNOWN
from charlm.runtime.workers import Workers, refuse_forked_process
from charlm.store.finding import Reference, find_run
from charlm.text.segments import as_strings, as_texts, in_batches
from charlm.text.subwords import Subwords


class LanguageModel:
    """An n-gram model with its tokenizer. A context is the start of a segment."""

    def __init__(self, model: TextModel) -> None:
        self._model, self._generator = model, Generator(model)
        # Prepared now, so that the first call is as quick as the rest.
        self._followers, self._ids = self._generator.followers, model.lexicon.ids
        context_ids(model, [""])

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
        before, ids = context_ids(self._model, [context, word])
        # Alone, a token of the model may be cut otherwise than it was among others.
        is_as_listed = len(ids) != 1 or isinstance(self._model.tokenizer, Subwords)
        if word in SPECIAL_WORDS[BEGIN:] or (is_as_listed and word and word in self._ids):
            ids = [self._ids[word]]
        elif len(ids) != 1:
            raise InputError(f"{word!r} is {len(ids)} tokens, not one. For several, use score.")
        state = np.array([state_after(self._model, before)], np.int64)
        known = np.array([len(before) + self._model.tokenizer.marked])
        return float(self._model.ngrams.step(state, np.array(ids), known)[1][0])

    def next_tokens(self, context: str = "", top: int = 10) -> list[tuple[str, float]]:
        """The likeliest next tokens with their probabilities, best first. `</s>` is the end.

        Under stupid backoff: those seen after the longest known context, with their shares.
        """
        refuse_forked_process()
        if top < 1:
            raise InputError("top must be 1 or more.")
        (before,) = context_ids(self._model, [context])
        words, probabilities = self._followers.after(state_after(self._model, before), top)
        tokens = self._model.lexicon.tokens
        return [(tokens[w], p) for w, p in zip(words.tolist(), probabilities.tolist(), strict=True)]

    def score(self, texts: str | Iterable[str | None]) -> pl.DataFrame:
        """One row for each text: `text`, `tokens`, `oov`, `log10_prob` and `perplexity`."""
        workers = Workers.local()

        def scored(batch: pl.Series) -> pl.DataFrame:
            return batch.to_frame("text").hstack(score_texts(self._model, batch)[0])

        return pl.concat(workers.stream(scored, in_batches(as_texts(texts))))

    def generate(
        self,
        prompt: str | Iterable[str] = "",
        count: int = 10,
        *,
        max_tokens: int = 50,
        temperature: float = 1.0,
        top_k: int | None = None,
        seed: int | None = None,
    ) -> pl.DataFrame:
        """`count` samples for each prompt: `prompt`, `tokens`, `text` and `log10_prob`."""
        workers = Workers.local()
        options = DrawOptions.parse(
            prompt=as_strings(prompt),
            count=count,
            max_tokens=max_tokens,
            temperature=temperature,
            top_k=top_k,
            seed=seed,
        )
        return pl.concat(self._generator.generate(options, workers))


def load_model(model: Reference, *, out: str | Path | None = None) -> LanguageModel:
    """A published model, by its dataset's name under `out` or the path of a dataset or run."""
    return LanguageModel(StoredModel.of(find_run("model", model, out).whole()).load())
