"""A model and prompts -> a `texts` run."""

from charlm.lm.generation import Generator
from charlm.lm.options import DrawOptions
from charlm.lm.stored import StoredModel
from charlm.lm.tables import TEXTS
from charlm.progress import progress
from charlm.store.draft import Draft, Outcome
from charlm.store.run import Json
from charlm.workers import Workers

SHOWN = 5


def write_texts(
    model: StoredModel, options: DrawOptions, workers: Workers, draft: Draft
) -> Outcome:
    workers = model.beside(workers.here(), is_last_step=True)
    samples = tokens = 0
    preview: list[dict[str, Json]] = []
    steps = options.count * max(1, len(options.prompt)) * options.max_tokens
    with progress("Generating", steps) as advance:
        for part, rows in enumerate(Generator(model.load()).generate(options, workers, advance)):
            draft.write(TEXTS, rows, part)
            samples, tokens = samples + rows.height, tokens + int(rows["tokens"].list.len().sum())
            preview = preview or rows.select("text").head(SHOWN).to_dicts()
    return Outcome({"samples": samples, "tokens": tokens, "seed": options.seed}, preview)
