"""What the flows about phrases share: stop words in, and the best rows out."""

from dataclasses import replace

from charlm.errors import InputError, MissingError
from charlm.jobs.export import ExportPath
from charlm.jobs.job import Job
from charlm.options import Options, option
from charlm.phrases.findings.rows import Findings
from charlm.phrases.options import PhraseOptions
from charlm.phrases.stopwords import lists
from charlm.sources import Source, lines_of
from charlm.store.run import Run

EXPORTED = 1000


class ShowOptions(Options):
    """Showing"""

    top: int | None = option(
        None, "Show and export the best N rows of each order and group", ge=1, le=1_000_000
    )
    export: ExportPath = None


def stop_list(
    job: Job, options: PhraseOptions, encoding: str
) -> tuple[Source | None, list[str] | None]:
    """The file that `--stopwords` names, if it names one, and its words."""
    if options.stopwords in (None, "auto", "none") or options.stopwords in lists():
        return None, None
    try:
        file = job.fetch(str(options.stopwords))
    except MissingError:
        raise InputError(
            f"--stopwords: give auto, none, a file, or one of {', '.join(lists())}."
        ) from None
    lines = lines_of(file, encoding, "--stopwords", "word")
    return file, sorted({line.strip().lower().replace("’", "'") for line in lines})


def shown(job: Job, run: Run, options: ShowOptions) -> Run:
    """The run with the preview that `--top` asks for, after any export."""
    if not (options.top or options.export):
        return run
    rows = job.step("find-the-best", lambda: Findings.of(run).for_people(options.top or EXPORTED))
    job.export(rows, "phrase")
    return Run(run.path, replace(run.manifest, preview=rows.to_dicts())) if options.top else run
