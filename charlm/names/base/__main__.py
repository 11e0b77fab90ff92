"""Train the bases, and write them beside this file. It needs the development dependencies.

python -m charlm.names.base [UNITS ...]
"""

import sys
from dataclasses import replace

import numpy as np

from charlm.names.alphabet import Alphabet
from charlm.names.base.data import base_names
from charlm.names.base.weights import file_of
from charlm.names.models.lstm import in_style
from charlm.names.models.predictor import Weights
from charlm.names.train.batches import Examples
from charlm.names.train.lstm_network import Learner
from charlm.names.train.settings import BASE_EMBEDDING, NARROW, WIDE, Settings, Stopping

DROPOUTS = {NARROW: (0.03, 0.05), WIDE: (0.12, 0.12)}
"""Of the recurrent weights, and of the output."""
EPOCHS = 16
RAREST_CHARACTER = 30
UNGROUPED_SHARE = 0.15
"""Of the names in each epoch. They teach style 0, which suits any list and is the one kept."""


def main(widths: list[int]) -> None:
    rows = base_names()
    letters = rows["name"].str.split("").explode().value_counts()
    common = Alphabet.of(letters.filter(letters["count"] >= RAREST_CHARACTER)["name"])
    rows = rows.filter(common.spells(rows["name"]))
    groups = rows["group"].rank("dense").to_numpy()
    print(f"{rows.height:,} names in {groups.max()} groups, spelt with {common.characters!r}")
    examples = Examples(common.encode(rows["name"]), groups, np.ones(rows.height))
    for units in widths:
        weights = pretrained(examples, common.symbols, units)
        halved = {name: values.astype(np.float16) for name, values in weights.items()}
        np.savez_compressed(file_of(units), characters=common.characters, **halved)  # type: ignore[arg-type]


def pretrained(examples: Examples, symbols: int, units: int) -> Weights:
    settings = Settings(
        units,
        0,
        *DROPOUTS[units],
        learning_rate=0.005,
        lanes=128,
        stopping=Stopping(EPOCHS, patience=EPOCHS),
        embedding=BASE_EMBEDDING,
        style_pace=1,
    )
    learner = Learner(symbols, examples.groups.max() + 1, settings, seed=0)
    rng = np.random.default_rng(0)
    for epoch in range(EPOCHS):
        learner.variables.learning_rate.assign(settings.learning_rate * (1 - epoch / EPOCHS))
        groups = examples.groups * (rng.random(len(examples)) > UNGROUPED_SHARE)
        shuffled = replace(examples, groups=groups).take(rng.permutation(len(examples)))
        loss = np.mean([learner.learn(batch) for batch in shuffled.batches(settings)])
        print(f"{units} units, epoch {epoch + 1}: loss {loss:.3f}", flush=True)
    return in_style(learner.averaged_weights(), 0)


if __name__ == "__main__":
    main([int(units) for units in sys.argv[1:]] or [NARROW, WIDE])
