"""A list of names -> `names`, `rejected` and `sequences`."""

from functools import partial

from charlm.frame import define
from charlm.jobs.job import Job
from charlm.jobs.options import JobOptions
from charlm.jobs.recipe import Recipe
from charlm.names.lists.reading import fetch_lists
from charlm.names.options import SequenceOptions
from charlm.names.write import write_sequences
from charlm.store.run import Run


class Options(SequenceOptions, JobOptions):
    pass


def build(job: Job, options: SequenceOptions) -> Run:
    source = fetch_lists(job, options.lists, options.sha256)
    recipe = Recipe.of("name_sequences", SequenceOptions.within(options), names=source)
    return job.produce(recipe, partial(write_sequences, source, options))


name_sequences = define("name_sequences", Options, build)

if __name__ == "__main__":
    name_sequences()
