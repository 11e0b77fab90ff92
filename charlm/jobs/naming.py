"""Which dataset a run is published under, so that no input displaces another by accident."""

import hashlib
from pathlib import Path

from charlm.jobs.recipe import Recipe
from charlm.store.dataset import Dataset, datasets, safe_name
from charlm.store.manifest import Json, Manifest

_SUFFIX_LENGTH = 6
_USUAL_COLUMNS = ("text", "name")


def default_dataset(recipe: Recipe, root: Path) -> Dataset:
    """A name stays with the input that first used it. Any other gets it with a suffix."""
    name, mine = safe_name(recipe.name), _input_of(recipe)
    plain = Dataset(root / recipe.kind / name)
    owner = plain.latest()
    if owner is None or _input_of(owner.manifest) == mine:
        return plain
    for other in datasets(root, recipe.kind):
        stem, _, suffix = other.path.name.rpartition("-")
        owner = other.latest() if stem == name and len(suffix) == _SUFFIX_LENGTH else None
        if owner and _input_of(owner.manifest) == mine and _is_hexadecimal(suffix):
            return other
    suffix = hashlib.sha256(mine.encode()).hexdigest()[:_SUFFIX_LENGTH]
    return Dataset(plain.path.with_name(f"{name}-{suffix}"))


def _input_of(run: Recipe | Manifest) -> str:
    """Its origin, and the options that choose a part of that."""
    given: dict[str, Json] = run.parameters
    column = (given.get("column") or "").strip().casefold()
    choices = [
        *sorted(f"where {condition.casefold()}" for condition in given.get("where", [])),
        *([f"sheet {given['sheet'].casefold()}"] if given.get("sheet") else []),
        *([f"column {column}"] if column and column not in _USUAL_COLUMNS else []),
    ]
    return "\0".join([run.origin, *choices])


def _is_hexadecimal(text: str) -> bool:
    return not text.strip("0123456789abcdef")
