"""A list of names -> `names`, `rejected` and `sequences`."""

from functools import partial

from charlm.frame import define
from charlm.jobs.job import Job
from charlm.jobs.options import JobOptions
from charlm.jobs.recipe import Recipe
from charlm.names.lists.reading import resolve_list
from charlm.names.options import DEFAULT_LIST, SequenceOptions
from charlm.names.write import write_sequences
from charlm.store.run import Run


class Options(SequenceOptions, JobOptions):
    main = ("names", "column", "where", "out")


def build(job: Job, options: SequenceOptions) -> Run:
    lists = options.names or job.assumed("--names", DEFAULT_LIST)
    source = job.fetch(lists, options.sha256, resolve_list)
    recipe = Recipe.of("name_sequences", SequenceOptions.within(options), names=source)
    return job.produce(recipe, partial(write_sequences, source, options))


name_sequences = define("name_sequences", Options, build)

if __name__ == "__main__":
    name_sequences()
