import math
from collections import Counter

import openpyxl
import pytest

from charlm.errors import InputError
from tests.oracle import KneserNey, StupidBackoff, segments_of
from tests.support import assert_frequencies, first_words, random_lines, write_lines

LINES = [*random_lines(0, 400, words=15), "w0 <unk> w2", "w0 w1 <unk>"]


@pytest.mark.parametrize("prune", [[0], [0, 1, 2]])
@pytest.mark.parametrize(
    ("temperature", "top_k"),
    [(t, k) for t in (0.3, 0.7, 1, 2) for k in (None, 4)] + [(2, 12), (0.0001, None), (0, None)],
)
def test_kneser_ney_draws_by_its_probabilities(train, prune, temperature, top_k):
    _, model = train(LINES, order=4, prune=prune)
    oracle = KneserNey(segments_of(LINES), 4, prune)
    for prompt in ("", "w0 w1", "w2 w0 w0", "zebra"):
        ranked = [
            (oracle.probability(w, prompt.split()), w) for w in sorted(oracle.words - {"<unk>"})
        ]
        ranked.sort(key=lambda pair: -pair[0])
        kept = ranked[: top_k if temperature else 1]
        weights = {w: (p / ranked[0][0]) ** (1 / (temperature or 1)) for p, w in kept}
        assert_frequencies(
            first_words(model, prompt, temperature=temperature, top_k=top_k), weights
        )
        best = model.next_tokens(prompt, top=5)
        assert [p for _, p in best] == pytest.approx([p for p, _ in ranked[:5]])
        assert [p for _, p in best] == pytest.approx(
            [model.probability(w, prompt) for w, _ in best]
        )


@pytest.mark.parametrize(("temperature", "top_k"), [(0.3, None), (1, None), (2, None), (2, 300)])
def test_the_rare_words_of_a_large_vocabulary_get_their_share(train, temperature, top_k):
    lines = random_lines(1, 4000, words=3000)
    _, model = train(lines, order=3)
    words = [word for word in model.vocabulary if word != "<unk>"]
    ranked = sorted(words, key=lambda word: -model.probability(word, "w1 w0"))
    best = model.next_tokens("w1 w0", top_k or len(words))
    assert [p for _, p in best] == pytest.approx(
        [model.probability(w, "w1 w0") for w in ranked[:top_k]]
    )
    # In groups of 37 ranks, which straddle the sampler's blocks.
    group_of = {word: rank // 37 for rank, (word, _) in enumerate(best)}
    weights = Counter()
    for word, probability in best:
        weights[group_of[word]] += probability ** (1 / temperature)
    drawn = first_words(model, "w1 w0", temperature=temperature, top_k=top_k)
    assert_frequencies([group_of[word] for word in drawn], weights)


@pytest.mark.parametrize("temperature", [1, 0.5])
def test_stupid_backoff_draws_from_the_longest_context(train, temperature):
    _, model = train(LINES, order=3, smoothing="stupid-backoff")
    followers = StupidBackoff(segments_of(LINES), 3, 0.4).followers
    for prompt, context in [
        ("w0 w1", ("w0", "w1")),
        ("zebra w1", ("w1",)),
        ("zebra zebra", ("<unk>",)),
    ]:
        weights = {w: n ** (1 / temperature) for w, n in followers[context].items() if w != "<unk>"}
        assert_frequencies(first_words(model, prompt, temperature=temperature), weights)


@pytest.mark.parametrize("smoothing", ["kneser-ney", "stupid-backoff"])
@pytest.mark.parametrize("order", [1, 2, 5])
def test_a_finished_sample_has_the_score_of_its_text(train, smoothing, order):
    _, model = train(LINES[:-2], order=order, smoothing=smoothing)
    assert model.generate("zebra", 50, unfiltered=True, seed=0)["tokens"].list.len().max() > 0
    samples = model.generate(count=200, max_tokens=1000, unfiltered=True, seed=0)
    samples = samples.filter(samples["text"] != "")
    assert samples[:, 3].to_list() == pytest.approx(model.score(samples["text"])[:, 3].to_list())


def test_the_flow_repeats_only_with_a_seed(train, build, tmp_path):
    train(LINES)
    prompts = write_lines(tmp_path / "prompts.txt", ["=1+1", "", "w3"])
    options = {"model": "train", "prompt": ["w0"], "prompts": prompts, "count": 2}
    first, second = build("generate_text", **options), build("generate_text", **options)
    assert first.manifest.parameters["seed"] != second.manifest.parameters["seed"]
    book = tmp_path / "texts.xlsx"
    again = build(
        "generate_text", **options, seed=first.manifest.parameters["seed"], force=True, export=book
    )
    assert again.read("texts").equals(first.read("texts"))
    cells = [cell for (cell,) in openpyxl.load_workbook(book).active["A2:A7"]]
    assert [cell.value for cell in cells] == ["w0", "w0", "=1+1", "=1+1", "w3", "w3"]
    assert {cell.data_type for cell in cells} == {"s"}


def test_asking_for_samples_never_swaps_out_a_tuned_model(train, build, tmp_path, out):
    tuned, _ = train(LINES, order=2)
    build("generate_text", corpus=tmp_path / "train.txt")
    assert (out / "model/train/current").resolve() == tuned.path


@pytest.mark.parametrize("temperature", [-1, math.nan, math.inf])
def test_impossible_temperatures_are_refused(train, temperature):
    with pytest.raises(InputError, match="--temperature"):
        train(["owl"])[1].generate(temperature=temperature)


def test_a_high_limit_that_no_sample_reaches_changes_nothing(train, build):
    train(LINES)
    low, high = (
        build(
            "generate_text", model="train", count=10_000, max_tokens=most, unfiltered=True, seed=0
        )
        for most in (500, 100_000)
    )
    assert high.read("texts").equals(low.read("texts"))
    assert len(high.manifest.files) == 1


def test_samples_that_run_on_are_cut_into_smaller_blocks(train, build, monkeypatch):
    train(["a " * 50], order=2)
    monkeypatch.setattr("charlm.lm.generate.samples.TOKENS_IN_A_BLOCK", 1000)
    run = build("generate_text", model="train", count=20, max_tokens=400, temperature=0)
    assert run.read("texts")["tokens"].to_list() == [["a"] * 400] * 20
    assert len(run.manifest.files) >= 4


@pytest.mark.parametrize("unfiltered", [True, False])
def test_a_seed_gives_the_same_samples_on_any_number_of_threads(train, monkeypatch, unfiltered):
    _, model = train(LINES)
    monkeypatch.setattr("charlm.lm.generate.samples.TOKENS_IN_A_BLOCK", 1000)
    monkeypatch.setattr("charlm.lm.generate.sentences.TOKENS_IN_A_TASK", 5000)
    found = []
    for threads in (1, 3):
        monkeypatch.setattr("polars.thread_pool_size", lambda threads=threads: threads)
        found.append(model.generate(["", "w1"], 100, unfiltered=unfiltered, seed=5))
    assert found[0].equals(found[1])
    assert found[0]["text"].n_unique() > 100


def test_a_file_of_prompts_keeps_their_spaces_and_skips_blank_lines(train, build, tmp_path):
    train(LINES)
    (tmp_path / "prompts").write_bytes("w0 \r\n \r\n w1".encode("utf-8-sig"))
    run = build("generate_text", model="train", prompts=tmp_path / "prompts", count=1)
    assert run.read("texts")["prompt"].to_list() == ["w0 ", " w1"]
    with pytest.raises(InputError, match="no prompts"):
        build("generate_text", model="train", prompts=write_lines(tmp_path / "none", [" "]))
