"""One module for each flow: its options, its steps, and what it publishes."""

import gc
import os
import sys

# Arrow's own allocator holds on to freed memory that NumPy could use, which adds a quarter.
os.environ.setdefault(
    "ARROW_DEFAULT_MEMORY_POOL", "jemalloc" if sys.platform == "linux" else "system"
)
# Importing makes objects that all stay, and the collector would walk them again and again.
gc.set_threshold(100_000)

FLOWS = {
    "tokenize_corpus": "Split a corpus into documents, segments and tokens",
    "ngram_counts": "Count a corpus's n-grams",
    "ngram_model": "Estimate an n-gram language model, or import one from ARPA",
    "score_text": "Score each document of a corpus under an n-gram model",
    "generate_text": "Generate text from an n-gram model",
    "name_sequences": "Turn a list of names into training sequences",
    "train_names": "Train a character LSTM on a list of names",
    "generate_names": "Generate new names, all different",
    "score_names": "Score each name of a list under a name model",
    "collocations": "Score the pairs of words that keep each other's company",
    "keyness": "Find the n-grams that set one corpus or group apart",
    "report": "Write one HTML page about everything under --out",
}
