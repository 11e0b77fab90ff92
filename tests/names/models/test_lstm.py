from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from charlm.names.alphabet import Encoded
from charlm.names.architectures import LSTM
from charlm.names.models.framework import keras, tf
from charlm.names.models.kneser_ney import Remembered, kneser_ney
from charlm.names.models.lstm import Lstm, in_style
from charlm.names.models.predictor import step_probabilities
from charlm.names.train.batches import Examples
from charlm.names.train.lstm_network import Learner, build_network, logits
from charlm.names.train.settings import Settings, Stopping, settings_for
from charlm.ngram.ids import BEGIN, END

TINY = Settings(8, 0, 0, 0, 0.01, lanes=2, stopping=Stopping(1, 1), steps=4)
NAMES = ["neustadt am main", "ulm", "xöqz", "a", "bad homburg"]


def by_keras(network, names):
    """The probability of each character and end, one name at a time."""
    steps = []
    for ids in np.split(names.ids, names.starts[1:]):
        predicted = keras.ops.softmax(network(np.array([[BEGIN, *ids]]))).numpy()[0]
        steps += [predicted[at, following] for at, following in enumerate([*ids, END])]
    return np.array(steps)


@pytest.fixture(scope="module")
def network(trained):
    return keras.saving.load_model(trained.path / "model.keras", safe_mode=True)


def test_the_sampling_step_matches_the_published_keras_model(style, network):
    names = style.alphabet.encode(pl.Series(NAMES))
    ours = step_probabilities(style.predictor.lstm, names)
    assert ours == pytest.approx(by_keras(network, names), rel=1e-4)


def test_a_score_is_the_mixture_of_keras_and_kneser_ney(model, style, network, trained):
    share = trained.manifest.metrics["lstm_share"]
    ngrams = kneser_ney(style.alphabet.encode(style.folded), style.alphabet.symbols)
    name = style.alphabet.encode(pl.Series(NAMES[:1]))
    counted = ngrams.scores(name.ids, name.lengths, True, np.ones(1, bool)).probabilities
    mixed = np.log10(share * by_keras(network, name) + (1 - share) * counted).sum()
    # The mixture gives the little that both spend on markers to the real characters.
    assert mixed < model.score(NAMES[:1])["log10_prob"].item() < mixed + 0.02


def test_remembered_contexts_answer_as_the_model_does(style):
    names = style.alphabet.encode(style.folded)
    ngrams = kneser_ney(names.take(np.arange(500)), style.alphabet.symbols)
    remembered = Remembered(ngrams)
    plain, short = (m.start(np.full(len(names), BEGIN)) for m in (ngrams, remembered))
    for depth in range(12):
        np.testing.assert_allclose(remembered.distribution(short), ngrams.distribution(plain), 1e-6)
        ids = names.ids.take(names.starts + depth, mode="wrap")
        plain, short = ngrams.advance(plain, ids), remembered.advance(short, ids)


def test_packed_training_sees_each_name_as_if_alone():
    names = Encoded(np.array([4, 5, 6, 4, 5, 6, 6, 5, 4, 4, 4, 5]), np.array([2, 4, 4, 2]))
    examples = Examples(names, np.array([1, 0, 0, 1]), np.ones(4))
    batches, learner = list(examples.batches(TINY)), Learner(7, 2, TINY, seed=0)
    styles = np.random.default_rng(0).normal(0, 0.1, (2, TINY.embedding)).astype(np.float32)
    for weights in (learner.variables.weights, learner.variables.average):
        weights["styles"].assign(styles)
    predicted = np.concatenate(
        [tf.nn.softmax(logits(TINY, 0, learner.variables, batch)) for batch in batches]
    )
    targets = np.concatenate([batch.targets for batch in batches])
    packed = np.take_along_axis(predicted, targets[..., None], axis=2)[..., 0].T.ravel()
    weights = learner.averaged_weights()
    alone = [
        step_probabilities(Lstm(in_style(weights, group)), names.take(np.array([number])))
        for number, group in enumerate(examples.groups)
    ]
    assert packed == pytest.approx(np.concatenate(alone), rel=1e-4)


def test_a_step_is_that_of_keras_own_layers_and_optimizer():
    settings = replace(TINY, lanes=1, steps=5, averaging=0.0, style_pace=0)
    (batch,) = Examples(
        Encoded(np.array([4, 6, 5, 3]), np.array([4])), np.zeros(1), np.ones(1)
    ).batches(settings)
    learner, network = Learner(7, 1, settings, seed=0), build_network(7, settings, seed=0)
    optimizer = keras.optimizers.AdamW(0.01, weight_decay=settings.weight_decay, beta_2=0.99)
    network.compile(optimizer, keras.losses.SparseCategoricalCrossentropy(True), run_eagerly=True)
    for _ in range(3):
        learner.learn(batch)
        network.train_on_batch(batch.inputs.T, batch.targets.T)
    for name, expected in LSTM.named(network.get_weights()).items():
        np.testing.assert_allclose(learner.averaged_weights()[name], expected, atol=1e-4)


def test_a_lane_that_opens_inside_a_name_skips_it():
    names = Encoded(np.full(6, 4), np.array([5, 1]))
    (batch,) = Examples(names, np.zeros(2), np.array([1, 3])).batches(TINY)
    assert batch.targets.T.tolist() == [[4, 4, 4, 4], [4, END, 4, END]]
    assert batch.importance.T.tolist() == [[1, 1, 1, 1], [0, 0, 3, 3]]


def test_longer_lists_get_wider_networks_and_less_dropout():
    rules = [settings_for(characters) for characters in (10, 10**4, 10**5, 10**8)]
    assert [rule.units for rule in rules] == sorted(rule.units for rule in rules)
    dropouts = [rule.recurrent_dropout for rule in rules]
    assert dropouts == sorted(set(dropouts), reverse=True)
