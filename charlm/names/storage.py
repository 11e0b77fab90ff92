"""A name model's files.

    known/          the list, from which the alphabet and the Kneser-Ney model follow
    weights.npz     named arrays: the network's weights, and the share, styles or table beside them
    model.keras     the same network, for use with Keras

Loading reads only the first two, so a model from someone else can run no code.
"""

import io
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING
from zipfile import BadZipFile

import numpy as np

from charlm.errors import InputError
from charlm.names.architectures import ARCHITECTURES
from charlm.names.model import NameModel
from charlm.names.options import ArchitectureOptions
from charlm.names.tables import KNOWN
from charlm.store.draft import Draft
from charlm.store.run import Run

if TYPE_CHECKING:
    from charlm.names.train.fitting import Trained

WEIGHTS, NETWORK = "weights.npz", "model.keras"


def save(trained: Trained, draft: Draft) -> None:
    draft.write(KNOWN, trained.known)
    arrays = io.BytesIO()
    np.savez_compressed(arrays, **trained.weights)  # type: ignore[arg-type]
    draft.put(WEIGHTS, arrays.getvalue())
    with TemporaryDirectory() as folder:
        trained.network.save(Path(folder, NETWORK))
        draft.put(NETWORK, Path(folder, NETWORK).read_bytes())


def load(run: Run) -> NameModel:
    given = {"architecture": run.manifest.parameters.get("architecture")}
    architecture = ARCHITECTURES[run.checked(ArchitectureOptions, given).architecture]
    try:
        with np.load(io.BytesIO((run.path / WEIGHTS).read_bytes()), allow_pickle=False) as stored:
            weights = dict(stored)
        if run.manifest.format_version == 1:  # It has them in order, without names.
            names = (*architecture.network_weights, *architecture.other_weights)
            weights = dict(zip(names, weights.values(), strict=True))
        return NameModel.of(run.read(KNOWN.name), architecture, weights)
    except InputError:
        raise
    except (ValueError, KeyError, BadZipFile) as error:
        raise InputError(f"{run.path} is no usable name model: {error}. Train it again.") from None
