"""One module for each flow: its options, its steps, and what it publishes."""

import gc
import os
import sys
from typing import NamedTuple

from charlm.interrupts import exit_at_once_on_signals

# Arrow's own allocator holds on to freed memory that NumPy could use, which adds a quarter.
os.environ.setdefault(
    "ARROW_DEFAULT_MEMORY_POOL", "jemalloc" if sys.platform == "linux" else "system"
)
# Importing makes objects that all stay, and the collector would walk them again and again.
gc.set_threshold(100_000)


class Flow(NamedTuple):
    kind: str
    """Of the runs that it publishes."""
    purpose: str


FLOWS = {
    "tokenize_corpus": Flow("tokens", "Split a corpus into documents, segments and tokens"),
    "ngram_counts": Flow("counts", "Count a corpus's n-grams"),
    "ngram_model": Flow("model", "Estimate an n-gram language model, or import one from ARPA"),
    "score_text": Flow("scores", "Score each document of a corpus under an n-gram model"),
    "generate_text": Flow("texts", "Generate text from an n-gram model"),
    "name_sequences": Flow("name_sequences", "Turn a list of names into training sequences"),
    "train_names": Flow("name_model", "Train a character LSTM on a list of names"),
    "generate_names": Flow("names", "Generate new names, all different"),
    "score_names": Flow("name_scores", "Score each name of a list under a name model"),
    "collocations": Flow("collocations", "Score the pairs of words that keep each other's company"),
    "keyness": Flow("keyness", "Find the n-grams that set one corpus or group apart"),
    "report": Flow("report", "Write one HTML page about everything under --out"),
}

# Under `python -m flows.NAME`, this is the only code that runs before the slow imports.
if sys.argv[:1] == ["-m"] and {f"flows.{name}" for name in FLOWS} & set(sys.orig_argv):
    exit_at_once_on_signals()
