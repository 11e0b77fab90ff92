"""Mixing, tuning and pruning, beside OpenGrm. It reads its texts from `$CHARLM_MIRROR/mix`."""

import gzip
import shlex

import kaldilm

from benchmarks import inputs
from benchmarks.crawls import MIRROR
from benchmarks.harness import OUT, WORK, clear, flow, measure, row, side_by_side, table, times
from benchmarks.models import BINARY, KENLM, estimating, lmplz
from charlm.store.finding import find_run

GENERAL, FICTION, DEV, TEST = (
    MIRROR / f"mix/{name}.txt.gz" for name in ("general", "fiction", "dev", "test")
)
OPENGRM = WORK / "opengrm/bin"
THEIRS = WORK / "opengrm.arpa"


def arpa_of(name):
    return OUT / f"model/{name}/current/model.arpa"


def exported(name):
    measure(flow("ngram_model", "--from-model", name, "--arpa"))
    return arpa_of(f"{name}-arpa")


def shell(*commands):
    return ["bash", "-ec", "\n".join(shlex.join(map(str, own)) for own in commands)]


def mixing(one, other, tune, *options):
    return flow("mix_models", "--model", one, "--model", other, "--tune", tune, *options)


def opengrm(files, weights, size):
    """From ARPA files, with the weights given, to a pruned ARPA file."""
    one, other, mixed, pruned = (WORK / f"{n}.fst" for n in range(4))
    factors = f"--alpha={weights[0]}", f"--beta={weights[1]}"
    return shell(
        [OPENGRM / "ngramread", "--ARPA", files[0], one],
        [OPENGRM / "ngramread", "--ARPA", files[1], other],
        [
            OPENGRM / "ngrammerge",
            "--method=model_merge",
            "--normalize",
            *factors,
            f"--ofile={mixed}",
            one,
            other,
        ],
        [
            OPENGRM / "ngramshrink",
            "--method=relative_entropy",
            f"--target_number_of_ngrams={size}",
            mixed,
            pruned,
        ],
        [OPENGRM / "ngramprint", "--ARPA", pruned, THEIRS],
        ["rm", one, other, mixed, pruned],
    )


def perplexity(model):
    scores = measure(flow("score_text", "--model", model, "--corpus", TEST))
    return scores.manifest["metrics"]["perplexity"]


def by_decoders(arpa):
    """KenLM's perplexity from each of its structures. Kaldi must compile it."""
    found, text = [], inputs.made_once("mix-test.txt")(lambda: [unpacked(TEST)])()
    for structure in ("probing", "trie"):
        measure([KENLM / "build_binary", structure, arpa, BINARY])
        summary = measure([KENLM / "query", "-v", "summary", BINARY], text).stdout
        found.append(f"{float(summary.split()[3]):.1f}")
    kaldilm.arpa2fst(str(arpa), str(WORK / "kaldi.fst"))
    return ", ".join(found)


def whole_task(*options):
    estimates = (estimating(text, "--order", 4) for text in (GENERAL, FICTION))
    return shell(
        *estimates, mixing("general", "fiction", DEV, "--arpa", "--dataset", "m", *options)
    )


def quality():
    table("Test perplexity", "N-grams", "charlm", "As KenLM reads its file", "OpenGrm")
    for size in (10**7, 300_000, 60_000):
        clear()
        measure(whole_task("--max-ngrams", size))
        metrics = find_run("model", "m", OUT).manifest.metrics
        measure(opengrm([exported("general"), exported("fiction")], metrics["weights"], size))
        measure(flow("ngram_model", "--from-arpa", THEIRS, "--dataset", "theirs"))
        figures = (f"{perplexity(name):.1f}" for name in ("m", "theirs"))
        row(f"{sum(metrics['ngrams']):,}", next(figures), by_decoders(arpa_of("m")), next(figures))


def speed():
    table("Speed", "Job", "charlm", "Peer", "Its time", "Against it")
    clear()
    measure(whole_task())
    weights = find_run("model", "m", OUT).manifest.metrics["weights"]
    job = mixing("general", "fiction", DEV, "--max-ngrams", 300_000, "--arpa", "--force")
    peer = opengrm([exported("general"), exported("fiction")], weights, 300_000)
    ours, theirs = side_by_side(job, peer)
    row("2 million n-grams, to 300,000", ours, "OpenGrm, untuned", theirs, times(theirs, ours))
    large = inputs.tokenized(inputs.english())
    measure(estimating(large, "--dataset", "large"))
    job = mixing("large", "fiction", DEV, "--max-ngrams", 10**6, "--arpa", "--force")
    ours, theirs = side_by_side(job, lmplz(large, "-o", 5))
    row("27 million, to one", ours, "`lmplz`, only estimating", theirs, times(theirs, ours))


def unpacked(path):
    return gzip.decompress(path.read_bytes()).decode()


def main():
    quality()
    speed()
    clear()
