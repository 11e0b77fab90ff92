"""The base's weights, cut to a list's characters."""

import zlib
from pathlib import Path

import numpy as np

from charlm.names.alphabet import Alphabet, Encoded
from charlm.names.models.lstm import narrowed
from charlm.names.models.predictor import Weights
from charlm.ngram.ids import FIRST_WORD, UNKNOWN

MOST_UNKNOWN = 0.1
"""Of a list's characters. A list with more is in another script."""
RARE = -3.0
"""The bias that a character starts with, if the base has nothing like it."""


def is_for_testing(folded: str) -> bool:
    """One name in ten, which the base never sees."""
    return zlib.crc32(folded.encode()) % 10 == 0


def file_of(units: int) -> Path:
    return Path(__file__).with_name(f"weights-{units}.npz")


def base_for(alphabet: Alphabet, names: Encoded, units: int) -> Weights | None:
    """A character that the base lacks starts as its plain letter does, or else as a rare one."""
    with np.load(file_of(units)) as stored:
        ids = Alphabet(str(stored["characters"])).nearest(alphabet)
        base = {name: stored[name].astype(np.float32) for name in stored if name != "characters"}
    if (ids[names.ids] == UNKNOWN).mean() > MOST_UNKNOWN:
        return None
    weights = narrowed(base, ids)
    new = FIRST_WORD + np.flatnonzero(ids[FIRST_WORD:] == UNKNOWN)
    weights["output"][:, new], weights["output_bias"][new] = 0, RARE
    return weights
