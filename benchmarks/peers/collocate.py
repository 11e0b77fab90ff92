"""A collocations table from NLTK: collocate.py TEXT PARQUET"""

import math
import re
import sys
from pathlib import Path

import polars as pl
from nltk.collocations import BigramAssocMeasures, BigramCollocationFinder

if __name__ == "__main__":
    split = re.compile(r"\b[a-z0-9]+\b|[.]").findall
    with Path(sys.argv[1]).open(encoding="utf-8") as lines:
        finder = BigramCollocationFinder.from_documents(split(line.lower()) for line in lines)
    finder.apply_freq_filter(5)
    finder.apply_word_filter(lambda word: word == ".")
    measures = (
        BigramAssocMeasures.pmi,
        BigramAssocMeasures.likelihood_ratio,
        BigramAssocMeasures.dice,
    )
    rows = []
    for pair, count in sorted(finder.ngram_fd.items()):
        pmi, g2, dice = (finder.score_ngram(measure, *pair) for measure in measures)
        rows.append((*pair, count, pmi, g2, 14 + math.log2(dice)))
    columns = ["w1", "w2", "count", "pmi", "log_likelihood", "log_dice"]
    pl.DataFrame(rows, columns, orient="row").write_parquet(sys.argv[2])
