"""Prints the ids that datatrove's Gopher filters keep: gopher.py CRAWL"""

import json
import sys
from pathlib import Path

from datatrove.data import Document
from datatrove.pipeline.filters import GopherQualityFilter, GopherRepetitionFilter

if __name__ == "__main__":
    filters = GopherRepetitionFilter(), GopherQualityFilter()
    for record in map(json.loads, Path(sys.argv[1]).read_bytes().splitlines()):
        document = Document(record["text"], str(record["id"]))
        if all(own.filter(document) is True for own in filters):
            print(record["id"])
