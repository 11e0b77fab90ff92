"""A list of names -> a name model and its `history`."""

from functools import partial

from charlm.flows import name_sequences
from charlm.frame import define
from charlm.jobs.job import Job
from charlm.jobs.options import JobOptions
from charlm.jobs.recipe import Recipe
from charlm.names.options import SequenceOptions, TrainOptions
from charlm.names.write import write_model
from charlm.store.run import Run


class Options(SequenceOptions, TrainOptions, JobOptions):
    main = ("names", "column", "where", "by", "out")


def build(job: Job, options: Options) -> Run:
    sequences = name_sequences.build(job.upstream(), options)
    training = TrainOptions.within(options)
    recipe = Recipe.of("name_model", training, sequences=sequences)
    return job.produce(recipe, partial(write_model, sequences, training, job.workers))


train_names = define("train_names", Options, build)

if __name__ == "__main__":
    train_names()
