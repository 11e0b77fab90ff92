"""Each phrase in context, by NLTK: concordance.py TEXT PHRASES"""

import re
import sys
from pathlib import Path

from nltk.text import ConcordanceIndex

if __name__ == "__main__":
    text, phrases = (Path(name).read_text("utf-8") for name in sys.argv[1:])
    # NLTK's own tokenizer would take ten times as long.
    index = ConcordanceIndex(re.findall(r"\b[A-Za-z0-9]+\b|[.]", text), key=str.lower)
    print(sum(len(index.find_concordance(own.split())) for own in phrases.splitlines()))
