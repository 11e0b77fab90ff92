"""Prints docs/tables.md from the tables' declarations."""

import polars as pl

from charlm.filtering import tables as filtering
from charlm.lm import tables as lm
from charlm.names import tables as names
from charlm.phrases import tables as phrases
from charlm.tokens import tables as tokens

KINDS = {
    "tokens": ("tokenize_corpus", [tokens.DOCUMENTS, tokens.SEGMENTS, tokens.VOCABULARY]),
    "counts": ("ngram_counts", [phrases.ngrams(1), phrases.GROUPS]),
    "model": ("ngram_model` or `mix_models", [lm.model_order(1)]),
    "scores": ("score_text", [lm.SCORES, lm.TOKEN_SCORES]),
    "filtered": ("filter_text", [filtering.KEPT, filtering.VERDICTS]),
    "overlaps": ("overlap", [phrases.OVERLAPS]),
    "texts": ("generate_text", [lm.TEXTS]),
    "collocations": ("collocations", [phrases.COLLOCATIONS]),
    "keyness": ("keyness", [phrases.keyness(1)]),
    "trends": ("trends", [phrases.trends(1), phrases.series(1)]),
    "matches": ("find_phrases", [phrases.MATCHES]),
    "name_sequences": ("name_sequences", [names.LIST, names.REJECTED, names.SEQUENCES]),
    "name_model": ("train_names", [names.HISTORY, names.KNOWN]),
    "names": ("generate_names", [names.GENERATED]),
    "name_scores": ("score_names", [names.SCORES]),
}
OPENING = """# Tables

Each lies at `OUT/<kind>/<dataset>/current/<table>/*.parquet`. Its rows run through its files in
name order, and an empty table is a file without rows. In `documents`, `verdicts`, `overlaps`,
`matches` and the `scores` of text, the source's `id` and `--meta` columns follow `row`.
"""


def type_name(dtype):
    return f"list of {type_name(dtype.inner)}" if dtype == pl.List else str(dtype).lower()


def page():
    lines = [OPENING]
    for kind, (flow, tables) in KINDS.items():
        lines += [f"## {kind}\n\nPublished by `{flow}`.\n"]
        for table in tables:
            title = table.name.replace("_1", "_N")
            lines += [f"**`{title}`.** {table.description.rstrip('.')}.\n"]
            if not table.columns:
                continue
            lines += ["| Column | Type | Meaning |", "|---|---|---|"]
            for column in table.columns:
                many = column.name == "w1" and kind != "collocations"
                name = "`w1` … `wN`" if many else f"`{column.name}`"
                only = f" ({column.only})" if column.only else ""
                lines += [f"| {name} | {type_name(column.dtype)} | {column.description}{only} |"]
            lines += [""]
    return "\n".join(lines)


if __name__ == "__main__":
    print(page(), end="")
