"""The options of making a model from models."""

from charlm.options import Addresses, Options, option


class RefineOptions(Options):
    """Tuning and pruning"""

    tune: Addresses = option(
        [],
        "Fit the weights and discounts to this text; of a model's corpus, to its --holdout",
        title="SOURCE",
    )
    max_ngrams: int | None = option(
        None, "Keep the N n-grams that matter most, in all orders together", ge=1
    )
    arpa: bool = option(False, "Also write model.arpa")
