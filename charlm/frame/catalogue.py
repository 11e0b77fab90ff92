"""The flows by name, known without importing any."""

from typing import NamedTuple


class Flow(NamedTuple):
    kind: str
    """Of the runs that it publishes."""
    purpose: str


FLOWS = {
    "tokenize_corpus": Flow("tokens", "Split a corpus into documents, segments and tokens"),
    "ngram_counts": Flow("counts", "Count a corpus's n-grams"),
    "ngram_model": Flow("model", "Estimate an n-gram language model, or import one from ARPA"),
    "mix_models": Flow("model", "Mix several n-gram models into one, and tune and prune it"),
    "score_text": Flow("scores", "Score each document of a corpus under an n-gram model"),
    "filter_text": Flow("filtered", "Keep the documents of a corpus that are worth training on"),
    "overlap": Flow("overlaps", "Find the passages that a corpus shares with a reference"),
    "generate_text": Flow("texts", "Generate text from an n-gram model"),
    "name_sequences": Flow("name_sequences", "Turn a list of names into training sequences"),
    "train_names": Flow("name_model", "Train a character LSTM on a list of names"),
    "generate_names": Flow("names", "Generate new names, all different"),
    "score_names": Flow("name_scores", "Score each name of a list under a name model"),
    "collocations": Flow("collocations", "Score the pairs of words that keep each other's company"),
    "keyness": Flow("keyness", "Find the n-grams that set one corpus or group apart"),
    "trends": Flow("trends", "Find the n-grams that rise and fall over time"),
    "find_phrases": Flow("matches", "Show each occurrence of some phrases in its context"),
    "report": Flow("report", "Write one HTML page about everything under --out"),
}
