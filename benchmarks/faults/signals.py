"""How long each flow takes to end after Ctrl-C or SIGTERM."""

import random
import signal
import time

from benchmarks import inputs
from benchmarks.faults.crashes import start, succeed, whole_runs


def slowest_stop(folder, moments=4):
    """The number of signals that found a job running, and the longest wait in seconds."""
    out, text, rng, waits = folder / "out", inputs.english(), random.Random(0), []
    succeed(out, "ngram_model", "--corpus", text, "--dataset", "m")
    succeed(out, "train_names", "--names", "cities:AT", "--epochs", 1, "--dataset", "m")
    for job in [
        ("tokenize_corpus", "--corpus", text),
        ("ngram_counts", "--corpus", text),
        ("ngram_model", "--corpus", text, "--arpa"),
        ("score_text", "--corpus", text, "--model", "m"),
        ("generate_text", "--model", "m", "--count", 10_000, "--temperature", 0.7),
        ("collocations", "--corpus", inputs.other()),
        ("keyness", "--corpus", text, "--reference", inputs.other(), "--order", 3),
        ("name_sequences", "--names", "cities:LI"),
        ("train_names", "--names", "cities:DE"),
        ("generate_names", "--model", "m", "--count", 2_000_000),
        ("score_names", "--model", "m", "--names", "cities:LI"),
        ("report",),
    ]:
        for moment in range(moments):
            process = start(out, *job, "--force")
            time.sleep(0.1 + rng.random() * 3**moment / 3)
            sent = time.monotonic()
            process.send_signal([signal.SIGINT, signal.SIGTERM][moment % 2])
            manifest, errors = process.communicate()
            if not manifest:
                waits.append(time.monotonic() - sent)
                assert process.returncode == 1 and errors.endswith("Interrupted.\n"), (job, errors)
            assert "Traceback" not in errors, errors
    whole_runs(out)
    return len(waits), max(waits)
