import numpy as np
import polars as pl
import pytest

from charlm.names.alphabet import Encoded, fold
from charlm.names.architectures import LSTM
from charlm.names.models.framework import keras, tf
from charlm.names.models.kneser_ney import Remembered, kneser_ney
from charlm.names.models.lstm import Lstm
from charlm.names.models.predictor import step_probabilities
from charlm.names.train.lstm import batches
from charlm.names.train.lstm_network import Learner
from charlm.names.train.settings import Settings, settings_for
from charlm.ngram.ids import BEGIN, END, NOTHING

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


def test_the_sampling_step_matches_the_published_keras_model(model, network):
    names = model.alphabet.encode(pl.Series(NAMES))
    ours = step_probabilities(model.predictor.lstm, names)
    assert ours == pytest.approx(by_keras(network, names), rel=1e-4)


def test_a_score_is_the_mixture_of_keras_and_kneser_ney(model, network, trained):
    share = trained.manifest.metrics["lstm_share"]
    ngrams = kneser_ney(model.alphabet.encode(fold(model.known["name"])), model.alphabet.symbols)
    name = model.alphabet.encode(pl.Series(NAMES[:1]))
    counted = ngrams.scores(name.ids, name.lengths, True, np.ones(1, bool)).probabilities
    mixed = np.log10(share * by_keras(network, name) + (1 - share) * counted).sum()
    # The mixture gives the little that both spend on markers to the real characters.
    assert mixed < model.score(NAMES[:1])["log10_prob"].item() < mixed + 0.02


def test_remembered_contexts_answer_as_the_model_does(model):
    names = model.alphabet.encode(fold(model.known["name"]))
    ngrams = kneser_ney(names.take(np.arange(500)), model.alphabet.symbols)
    remembered = Remembered(ngrams)
    plain, short = (m.start(np.full(len(names), BEGIN)) for m in (ngrams, remembered))
    for depth in range(12):
        np.testing.assert_allclose(remembered.distribution(short), ngrams.distribution(plain), 1e-6)
        ids = names.ids.take(names.starts + depth, mode="wrap")
        plain, short = ngrams.advance(plain, ids), remembered.advance(short, ids)


def test_packed_training_sees_each_name_as_if_alone():
    settings = Settings(8, 0, 0, 0, 0.01, lanes=2, most_epochs=1, patience=1, steps=4)
    names = Encoded(np.array([4, 5, 6, 4, 5, 6, 6, 5, 4, 4, 4, 5]), np.array([2, 4, 4, 2]))
    inputs, targets = batches(names, settings)
    learner = Learner(7, settings, seed=0)
    logits = tf.function(learner.logits, jit_compile=True, autograph=False)
    predicted = np.concatenate([keras.ops.softmax(logits(batch)) for batch in inputs])
    packed = np.take_along_axis(predicted, targets.reshape(8, 2, 1), axis=2)[..., 0].T.ravel()
    alone = step_probabilities(Lstm(LSTM.named(learner.network.get_weights())), names)
    assert packed == pytest.approx(alone, rel=1e-4)


def test_a_lane_that_opens_inside_a_name_skips_it():
    settings = Settings(8, 0, 0, 0, 0.01, lanes=2, most_epochs=1, patience=1, steps=4)
    _, targets = batches(Encoded(np.full(6, 4), np.array([5, 1])), settings)
    assert targets[0].T.tolist() == [[4, 4, 4, 4], [NOTHING, NOTHING, 4, END]]


def test_longer_lists_get_wider_networks_and_less_dropout():
    rules = [settings_for(characters) for characters in (10, 10**4, 10**5, 10**8)]
    assert [rule.units for rule in rules] == sorted(rule.units for rule in rules)
    dropouts = [rule.recurrent_dropout for rule in rules]
    assert dropouts == sorted(set(dropouts), reverse=True)
