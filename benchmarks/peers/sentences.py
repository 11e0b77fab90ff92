"""markovify with its defaults: TEXT COUNT OUTPUT. Prints the seconds that generating took."""

import random
import sys
import time
from pathlib import Path

import markovify

random.seed(0)
model = markovify.Text(Path(sys.argv[1]).read_text("utf-8")).compile()
started, sentences = time.perf_counter(), []
while len(sentences) < int(sys.argv[2]):
    if sentence := model.make_sentence():
        sentences.append(sentence)
print(time.perf_counter() - started)
Path(sys.argv[3]).write_text("\n".join(sentences), "utf-8")
