"""One object for each architecture: all that the flows need to know of it."""

from dataclasses import dataclass
from importlib import import_module
from typing import Any

_CELL = ("kernel", "recurrent", "bias")
_CELLS = [f"{way}_{part}" for way in ("forward", "backward") for part in _CELL]
_OUTPUT = ("output", "output_bias")


@dataclass(frozen=True)
class Architecture:
    name: str
    """Also that of its modules: `models.NAME` has `predictor`, and `train.NAME` has `Training`."""
    network_weights: tuple[str, ...]
    """In Keras's order."""
    other_weights: tuple[str, ...]
    temperature: float
    validation_share: float
    reads_windows: bool = False

    def module(self, package: str) -> Any:
        """Imported only now, because it may need TensorFlow."""
        return import_module(f"charlm.names.{package}.{self.name}")

    def named(self, network: list[Any]) -> dict[str, Any]:
        return dict(zip(self.network_weights, network, strict=True))


LSTM = Architecture("lstm", ("embedding", *_CELL, *_OUTPUT), ("share",), 0.7, 0.1)
WINDOW = Architecture("window", (*_CELLS, *_OUTPUT), ("openings",), 0.4, 0.05, reads_windows=True)
ARCHITECTURES = {architecture.name: architecture for architecture in (LSTM, WINDOW)}
