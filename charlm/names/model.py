"""A trained name model: it generates names and scores them."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any, Self

import numpy as np
import polars as pl

from charlm.errors import InputError
from charlm.names.alphabet import Alphabet, caseless, fold
from charlm.names.architectures import Architecture
from charlm.names.generate.filters import absent_from, avoiding
from charlm.names.generate.rounds import explain_shortfall
from charlm.names.lists.cleaning import refuse_long
from charlm.names.lists.given import as_column, as_rows
from charlm.names.lists.reading import listed_names, resolve_list
from charlm.names.models.lstm import in_style, narrowed
from charlm.names.models.predictor import Weights
from charlm.names.options import BlendOptions, DrawOptions
from charlm.names.style import Style
from charlm.runtime.workers import Workers
from charlm.sources import ReadOptions
from charlm.store.manifest import Metrics

BYTES_PER_NAME = 250
UNGROUPED = ""
HAS_NO_GROUPS = "--by needs a model that was trained with --by."


@dataclass(frozen=True, eq=False, repr=False)
class NameModel:
    kind: str
    styles: dict[str, Style]
    """By group."""

    @classmethod
    def of(cls, known: pl.DataFrame, architecture: Architecture, weights: Weights) -> Self:
        """`known` is the list's table."""
        alphabet = Alphabet.of(fold(known["name"]))
        groups = known.partition_by("group") if "group" in known else []
        sizes = len(weights["output_bias"]), len(weights.get("styles", ()))
        if sizes != (alphabet.symbols, len(groups)):
            raise ValueError("its weights belong to another list")
        styles = {} if groups else {UNGROUPED: Style.of(known["name"], architecture, weights)}
        for number, group in enumerate(groups):
            own_ids = alphabet.nearest(Alphabet.of(fold(group["name"])))
            own = narrowed(in_style(weights, number), own_ids)
            styles[group["group"][0]] = Style.of(group["name"], architecture, own)
        return cls(architecture.name, styles)

    @classmethod
    def blend(cls, models: Sequence[Self], options: BlendOptions) -> Self:
        if options.weight and len(options.weight) != len(models):
            raise InputError(f"Give one --weight for each of the {len(models)} models.")
        if len(models) == 1:
            return models[0]
        if any(model.groups for model in models):
            raise InputError("A model with groups cannot be blended. Train on one, with --where.")
        styles = [model.styles[UNGROUPED] for model in models]
        blend = Style.blended(styles, options.weight or [1] * len(models))
        return cls("blended", {UNGROUPED: blend})

    @property
    def groups(self) -> list[str]:
        """Empty, unless it was trained with `--by`."""
        return [group for group in self.styles if group != UNGROUPED]

    def generate(
        self,
        count: int = 100,
        *,
        exclude: Iterable[str] = (),
        block: Iterable[str] | str | Path = (),
        **options: Any,
    ) -> pl.DataFrame:
        """New, different names: `name`, any `group`, `length` and `log10_prob`.

        Takes the options of `generate_names`, as in `starts_with="Bad "`. `block` is a list of
        substrings, or the address of one. There are fewer than `count` rows for a group, and a
        logged warning, where the constraints allow no more.
        """
        if options.get("never_repeat"):
            raise InputError("never_repeat needs a dataset. Pass the earlier names as exclude.")
        if isinstance(block, str | Path):
            block = listed_names("--block", [resolve_list(str(block))], ReadOptions.parse())
        given = {"exclude": exclude, "block": block}
        avoided = {name: as_rows(names, name)["name"] for name, names in given.items()}
        return self.draw(DrawOptions.parse(count=count, **options), avoided, Workers.local())[0]

    def score(self, names: Iterable[str], *, by: Iterable[str] | None = None) -> pl.DataFrame:
        """`name`, any `group`, `length`, `log10_prob` and `nats_per_char`, in the order given.

        The scores are null for a name with a character that the list lacks. `by` holds each
        name's group; without it, a name is scored in the group that it suits best.
        """
        rows = as_rows(names, "names")
        rows = rows if by is None else rows.with_columns(group=as_column(by, "by", rows))
        return self.score_rows(rows, by is not None, Workers.local()).drop("source", "row")

    def __repr__(self) -> str:
        names = sum(len(style.names) for style in self.styles.values())
        groups = f" in {len(self.groups):,} groups" if self.groups else ""
        return f"<{self.kind} model of {names:,} names{groups}>"

    def first_groups(self, count: int) -> Self:
        return replace(self, styles=dict(islice(self.styles.items(), count)))

    def draw(
        self, options: DrawOptions, avoided: Mapping[str, pl.Series], workers: Workers
    ) -> tuple[pl.DataFrame, Metrics]:
        """`avoided` is as `avoiding` takes it. No group gets a name that another has."""
        wanted = options.count * len(self.styles)
        workers.require(wanted * BYTES_PER_NAME, "This --count", "ask for fewer names")
        # With the same random numbers, each run would first draw the names of all before it.
        published = len(avoided.get("never_repeat", ()))
        rng = np.random.default_rng([options.seed or 0, published] if published else options.seed)
        checks, keeps_apart = avoiding(avoided), self.groups and not options.unfiltered
        taken = [caseless(style.folded) for style in self.styles.values() if keeps_apart]
        parts, missed, draws = [], Counter[str](), 0
        for group, style in self.styles.items():
            if keeps_apart:
                checks["other_groups"] = absent_from(pl.concat(taken))
            try:
                rows, request = style.fill(options, checks, rng, workers)
            except InputError as error:
                raise (InputError(f"In group {group!r}, {error}") if group else error) from None
            taken.append(request.names["key"])
            parts.append(rows.insert_column(1, pl.lit(group).alias("group")) if group else rows)
            draws += request.candidates
            missed += request.rejected if request.shortfall else Counter()
        names = pl.concat(parts)
        shortfall = wanted - names.height
        metrics: Metrics = {"names": names.height, "shortfall": shortfall, "draws": draws}
        if shortfall:
            metrics["shortfall_constraint"] = explain_shortfall(names.height, wanted, missed)
        return names, metrics

    def score_rows(self, rows: pl.DataFrame, by_group: bool, workers: Workers) -> pl.DataFrame:
        """Add the length and scores to tidied names with their `source` and `row`."""
        if by_group and not self.groups:
            raise InputError(HAS_NO_GROUPS)
        refuse_long(rows)
        folded, best = fold(rows["name"]), np.full(rows.height, -np.inf)
        chosen = np.full(rows.height, -1)
        asked = fold(rows["group"]) if by_group else None
        for number, (group, style) in enumerate(self.styles.items()):
            # An empty name gets no score.
            own = folded if asked is None else folded.set(asked != fold(pl.Series([group])), "")
            scores = style.log10_probabilities(own, workers)
            is_better = scores > best
            best[is_better], chosen[is_better] = scores[is_better], number
        if self.groups and not by_group:
            rows = rows.with_columns(group=pl.Series([None, *self.groups]).gather(chosen + 1))
        return rows.with_columns(
            length=folded.str.len_chars().cast(pl.Int64),
            log10_prob=pl.Series(best).set(pl.Series(chosen < 0), None),
        ).with_columns(nats_per_char=-pl.col("log10_prob") * np.log(10) / (pl.col("length") + 1))
