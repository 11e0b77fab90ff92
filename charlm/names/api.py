"""Name models from Python."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from charlm.names.lists.cleaning import clean, judge
from charlm.names.lists.sequences import sequences_of
from charlm.names.model import NameModel, as_rows
from charlm.names.options import TrainOptions
from charlm.names.storage import load
from charlm.runtime.workers import refuse_forked_process
from charlm.store.finding import Reference, find_run


def fit_names(names: Iterable[str], *, drop_chars: str = "", **options: Any) -> NameModel:
    """Train on names in memory. Takes `architecture`, `window`, `epochs` and `seed`."""
    refuse_forked_process()
    settings = TrainOptions.parse(**options)
    judged = judge(as_rows(names, "names"), drop_chars)
    accepted = clean(judged, settings.architecture, "The list").names
    from charlm.names.train.fitting import train

    return train(accepted, sequences_of(accepted, settings), settings).model


def load_name_model(model: Reference, *, out: str | Path | None = None) -> NameModel:
    """A model that `train_names` published: a dataset under `out`, or a dataset's or run's path."""
    refuse_forked_process()
    return load(find_run("name_model", model, out).whole())
