"""A model and prompts -> a `texts` run."""

from charlm.lm.generate.samples import Generator
from charlm.lm.model.stored import StoredModel
from charlm.lm.options import DrawOptions
from charlm.lm.tables import TEXTS
from charlm.runtime.progress import progress
from charlm.runtime.workers import Workers
from charlm.store.draft import Draft, Outcome
from charlm.store.manifest import Json

SHOWN = 5


def write_texts(
    model: StoredModel, options: DrawOptions, workers: Workers, draft: Draft
) -> Outcome:
    workers = model.beside(workers.here(), is_last_step=True)
    samples = tokens = 0
    preview: list[dict[str, Json]] = []
    wanted = options.count * max(1, len(options.prompt))
    with progress("Generating", wanted * options.max_tokens) as advance:
        for part, rows in enumerate(Generator(model.load()).generate(options, workers, advance)):
            draft.write(TEXTS, rows, part)
            samples, tokens = samples + rows.height, tokens + int(rows["tokens"].list.len().sum())
            preview = preview or rows.select("text").head(SHOWN).to_dicts()
    metrics = {"samples": samples, "shortfall": wanted - samples, "tokens": tokens}
    return Outcome(metrics | {"seed": options.seed}, preview)
