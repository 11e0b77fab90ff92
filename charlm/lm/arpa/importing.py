"""ARPA's n-grams -> a `model` run, with each weight found by subtraction."""

import numpy as np
import polars as pl

from charlm.arrays.mapped import in_memory
from charlm.lm import tables
from charlm.lm.arpa.reader import ArpaReader
from charlm.lm.model.building import Block, empty_model
from charlm.ngram.ids import BEGIN, NOTHING
from charlm.runtime.progress import progress
from charlm.runtime.workers import Workers
from charlm.sources import Source, open_text
from charlm.store.draft import Draft, Outcome
from charlm.text.tokenizers import Tokenizer
from charlm.tokens.stored import kept_in

UNLISTED_UNKNOWN = 1e-100
"""What KenLM gives `<unk>` in a model that lacks it."""
ROUNDING = 1e-3
"""A weight this little below 0, as a share of its probability, comes from ARPA's few digits."""


def write_imported(
    source: Source, encoding: str, tokenizer: Tokenizer, workers: Workers, draft: Draft
) -> Outcome:
    kept_in(draft, tokenizer).split(pl.Series([""]))  # A file that is no tokenizer fails here.
    spellings = {v: k for k, v in tokenizer.visible_spellings.items()}
    reader = ArpaReader(source.files[0].name, workers, spellings)
    wanted = "the model as ARPA text, such as the file that a binary was built from"
    with open_text(source, encoding, wanted) as blocks, progress("Reading ARPA"):
        orders = reader.read(blocks)
    ngrams = [rows.height for rows in orders]
    with progress("Indexing"):
        columns, negative = _weighted(_closed(orders), len(reader.tokens))
    draft.write(tables.model_order(1), {"token": reader.tokens, **columns[0]})
    for order, stored in enumerate(columns[1:], start=2):
        draft.write(tables.model_order(order), stored)
    return Outcome({"ngrams": ngrams, "negative_weights": negative})


def _words(order: int, first: int = 1) -> list[str]:
    return [f"w{n}" for n in range(first, first + order)]


def _closed(orders: list[pl.DataFrame]) -> list[pl.DataFrame]:
    """Add a row without figures for each prefix and suffix that pruning left out."""
    orders = list(orders)
    for order in range(len(orders) - 1, 1, -1):
        names, longer = _words(order), orders[order].lazy()
        suffixes = longer.select(**dict(zip(names, _words(order, 2), strict=True)))
        needed = pl.concat([longer.select(names), suffixes])
        missing = needed.join(orders[order - 1].lazy(), names, "anti").unique().collect()
        orders[order - 1] = pl.concat([orders[order - 1], missing], how="diagonal")
    return orders


def _weighted(orders: list[pl.DataFrame], words: int) -> tuple[list[dict[str, np.ndarray]], int]:
    """The stored columns of each order, and the number of weights that are truly negative."""
    model = empty_model([words, *(rows.height for rows in orders[1:])], in_memory)
    trie, ids = model.trie, orders[0]["w1"].to_numpy()
    probabilities, backoffs = trie.probabilities[:words], np.ones(words)
    probabilities[:] = UNLISTED_UNKNOWN
    probabilities[ids], backoffs[ids] = _figures(orders[0])
    probabilities[[NOTHING, BEGIN]] = 0
    columns, negative = [{"weight": probabilities}], 0

    for order, rows in enumerate(orders[1:], start=2):
        shorter, own = model.rows_of(order - 1), model.contexts_of(order)
        contexts = rows["w1"].to_numpy().astype(np.uint32)
        for name in _words(order - 2, first=2):
            contexts, _ = trie.step(contexts, rows[name].to_numpy())
        key = (contexts.astype(np.int64) - shorter.start) * words + rows[f"w{order}"].to_numpy()
        rows = rows.with_columns(key=key).sort("key")
        children = np.bincount(rows["key"].to_numpy() // words, minlength=len(shorter))
        columns[-1] |= {"backoff": backoffs, "children": children}
        trie.backoffs[shorter.start : shorter.stop] = backoffs
        trie.starts[shorter.start + 1 : shorter.stop + 1] = children.cumsum() + shorter.stop

        block = Block(trie, order, slice(own.start, own.stop))
        last = trie.words[block.rows] = rows[f"w{order}"].to_numpy()
        block.guide()
        backed_off = trie.backoffs[block.contexts][block.context] * block.shorter()
        listed, backoffs = _figures(rows)
        probabilities = trie.probabilities[block.rows]
        probabilities[:] = np.where(np.isnan(listed), backed_off, listed)
        weights = probabilities - backed_off
        negative += int(np.count_nonzero(weights < -ROUNDING * probabilities))
        columns.append({"word": last, "weight": weights, "probability": probabilities})
    return columns, negative


def _figures(rows: pl.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    return 10 ** rows["log10_prob"].to_numpy(), 10 ** rows["log10_backoff"].fill_null(0).to_numpy()
