"""The window model as its author trains it: one-hot arrays and plain Keras `fit`, 180 epochs.

    python benchmarks/peers/window_fit.py NAMES.txt [EPOCHS]

With fewer epochs, it prints how many more seconds the rest of the 180 would take, at the pace of
its fastest epoch.
"""

import sys
import time
from pathlib import Path

import keras
import numpy as np

WINDOW, EPOCHS, END = 4, 180, "\n"


def examples(names: list[str], alphabet: list[str], longest: int) -> tuple:
    runs, lengths, following = [], [], []
    for name in names:
        ids = [alphabet.index(character) for character in name.ljust(WINDOW, END) + END]
        for end in range(WINDOW, len(ids)):
            runs.append(ids[end - WINDOW : end])
            lengths.append(end)
            following.append(ids[end])
    one_hot = np.eye(len(alphabet), dtype="float32")
    return (one_hot[runs], np.eye(longest + 1, dtype="float32")[lengths]), one_hot[following]


def network(width: int, longest: int) -> keras.Model:
    run, length = keras.Input((WINDOW, width)), keras.Input((longest + 1,))
    forwards = keras.layers.LSTM(width, activation="relu", dropout=0.3)(run)
    backwards = keras.layers.LSTM(width, go_backwards=True, dropout=0.3)(run)
    joined = keras.layers.Concatenate()([forwards, backwards, length])
    return keras.Model([run, length], keras.layers.Dense(width, activation="softmax")(joined))


def main(path: str, epochs: int = EPOCHS) -> None:
    names = Path(path).read_text(encoding="utf-8").splitlines()
    alphabet, longest = sorted({*"".join(names), END}), max(WINDOW, *map(len, names))
    held = len(names) // 20
    model = network(len(alphabet), longest)
    model.compile("adam", "categorical_crossentropy")
    ends: list[float] = []
    model.fit(
        *examples(names[held:], alphabet, longest),
        validation_data=examples(names[:held], alphabet, longest),
        batch_size=64,
        epochs=epochs,
        verbose=0,
        callbacks=[
            keras.callbacks.LambdaCallback(on_epoch_end=lambda *_: ends.append(time.time()))
        ],
    )
    print((EPOCHS - epochs) * np.diff(ends).min())


if __name__ == "__main__":
    main(sys.argv[1], *map(int, sys.argv[2:]))
