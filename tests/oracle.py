"""Slow, plain implementations that share no code with the product."""

import unicodedata
from collections import Counter, defaultdict

import regex
from icu4py.breakers import WordBreaker

UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}ー]")
INITIALS = regex.compile(r"\p{LC}{1,2}(\.\p{LC})+\.(?![0-9A-Za-z_])")


def tokens_of(text, tokenizer, keep_case=False):
    if tokenizer == "whitespace":
        return [t for t in regex.split("[ \t\n\v\f\r\0]", text) if t not in ("", "<s>", "</s>")]
    if tokenizer != "ascii":
        text = unicodedata.normalize("NFC", text)
    text = text if keep_case else text.lower()
    if tokenizer == "ascii":
        return regex.findall(r"\b[a-zA-Z0-9]+\b|[.]", text)
    if tokenizer == "chars":
        return list(text.replace("\n", " "))
    return _words(text.replace("i\u0307", "i").replace("’", "'"))


def _words(text):
    """A character at a time. It knows no addresses, and only the marks that the tests use."""
    text += "   "

    def kind(at):
        return unicodedata.category(text[at])[0]

    def in_word(at):
        return kind(at) in "LMN" and not UNSPACED.match(text[at])

    def skip(at, wanted):
        while wanted(at):
            at += 1
        return at

    def part_end(at):
        if initials := INITIALS.match(text, at):
            return initials.end()
        while in_word(at) or (text[at] in ",:" and (text[at - 1] + text[at + 1]).isdecimal()):
            at += 1
        return at

    def word_end(at):
        while True:
            end = part_end(at)
            at = end + 1 if text[end] in "'-." else skip(end, lambda n: text[n] == "_")
            if at == end or not in_word(at):
                return end

    tokens, at = [], 0
    while at < len(text):
        end, mark = at + 1, text[at]
        if in_word(at):
            end = word_end(at)
        elif UNSPACED.match(mark):
            end = skip(at, lambda n: UNSPACED.match(text[n]) or kind(n) == "M")
        elif mark in "!?" and text[end] in "!?":
            end = skip(at, lambda n: text[n] in "!?")
        elif mark in ".-_'" and text[end] == mark:
            end = at + 2 if mark == "'" else skip(at, lambda n, mark=mark: text[n] == mark)
        elif kind(at) in "PS":
            end = skip(end, lambda n: kind(n) == "M")
        if kind(at) in "LMNPS":
            tokens += WordBreaker(text[at:end], "") if UNSPACED.match(mark) else [text[at:end]]
        at = end
    return tokens


def segments_of(documents, tokenizer="whitespace", segment="line", keep_case=False):
    """For `sentence`, right only where every sentence ends in "! " or at a line's end."""
    spans = [document or "" for document in documents]
    if segment == "sentence":
        spans = [regex.sub("! +", "!\n", span) for span in spans]
    if segment != "document":
        spans = [line for span in spans for line in span.split("\n")]
    segments = [tokens for span in spans if (tokens := tokens_of(span, tokenizer, keep_case))]
    return [[token for tokens in segments for token in tokens]] if segment == "none" else segments


def ngrams_of(segments, order):
    return Counter(tuple(s[i : i + order]) for s in segments for i in range(len(s) - order + 1))


def count_rows(segments, order, min_count=1):
    rows = [(*gram, n) for gram, n in ngrams_of(segments, order).items() if n >= min_count]
    return sorted(rows, key=lambda row: [word.encode() for word in row[:-1]])


class KneserNey:
    def __init__(self, segments, order, prune=(0,), listed=(), only=None):
        self.order = order
        marked = [["<s>", *segment, "</s>"] for segment in segments]
        raw = {n: ngrams_of(marked, n) for n in range(1, order + 1)}
        del raw[1][("<s>",)]
        self.followers, self.discounts, self.kept = defaultdict(dict), [], set()
        for n, counts in raw.items():
            lefts = Counter(gram[1:] for gram in raw.get(n + 1, ()))
            adjusted = {
                g: c if n == order or g[0] == "<s>" else lefts[g] for g, c in counts.items()
            }
            self.discounts.append(self._discounts(Counter(adjusted.values())))
            for gram, count in adjusted.items():
                self.followers[gram[:-1]][gram[-1]] = count
                allowed = only is None or set(gram) <= {*only, "<s>", "</s>", "<unk>"}
                frequent = counts[gram] > prune[min(n, len(prune)) - 1]
                if (allowed and frequent) or gram in [("</s>",), ("<unk>",)]:
                    self.kept.add(gram)
        self.words = {gram[0] for gram in self.kept if len(gram) == 1} | {"<unk>", *listed}

    @staticmethod
    def _discounts(n):
        if n[1] and n[2] and n[3]:
            y = n[1] / (n[1] + 2 * n[2])
            found = [k - (k + 1) * y * n[k + 1] / n[k] for k in (1, 2, 3)]
            if all(1e-9 < d <= k for k, d in enumerate(found, start=1)):
                return found
        return [0.5, 1, 1.5]

    def probability(self, word, before):
        word, *context = (
            w if w in self.words | {"<s>"} else "<unk>" for w in (word, "<s>", *before)
        )
        return self._interpolated(word, tuple(context[max(0, len(context) - self.order + 1) :]))

    def _interpolated(self, word, context):
        lower = self._interpolated(word, context[1:]) if context else 1 / len(self.words)
        counts = self.followers.get(context)
        if not counts:
            return lower
        discount = self.discounts[len(context)]
        left = {
            w: c - discount[min(c, 3) - 1] for w, c in counts.items() if (*context, w) in self.kept
        }
        total = sum(counts.values())
        return (left.get(word, 0) + (total - sum(left.values())) * lower) / total


class StupidBackoff:
    def __init__(self, segments, order, alpha, marked=True):
        self.order, self.alpha, self.opening = order, alpha, ["<s>"] if marked else []
        self.followers = defaultdict(Counter)
        for segment in segments:
            tokens = [*self.opening, *segment, *(["</s>"] if marked else [])]
            for at in range(len(self.opening), len(tokens)):
                for start in range(max(0, at - order + 1), at + 1):
                    self.followers[tuple(tokens[start:at])][tokens[at]] += 1

    def _contexts(self, before):
        words = [*self.opening, *before]
        return [
            tuple(words[at:]) for at in range(max(0, len(words) - self.order + 1), len(words) + 1)
        ]

    def probability(self, word, before):
        for given_up, context in enumerate(self._contexts(before)):
            counts = self.followers.get(context, {})
            if not context:
                return self.alpha**given_up * (counts[word] + 1) / (counts.total() + len(counts))
            if word in counts:
                return self.alpha**given_up * counts[word] / counts.total()
        raise AssertionError

    def greedy(self, before):
        counts = next(self.followers[c] for c in self._contexts(before) if c in self.followers)
        return max(counts, key=counts.get)
