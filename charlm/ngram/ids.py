"""The ids that mean the same in every vocabulary."""

import numpy as np

NOTHING, BEGIN, END, UNKNOWN, FIRST_WORD = range(5)
SPECIAL_WORDS = ("", "<s>", "</s>", "<unk>")
HIGHEST_ORDER = 12


def with_markers(ids: np.ndarray, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Put `<s>` before each segment and `</s>` after it. Returns the ids and the lengths."""
    lengths = lengths + 2
    ends = np.cumsum(lengths)
    marked = np.empty(len(ids) + 2 * len(lengths), ids.dtype)
    is_word = np.ones(len(marked), bool)
    is_word[ends - lengths] = is_word[ends - 1] = False
    marked[is_word] = ids
    marked[ends - lengths], marked[ends - 1] = BEGIN, END
    return marked, lengths
