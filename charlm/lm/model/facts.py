"""What a model's manifest must say for its tables to mean anything."""

from dataclasses import dataclass, field
from typing import Annotated, Literal, Self

from pydantic import Field

from charlm.ngram.ids import HIGHEST_ORDER
from charlm.store.run import Run

LISTED = "imported"
"""The `smoothing` of a model that is stored as probabilities: imported, mixed or pruned."""

_Count = Annotated[int, Field(strict=True, ge=0, lt=2**48)]
_Discount = Annotated[float, Field(strict=True, gt=0, le=3)]


@dataclass(frozen=True)
class ModelFacts:
    smoothing: Literal["kneser-ney", "stupid-backoff", "imported"]
    tables: list[str]
    ngrams: Annotated[list[_Count], Field(min_length=1, max_length=HIGHEST_ORDER)]
    discounts: list[tuple[_Discount, _Discount, _Discount]] = field(default_factory=list)
    alpha: Annotated[float, Field(gt=0, le=1)] = 1.0

    @classmethod
    def of(cls, run: Run) -> Self:
        manifest = run.manifest
        stated = manifest.parameters | manifest.metrics | {"tables": list(manifest.tables)}
        return run.checked(cls, stated | {"smoothing": manifest.rules.get("smoothing")})

    def __post_init__(self) -> None:
        if set(self.tables) != {f"order_{n + 1}" for n in range(len(self.ngrams))}:
            raise ValueError("the tables are not those of the orders")
        if self.smoothing == "kneser-ney" and len(self.discounts) != len(self.ngrams):
            raise ValueError("the discounts are not those of the orders")
