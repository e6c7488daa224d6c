"""Texts to token ids, as the original model's tokeniser gives them."""

import json
import re
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import ormsgpack
from tokenizers import Tokenizer

_UNKNOWN_PENALTY = 10
_LONGEST_REMEMBERED = 32
_LONGEST_WORD = 10_000


class Tokens(NamedTuple):
    ids: list[int]
    parts: list[int]
    """Which text of a pair each token is from."""


def save(tokenizer: Tokenizer, to: Path) -> None:
    """Write a tokeniser as `Tokeniser` reads it. A Unigram vocabulary is set apart, for `_Unigram`."""
    spec = json.loads(tokenizer.to_str()) | {"padding": None}
    model, template, vocabulary = spec["model"], spec["post_processor"] or {}, None
    if model["type"] == "Unigram" and not model["byte_fallback"] and "special_tokens" in template:
        pieces, scores = zip(*model["vocab"], strict=True)
        vocabulary = {"pieces": pieces, "scores": scores, "unknown": model["unk_id"]}
        vocabulary["longest"] = max(map(len, pieces))
        spec["model"] = {"type": "Unigram", "vocab": [["", 0.0]], "unk_id": 0}
    to.write_bytes(ormsgpack.packb([spec, vocabulary]))


class Tokeniser:
    """A tokeniser that `save` wrote. Safe to share between threads."""

    def __init__(self, saved: Path) -> None:
        spec, vocabulary = ormsgpack.unpackb(saved.read_bytes())
        self._whole = Tokenizer.from_str(json.dumps(spec))
        self._unigram = vocabulary and _Unigram(self._whole, spec, **vocabulary)

    def __call__(self, texts: Sequence[str]) -> Tokens:
        """One text, or a pair."""
        if self._unigram:
            return Tokens(*self._unigram.encode(texts))
        encoded = self._whole.encode(texts[0], texts[1] if len(texts) == 2 else None)
        return Tokens(encoded.ids, encoded.type_ids)


class _Unigram:
    """Our own Unigram model. For a multilingual vocabulary, the library's takes a second and 280 MB."""

    def __init__(
        self,
        rest: Tokenizer,
        spec: dict[str, Any],
        *,
        pieces: list[str],
        scores: list[float],
        unknown: int,
        longest: int,
    ) -> None:
        self._normaliser, self._splitter = rest.normalizer, rest.pre_tokenizer
        self._template, self._limit = spec["post_processor"], spec["truncation"]["max_length"]
        self._ids = dict(zip(pieces, range(len(pieces)), strict=True))
        self._scores, self._unknown, self._longest = scores, unknown, longest
        self._unknown_score = min(scores) - _UNKNOWN_PENALTY
        self._added = {token["content"]: token["id"] for token in spec["added_tokens"]}
        added = "|".join(map(re.escape, sorted(self._added, key=len, reverse=True)))
        self._around_added = re.compile(f"({added or '(?!)'})")
        self._remembered = lru_cache(20_000)(self._word)

    def encode(self, texts: Sequence[str]) -> tuple[list[int], list[int]]:
        template = self._template["single" if len(texts) == 1 else "pair"]
        room = self._limit - sum("SpecialToken" in slot for slot in template)
        found = [self._text(text, whole=len(texts) == 2) for text in texts]
        # The longer text gives way, down to half of the room.
        if len(found) == 2:
            shorter, longer = sorted(found, key=len)
            del shorter[room // 2 :], longer[room - len(shorter) :]
        contents = {name: each[:room] for name, each in zip("AB", found, strict=False)}
        ids: list[int] = []
        parts: list[int] = []
        for slot in template:
            [(kind, what)] = slot.items()
            special = self._template["special_tokens"]
            ids += contents[what["id"]] if kind == "Sequence" else special[what["id"]]["ids"]
            parts += [what["type_id"]] * (len(ids) - len(parts))
        return ids, parts

    def _text(self, text: str, *, whole: bool) -> list[int]:
        """One text's ids. Unless the `whole` is wanted, it stops at the model's limit."""
        ids: list[int] = []
        for part in filter(None, self._around_added.split(text)):
            if part in self._added:
                ids.append(self._added[part])
                continue
            plain = self._normaliser.normalize_str(part) if self._normaliser else part
            for word, _ in self._splitter.pre_tokenize_str(plain) if self._splitter else [(plain, None)]:
                if len(ids) >= self._limit and not whole:
                    return ids
                if len(word) <= _LONGEST_REMEMBERED:
                    ids += self._remembered(word)
                else:
                    ids += self._word(word[:_LONGEST_WORD])
        return ids

    def _word(self, word: str) -> list[int]:
        """The pieces whose scores sum highest. A run of unknown characters is one token."""
        known, scores, size = self._ids.get, self._scores, len(word)
        best = [0.0] + [float("-inf")] * size
        last = [(0, 0)] * (size + 1)
        for start in range(size):
            for end in range(start + 1, min(start + self._longest, size) + 1):
                if (piece := known(word[start:end])) is not None:
                    score = best[start] + scores[piece]
                elif end == start + 1:
                    piece, score = self._unknown, best[start] + self._unknown_score
                else:
                    continue
                if score > best[end]:
                    best[end], last[end] = score, (start, piece)
        ids: list[int] = []
        while size:
            size, piece = last[size]
            if piece != self._unknown or ids[-1:] != [piece]:
                ids.append(piece)
        return ids[::-1]
