"""Text in, Parquet out: n-gram counts, language models and name generation."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from charlm.errors import InputError as InputError
    from charlm.lm.api import load_model as load_model
    from charlm.names.api import fit_names as fit_names
    from charlm.names.api import load_name_model as load_name_model
    from charlm.phrases.api import count_ngrams as count_ngrams
    from charlm.store.finding import scan as scan

__version__ = "0.6.0"

# Imported on first use, so that no flow pays for another's libraries.
_HOMES = {
    "InputError": "charlm.errors",
    "count_ngrams": "charlm.phrases.api",
    "fit_names": "charlm.names.api",
    "load_model": "charlm.lm.api",
    "load_name_model": "charlm.names.api",
    "scan": "charlm.store.finding",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'charlm' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
