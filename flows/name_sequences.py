"""A list of names -> `names`, `rejected` and `sequences`."""

from functools import partial

from charlm.job import Job
from charlm.job_options import JobOptions
from charlm.names.lists import fetch_lists
from charlm.names.options import SequenceOptions
from charlm.names.write import write_sequences
from charlm.recipe import Recipe
from charlm.store.run import Run
from flows.frame import define


class Options(SequenceOptions, JobOptions):
    pass


def build(job: Job, options: SequenceOptions) -> Run:
    source = fetch_lists(job, options.lists, options.sha256)
    recipe = Recipe.of("name_sequences", SequenceOptions.within(options), names=source)
    return job.produce(recipe, partial(write_sequences, source, options))


name_sequences = define("name_sequences", Options, build)

if __name__ == "__main__":
    name_sequences()
