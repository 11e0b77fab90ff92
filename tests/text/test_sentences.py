import pytest


@pytest.mark.parametrize(
    "sentences",
    [
        'Dr. J. Owl paid 3.50 e.g. today. | "Why?" she asked. | No idea!',
        "یہ کتاب ہے۔ | وہ قلم ہے۔",
        "ሰላም ነው። | ደህና ነኝ።",
        "Ես տանն եմ։ | Դու ո՞ւր ես։",
        "„Komm.“ | Er ging. | »Bleib.« | Sie blieb. | »Nein.«",
        "So did I. | Then we left.",
        "I. M. Pei met J. I. Smith. | He was 3. | Then he grew.",
        "Am 3. Mai kam er, z. B. Anfang des 19. Jahrhunderts. | Berlin, 3. Mai 1900.",
        "1. Owls hunt. | Mice hide.",
        "approx. five | ",
        "It took approx. five hrs. and ten mins. in all. | We left.",
        "« Viens. » | Il part. | « Viens ! », dit-il. | « Non ! » dit-elle.",
        "it rained. | we stayed in.",
    ],
)
def test_cuts(segments, sentences):
    found = segments(sentences.replace(" | ", " "), tokenizer="whitespace", segment="sentence")
    assert [" ".join(tokens) for tokens in found] == list(filter(None, sentences.split(" | ")))


def test_cuts_without_spaces_and_with_fixed_ones(segments):
    text = "雨だ。「寒い！」他说。“好。”\n«\u00a0Viens.\u00a0» Il part."
    found = segments(text, segment="sentence", keep_case=True)
    expected = ["雨だ。", "「寒い！」", "他说。", "“好。”", "«Viens.»", "Ilpart."]
    assert ["".join(tokens) for tokens in found] == expected
