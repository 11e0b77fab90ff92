"""cut.py TOKENIZER TEXT: a library's own tokens of each line, on all cores. It writes nothing."""

import os
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path


def icu(text):
    from icu4py.breakers import WordBreaker

    return sum(len(list(WordBreaker(line, ""))) for line in text.split("\n"))


if __name__ == "__main__":
    tokenizer, text = sys.argv[1], Path(sys.argv[2]).read_text("utf-8")
    if tokenizer == "words":
        step = len(text) // (4 * os.cpu_count()) + 1
        with ProcessPoolExecutor() as pool:
            print(sum(pool.map(icu, [text[at : at + step] for at in range(0, len(text), step)])))
    elif tokenizer.endswith(".json"):
        from tokenizers import Tokenizer

        compiled = Tokenizer.from_file(tokenizer).compile()
        found = compiled.encode_batch(text.split("\n"), add_special_tokens=False)
        print(sum(len(encoding.ids) for encoding in found))
    else:
        from sentencepiece import SentencePieceProcessor

        print(sum(map(len, SentencePieceProcessor(model_file=tokenizer).encode(text.split("\n")))))
