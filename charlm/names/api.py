"""Name models from Python."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from charlm.errors import InputError
from charlm.names.lists.cleaning import clean, judge
from charlm.names.lists.given import as_column, as_rows
from charlm.names.lists.sequences import sequences_of
from charlm.names.model import NameModel
from charlm.names.options import BlendOptions, TrainOptions
from charlm.names.storage import load
from charlm.runtime.workers import refuse_forked_process
from charlm.store.finding import Reference, find_run


def fit_names(
    names: Iterable[str],
    *,
    by: Iterable[object] | None = None,
    frequency: Iterable[float] | None = None,
    drop_chars: str = "",
    **options: Any,
) -> NameModel:
    """Train on names in memory. Takes `architecture`, `window`, `epochs` and `seed`.

    `by` and `frequency` hold a value for each name.
    """
    refuse_forked_process()
    settings, rows = TrainOptions.parse(**options), as_rows(names, "names")
    if by is not None:
        rows = rows.with_columns(group=as_column(by, "by", rows))
    if frequency is not None:
        rows = rows.with_columns(frequency=as_column(frequency, "frequency", rows))
    accepted = clean(judge(rows, drop_chars), settings.architecture, "The list").names
    from charlm.names.train.fitting import train

    return train(accepted, sequences_of(accepted, settings), settings).model


def load_name_model(
    model: Reference | list[Reference],
    *,
    weight: Sequence[float] = (),
    out: str | Path | None = None,
) -> NameModel:
    """A model that `train_names` published: a dataset under `out`, or a dataset's or run's path.

    A list of them is blended, equally or by a `weight` for each.
    """
    refuse_forked_process()
    references = model if isinstance(model, list) else [model]
    if not references:
        raise InputError("Give a model, or a list of models to blend.")
    models = [load(find_run("name_model", reference, out).whole()) for reference in references]
    return NameModel.blend(models, BlendOptions.parse(weight=weight))
