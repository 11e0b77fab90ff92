"""Everything that decides a run's rows."""

from dataclasses import dataclass, field, replace

from charlm.options import Options
from charlm.sources import Source, redact
from charlm.store.manifest import Input, Json
from charlm.store.run import Run, digest
from charlm.text.tokenizers import Tokenizer


@dataclass(frozen=True)
class Recipe:
    kind: str
    name: str
    """The dataset's default name."""
    origin: str
    parameters: dict[str, Json]
    inputs: list[Input]
    reusable: bool = True
    rules: dict[str, Json] = field(default_factory=dict)

    @classmethod
    def of(
        cls,
        kind: str,
        options: Options,
        *,
        named_by: int = 1,
        reusable: bool = True,
        **inputs: Source | Run | None,
    ) -> Recipe:
        """A recipe from the options that affect rows, and the inputs by their roles.

        The first `named_by` inputs name the dataset. The first input's parameters and rules are
        repeated, if it is a run. An option named like a source is recorded without secrets.
        """
        given = {role: value for role, value in inputs.items() if value is not None}
        first = next(iter(given.values()))
        inherited = first.manifest.parameters if isinstance(first, Run) else {}
        addresses = {role: _addresses(v) for role, v in given.items() if isinstance(v, Source)}
        naming = list(given.values())[:named_by]
        return cls(
            kind,
            name="-".join(v.manifest.dataset if isinstance(v, Run) else v.name for v in naming),
            origin=" ".join(v.manifest.origin if isinstance(v, Run) else v.address for v in naming),
            parameters=inherited | options.model_dump(mode="json") | addresses,
            inputs=[_as_input(role, value) for role, value in given.items()],
            reusable=reusable,
            rules=first.manifest.rules if isinstance(first, Run) else {},
        )

    def following(self, **rules: Json) -> Recipe:
        return replace(self, rules=self.rules | rules)

    def tokenizing(self, tokenizer: Tokenizer) -> Recipe:
        parameters = self.parameters | {"tokenizer": redact(self.parameters["tokenizer"])}
        return replace(self, parameters=parameters).following(tokenizer=tokenizer.as_data())

    @property
    def fingerprint(self) -> str:
        contents = [(source["role"], source["content_hash"]) for source in self.inputs]
        return digest(self.kind, self.parameters, self.rules, contents)


def _as_input(role: str, value: Source | Run) -> Input:
    if isinstance(value, Run):
        return value.as_input(role)
    return Input(
        role=role,
        address=value.address,
        content_hash=value.content_hash,
        skipped_files=value.dropped.get("skipped_files", 0),
    )


def _addresses(source: Source) -> str | list[str]:
    return [part.address for part in source.parts] or source.address
