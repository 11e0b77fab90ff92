"""What the flows about phrases share: stop words in, and the best rows out."""

from charlm.errors import InputError, MissingError
from charlm.jobs.export import ExportPath
from charlm.jobs.job import Job
from charlm.options import Options, flag, option
from charlm.phrases.findings.rows import Findings
from charlm.phrases.options import PhraseOptions
from charlm.phrases.stopwords import lists
from charlm.sources import Source, lines_of
from charlm.store.run import Run

EXPORTED = 1000
_QUESTIONS = ("word", "phrase", "phrases", "by")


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
    note_lost_answer(job, run)
    if not (options.top or options.export):
        return run
    rows = job.step("find-the-best", lambda: Findings.of(run).for_people(options.top or EXPORTED))
    job.export(rows, "phrase")
    return run.showing(rows.to_dicts()) if options.top else run


def note_lost_answer(job: Job, run: Run) -> None:
    """A report shows only current runs, so a second question would quietly push out the first."""
    for before in job.displaced if not job.options.dataset else ():
        then, now = before.manifest.parameters, run.manifest.parameters
        if others := [flag(name) for name in _QUESTIONS if then.get(name) != now.get(name)]:
            job.notes.append(
                f"This replaces a run with another {others[0]}. To have both in the report, give "
                "each a --dataset."
            )
