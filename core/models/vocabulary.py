"""Tokenizers that are quick to start.

A multilingual one takes a second to build its 250,000 pieces into a trie, and a question needs a few hundred. So the
first texts are cut by a tokenizer of only the pieces that occur in them, which cuts them in the same way.
"""

import hashlib
import json
import os
import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from .card import TOKENIZER

# Picking out the pieces of so many characters costs about as much as building the whole.
PICKED_CHARACTERS = 150_000
# A smaller definition loads in a moment.
LARGE_BYTES = 2 << 20
# Written beside the definition on first use: the pieces in order, to be searched on disk, and all the rest.
PIECES, FRAME = "pieces.npy", "frame.json"


@dataclass(frozen=True)
class Cutter:
    tokenizer: Any
    ids: Sequence[int] | None = None
    """The model's id for each of the tokenizer's, where they differ."""

    def pieces(self, text: str, room: int) -> list[Any]:
        encoding = self.tokenizer.encode(text, add_special_tokens=False)
        encoding.truncate(room)
        return [encoding, *encoding.overflowing]

    def inputs(self, *encodings: Any) -> dict[str, list[int]]:
        """Of one text or a pair. The special tokens that frame them have the model's own ids already."""
        whole = self.tokenizer.post_process(*encodings)
        pairs = zip(whole.ids, whole.special_tokens_mask, strict=True)
        ids = [each if is_frame else self.ids[each] for each, is_frame in pairs] if self.ids else whole.ids
        return {"input_ids": ids, "attention_mask": whole.attention_mask, "token_type_ids": whole.type_ids}


class Vocabulary:
    def __init__(self, folder: Path) -> None:
        self._folder, self._lock = folder, threading.Lock()
        self._left = PICKED_CHARACTERS if (folder / TOKENIZER).stat().st_size > LARGE_BYTES else -1

    def cutter(self, texts: Sequence[str]) -> Cutter:
        with self._lock:
            self._left -= sum(map(len, texts))
            if self._left >= 0 and self._unigram:
                return self._unigram.cutter(texts)
            vars(self)["_unigram"] = None
            return self._whole

    def load(self) -> None:
        self.cutter([])

    @cached_property
    def _whole(self) -> Cutter:
        from tokenizers import Tokenizer

        return Cutter(Tokenizer.from_file(str(self._folder / TOKENIZER)))

    @cached_property
    def _unigram(self) -> "_Unigram | None":
        with suppress(OSError, EOFError, ValueError):
            return _Unigram(json.loads((self._folder / FRAME).read_bytes()), np.load(self._folder / PIECES, "r"))
        definition = json.loads((self._folder / TOKENIZER).read_bytes())
        model = definition["model"]
        if model["type"] != "Unigram" or model.get("byte_fallback") or model.get("unk_id") is None:
            return None
        pieces, scores = zip(*model["vocab"], strict=True)
        # An unknown character's score is counted from the lowest.
        kept = sorted(
            {model["unk_id"], scores.index(min(scores)), *(each["id"] for each in definition["added_tokens"])}
        )
        model |= {"vocab": [model["vocab"][each] for each in kept], "unk_id": kept.index(model["unk_id"])}
        definition["added_tokens"] = [each | {"id": kept.index(each["id"])} for each in definition["added_tokens"]]
        frame = {"definition": definition, "kept": kept}
        table = np.rec.fromarrays([pieces, range(len(pieces)), scores], formats=None, names="piece,id,score")[
            np.argsort(pieces)
        ]
        with suppress(OSError):
            np.save(draft := self._folder / f"{os.getpid()}.{PIECES}", table)
            draft.replace(self._folder / PIECES)
            draft.write_text(json.dumps(frame), encoding="utf-8")
            draft.replace(self._folder / FRAME)
        return _Unigram(frame, table)


class _Unigram:
    def __init__(self, frame: dict[str, Any], table: Any) -> None:
        """`frame` defines the tokenizer with only the pieces that it lists as `kept`."""
        from tokenizers import Tokenizer

        self._frame, self._model = Tokenizer.from_str(json.dumps(frame["definition"])), frame["definition"]["model"]
        self._kept, self._table = frame["kept"], table

    def cutter(self, texts: Sequence[str]) -> Cutter:
        from tokenizers import Tokenizer, models

        frame, special = self._frame, list(self._frame.get_added_tokens_decoder().values())
        # What follows a special token starts a word.
        for token in special:
            texts = [
                part
                for text in texts
                for part in ([text, *text.split(token.content)] if token.content in text else [text])
            ]
        plain = (frame.normalizer.normalize_str(text) if frame.normalizer else text for text in texts)
        words = {word for text in plain for word, _ in frame.pre_tokenizer.pre_tokenize_str(text)}
        known = self._table["piece"]
        longest = known.itemsize // 4
        spans = {
            word[start:end]
            for word in words
            for start in range(len(word))
            for end in range(start + 1, min(start + longest, len(word)) + 1)
        }
        sought = np.array(list(spans), known.dtype)
        places = np.searchsorted(known, sought) % len(known)
        rows = self._table[np.unique(places[known[places] == sought])].tolist()
        found = {number: (piece, score) for piece, number, score in rows if number not in self._kept}
        pieces = [*map(tuple, self._model["vocab"]), *found.values()]
        tokenizer = Tokenizer(models.Unigram(pieces, self._model["unk_id"], False))
        tokenizer.normalizer, tokenizer.pre_tokenizer = frame.normalizer, frame.pre_tokenizer
        tokenizer.post_processor = frame.post_processor
        tokenizer.add_special_tokens(special)
        return Cutter(tokenizer, [*self._kept, *found])


class Vocabularies:
    """The multilingual models have one vocabulary, which takes 200 MB when it is whole."""

    def __init__(self) -> None:
        self._known: dict[bytes, Vocabulary] = {}

    def of(self, folder: Path) -> Vocabulary:
        # Their copies differ only in the opening part, which says how a token such as <mask> is recognised in a text.
        definition = (folder / TOKENIZER).read_bytes()
        digest = hashlib.sha256(definition[definition.find(b'"normalizer"') :]).digest()
        vocabulary = self._known.setdefault(digest, Vocabulary(folder))
        vocabulary.load()
        return vocabulary
