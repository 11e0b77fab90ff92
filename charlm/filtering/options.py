"""The options that turn signals into verdicts."""

from typing import Annotated

from pydantic import AfterValidator

from charlm.errors import InputError
from charlm.filtering.conditions import readable
from charlm.filtering.rules import Rule
from charlm.lm.model.stored import StoredModel
from charlm.options import Options, option


class Judging(Options):
    """Filtering"""

    skip_rule: list[Rule] = option([], "A default rule to turn off")
    require: list[Annotated[str, AfterValidator(readable)]] = option(
        [],
        "A SQL condition on the signals and the record's fields, as in 'perplexity < 900'",
        title="CONDITION",
    )
    best: float = option(1.0, "Of what passes, keep this share: the most like --model", gt=0, le=1)


def refuse_unfit(model: StoredModel, options: Judging) -> None:
    model.must_give_probabilities("filter_text")
    if len(model.files) == 1 and "word_order" not in options.skip_rule:
        raise InputError("A model of order 1 knows no word order. Give --skip-rule word_order.")
