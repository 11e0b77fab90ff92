"""Tokenizers that a file defines: Hugging Face's `tokenizer.json`, or a SentencePiece model."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from hashlib import sha256
from itertools import chain
from os.path import commonprefix
from pathlib import Path
from threading import Lock
from typing import Any, Self

import numpy as np
import polars as pl
import pyarrow as pa
from pydantic import SkipValidation

from charlm.arrays.ragged import as_lists
from charlm.errors import InputError, needing_extra
from charlm.text.joining import USUAL, Typography
from charlm.text.token_lists import TokenLists
from charlm.text.tokenizers import Tokenizer

LARGEST_FILE_BYTES = 256 << 20
MEMORY_PER_FILE_BYTE = 40
TEXTS_AT_ONCE = 4096
"""The libraries return an object for each text, far larger than its ids."""


@dataclass(frozen=True)
class Codec:
    """What both libraries offer."""

    pieces: pl.Series
    """By id."""
    encode: Callable[[list[str]], list[list[int]]]
    decode: Callable[[list[int]], str]
    id_of: Callable[[str], int | None]


_codecs: dict[str, Codec] = {}
_loading = Lock()


@dataclass(frozen=True)
class Subwords(Tokenizer):
    """Its tokens are the file's pieces, as that spells them."""

    checksum: str = ""
    size: int = 0
    file: SkipValidation[Path] = field(default=Path(), compare=False)
    """Where its content lies now. That is no part of the rule."""

    @classmethod
    def of(cls, name: str, file: Path) -> Self:
        if file.stat().st_size > LARGEST_FILE_BYTES:
            raise _not_a_tokenizer(name, f"over the limit of {LARGEST_FILE_BYTES >> 20} MiB")
        content = file.read_bytes()
        return cls(
            name,
            pattern="",
            lowers=False,
            drops_markers=True,
            by_chunk=False,
            checksum=sha256(content).hexdigest(),
            size=len(content),
            file=file,
        )

    def as_data(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "file"}

    def content(self) -> bytes:
        content = self.file.read_bytes()
        if sha256(content).hexdigest() != self.checksum:
            raise InputError(f"{self.file} has changed since it was first read. Run again.")
        return content

    @property
    def codec(self) -> Codec:
        """Loaded once in a process, and usable after the file has gone."""
        with _loading:
            if self.checksum not in _codecs:
                _codecs[self.checksum] = _load(self.content(), self.name)
            return _codecs[self.checksum]

    @property
    def has_whole_words(self) -> bool:
        return False

    @property
    def reads_line_breaks(self) -> bool:
        return self.segment == "document"

    @property
    def memory(self) -> int:
        return self.size * MEMORY_PER_FILE_BYTE

    def memory_per_byte(self, usual: int) -> int:
        """A byte can be a token."""
        return 3 * usual

    def split(self, texts: pl.Series) -> pl.Series:
        return self.encode(texts).as_lists()

    def encode(self, texts: pl.Series) -> TokenLists:
        codec = self.codec
        ids = [np.zeros(0, np.int32)]
        lengths: list[int] = []
        for start in range(0, len(texts), TEXTS_AT_ONCE):
            lists = codec.encode(texts.slice(start, TEXTS_AT_ONCE).to_list())
            ids.append(np.fromiter(chain.from_iterable(lists), np.int32))
            lengths += map(len, lists)
        used = pa.array(np.concatenate(ids)).dictionary_encode()
        words = codec.pieces.gather(used.dictionary.to_numpy()).to_arrow()
        return TokenLists(words, as_lists(used.indices, np.array(lengths, np.int64)))

    def join(
        self, prompts: pl.Series, tokens: pl.Series, typography: Typography = USUAL
    ) -> pl.Series:
        """How a piece is spaced depends on what stands before it, so the prompt is decoded too."""
        codec, texts = self.codec, []
        different = prompts.unique().to_list()
        encoded = zip(different, codec.encode(different), strict=True)
        openings = {prompt: (ids, codec.decode(ids)) for prompt, ids in encoded}
        for prompt, pieces in zip(prompts, tokens.to_list(), strict=True):
            before, start = openings[prompt]
            whole = codec.decode([*before, *_known(map(codec.id_of, pieces))])
            added = whole[len(commonprefix([start, whole])) :]  # noqa: RUF071
            lost_its_space = prompt.endswith(" ") and not start.endswith(" ")
            texts.append(prompt + (added.removeprefix(" ") if lost_its_space else added))
        return pl.Series(texts, dtype=pl.String)


def _known(ids: Iterable[int | None]) -> list[int]:
    """An imported model can have tokens that its tokenizer lacks."""
    return [id for id in ids if id is not None]


def _load(content: bytes, name: str) -> Codec:
    with needing_extra("subwords", "A tokenizer file"):
        try:
            # A SentencePiece model opens with the tag of its first piece.
            return _sentencepiece(content) if content[:1] == b"\n" else _hugging_face(content)
        except (ValueError, RuntimeError) as error:
            raise _not_a_tokenizer(name, str(error).partition("\n")[0][:100]) from None


def _hugging_face(content: bytes) -> Codec:
    import tokenizers

    compiled = tokenizers.Tokenizer.from_str(content.decode("utf-8-sig")).compile()
    spelt = {id: piece for piece, id in compiled.get_vocab().items()}

    def encode(texts: list[str]) -> list[list[int]]:
        # A file may ask to cut and pad each text to the length that its network takes.
        found = compiled.encode_batch(
            texts, add_special_tokens=False, padding=None, truncation=None
        )
        return [encoding.ids for encoding in found]

    return Codec(
        pl.Series([spelt.get(id) for id in range(max(spelt) + 1)]),
        encode,
        lambda ids: compiled.decode(ids, skip_special_tokens=False),
        compiled.token_to_id,
    )


def _sentencepiece(content: bytes) -> Codec:
    from sentencepiece import SentencePieceProcessor

    model = SentencePieceProcessor(model_proto=content)
    pieces = pl.Series(model.id_to_piece(list(range(model.get_piece_size()))))
    return Codec(pieces, model.encode, model.decode, model.piece_to_id)


def _not_a_tokenizer(name: str, cause: str) -> InputError:
    return InputError(
        f"--tokenizer: {name} is neither a tokenizer.json nor a SentencePiece model ({cause})."
    )
