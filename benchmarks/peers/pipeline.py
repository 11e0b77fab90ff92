"""filter_text's rules as a datatrove pipeline on two cores: pipeline.py BINARY FOLDER OUT

It does a little less: duplicates are found only within a task, and no verdicts are written.
"""

import re
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import cached_property
from hashlib import sha256

import kenlm
from datatrove.executor import LocalPipelineExecutor
from datatrove.pipeline.filters.base_filter import BaseFilter
from datatrove.pipeline.readers import JsonlReader
from datatrove.pipeline.writers import JsonlWriter

TOKEN = re.compile(r"\b[a-z0-9]+\b|[.]")
BLOB = re.compile(r"(?<!\S)\S{41,}")
NO_LETTER = re.compile(r"[\W\d_]+")


class Rules(BaseFilter):
    name = "rules"

    def __init__(self, binary):
        super().__init__()
        self.binary, self.seen = binary, set()

    @cached_property
    def model(self):
        return kenlm.Model(self.binary)

    def filter(self, doc):
        text, model = doc.text, self.model
        lines = [tokens for line in text.lower().split("\n") if (tokens := TOKEN.findall(line))]
        words = [word for line in lines for word in line if word != "." and not word.isdigit()]
        visible, count = len("".join(text.split())), len(words)
        if count < 20 or len(NO_LETTER.sub("", text)) < 0.75 * visible:
            return False
        if sum(map(text.count, "<>{}=|\\")) > 0.04 * visible or count < 5 * len(lines) > 15:
            return False
        if sum(map(len, BLOB.findall(text))) > 0.2 * visible:
            return False
        if count - sum(map(model.__contains__, words)) > 0.4 * count:
            return False
        if (
            count - 3 - len({*zip(words, words[1:], words[2:], words[3:], strict=False)})
            > 0.3 * count
        ):
            return False
        forwards = sum(model.score(" ".join(line)) for line in lines)
        if forwards - sum(model.score(" ".join(line[::-1])) for line in lines) < 0.3 * count:
            return False
        digest = sha256(text.encode()).digest()
        is_new = digest not in self.seen
        self.seen.add(digest)
        return is_new


def run(rank, binary, folder, out):
    steps = [JsonlReader(folder), Rules(binary), JsonlWriter(f"{out}/kept", compression=None)]
    own = {"local_tasks": 1, "local_rank_offset": rank, "logging_dir": f"{out}/logs{rank}"}
    LocalPipelineExecutor(steps, tasks=2, workers=1, **own).run()


if __name__ == "__main__":
    # datatrove's own pool of workers hangs on this filter.
    with ProcessPoolExecutor(2) as pool:
        for task in [pool.submit(run, rank, *sys.argv[1:]) for rank in range(2)]:
            task.result()
