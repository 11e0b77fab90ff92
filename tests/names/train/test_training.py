import io
import shutil

import numpy as np
import polars as pl
import pytest

import charlm
from charlm.errors import InputError
from charlm.names.alphabet import Alphabet
from charlm.names.train.epochs import Checkpoint, TrainingLog, run_epochs
from charlm.names.train.settings import Stopping


def test_training_beats_its_baseline_and_records_its_history(trained):
    metrics, history = trained.manifest.metrics, trained.read("history")
    assert metrics["nats_per_char"] < metrics["baseline_nats_per_char"] - 0.02
    assert history["epoch"].to_list() == list(range(1, 13))
    assert history["loss"][-1] < history["loss"][0] - 0.5
    assert history["validation_loss"][-1] == metrics["nats_per_char"]
    assert history["samples"].list.len().min() > 0


def test_a_seed_repeats_a_model_in_any_script():
    names = ["東京", "京都", "Αθήνα", "Βόλος", "दिल्ली", "القاهرة", "İzmir", "🦉 owl"]
    first, second = (charlm.fit_names(names, epochs=3, seed=7) for _ in range(2))
    assert first.score(names).equals(second.score(names))
    assert first.score(names)["log10_prob"].null_count() == 0
    generated = first.generate(20, starts_with="東", seed=0)["name"]
    assert generated.str.starts_with("東").sum() == 20


class Scripted:
    def __init__(self, predictor, stopping, losses):
        self.predictor, self.stopping, self.losses = predictor, stopping, iter(losses)

    def run_epoch(self):
        return 1.0

    def checkpoint(self):
        return Checkpoint(self.predictor, next(self.losses), [])


@pytest.mark.parametrize(
    ("stopping", "epochs", "kept", "ran"),
    [
        (Stopping(50, patience=2), None, 1.0, 5),
        (Stopping(50, patience=2), 6, 1.3, 6),
        (Stopping(7, patience=2, fewest_epochs=5), None, 0.5, 7),
        (Stopping(50, patience=2, fewest_epochs=5, noise=0.8), None, 1.2, 7),
    ],
)
def test_stopping(style, stopping, epochs, kept, ran):
    session = Scripted(style.predictor, stopping, [2.0, 2.1, 1.0, 1.1, 1.2, 1.3, 0.5])
    history = TrainingLog(style.folded, seed=0)
    best = run_epochs(session, epochs, history)
    assert (best.nats_per_char, history.table().height) == (kept, ran)


class Payload:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (str(self.path), "w")


def test_loading_runs_no_code(trained, tmp_path):
    copy = shutil.copytree(trained.path, tmp_path / "model")
    crafted = io.BytesIO()
    np.savez(crafted, np.array([Payload(tmp_path / "ran")]))
    # At its recorded size, so that it is read.
    size = (copy / "weights.npz").stat().st_size
    manifest = (copy / "manifest.json").read_text().replace(f": {size}", f": {crafted.tell()}")
    (copy / "manifest.json").write_text(manifest)
    (copy / "weights.npz").write_bytes(crafted.getvalue())
    with pytest.raises(InputError, match=r"no usable name model.*allow_pickle"):
        charlm.load_name_model(copy)
    assert not (tmp_path / "ran").exists()


def test_an_alphabet_round_trips():
    names = pl.Series(["a]^\\", "🦉", "b-a"])
    alphabet = Alphabet.of(names)
    encoded, rows = alphabet.encode(names), np.zeros((3, 5), int)
    rows[np.arange(5) < encoded.lengths[:, None]] = encoded.ids
    assert alphabet.decode(rows).to_list() == names.to_list()
    assert alphabet.spells(pl.Series(["]🦉\\", "c", ""])).to_list() == [True, False, False]
