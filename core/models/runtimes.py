"""Running a model: int8 ONNX on a CPU, torch on a GPU."""

import os
import shutil
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from .card import CARD, GRAPH, Card, Kind
from .graph import session
from .vocabulary import Cutter, Vocabulary

Vectors = NDArray[np.float32]
# More threads than this gain little on texts so short, and a query's few texts could not use them.
MAX_THREADS = 16


class Runtime(Protocol):
    def embed(self, texts: Sequence[str], *, queries: bool) -> Vectors:
        """One vector for each text, not yet of unit length."""

    def score(self, query: str, texts: Sequence[str]) -> list[float]:
        """One logit for each text."""

    def count_tokens(self, text: str) -> int: ...


class OnnxRuntime:
    """Runs each text alone, one to a core.

    Dynamic quantisation scales a whole batch by its largest activation, so in a batch a text's result would depend on
    its neighbours. Alone it is repeatable and needs no padding.
    """

    def __init__(self, folder: Path, vocabulary: Vocabulary) -> None:
        self._card = Card.model_validate_json((folder / CARD).read_bytes())
        self._vocabulary = vocabulary
        self._session = session(folder / GRAPH)
        self._threads = min(os.cpu_count() or 1, MAX_THREADS)

    def embed(self, texts: Sequence[str], *, queries: bool) -> Vectors:
        prompt = self._card.query_prompt if queries else self._card.document_prompt
        cutter = self._vocabulary.cutter([prompt + text for text in texts])
        room = self._card.max_tokens - cutter.tokenizer.num_special_tokens_to_add(False)
        rows: list[Vectors] = []
        pieces = [cutter.pieces(prompt + text, room) for text in texts]
        outputs = iter(self._run_all(cutter, [(piece,) for each in pieces for piece in each]))
        for each in pieces:
            # A text longer than the model reads is the mean of its pieces, so that none of it is lost.
            rows.append(np.average([next(outputs) for _ in each], axis=0, weights=[len(p) + 1 for p in each]))
        return np.array(rows, dtype=np.float32)

    def score(self, query: str, texts: Sequence[str]) -> list[float]:
        cutter = self._vocabulary.cutter([self._card.query_prompt + query, *texts])
        room = self._card.max_tokens - cutter.tokenizer.num_special_tokens_to_add(True)
        asked = cutter.pieces(self._card.query_prompt + query, room // 2)[0]
        pairs = [(asked, cutter.pieces(text, room - len(asked))[0]) for text in texts]
        return [float(logits[-1]) for logits in self._run_all(cutter, pairs)]

    def count_tokens(self, text: str) -> int:
        return len(self._vocabulary.cutter([text]).tokenizer.encode(text, add_special_tokens=False))

    def _run_all(self, cutter: Cutter, inputs: Sequence[tuple[Any, ...]]) -> list[Vectors]:
        feeds = [cutter.inputs(*each) for each in inputs]
        if len(feeds) == 1:
            return [self._run(feeds[0])]
        with ThreadPoolExecutor(self._threads) as pool:
            return list(pool.map(self._run, feeds))

    def _run(self, inputs: dict[str, list[int]]) -> Vectors:
        feed = {name: np.array([inputs[name]], dtype=np.int64) for name in self._card.inputs}
        output: Vectors = self._session.run(None, feed)[0][0]
        return output


class TorchRuntime:
    def __init__(self, kind: Kind, name: str) -> None:
        from .export import load

        self._model = load(kind, name)

    def embed(self, texts: Sequence[str], *, queries: bool) -> Vectors:
        encode = self._model.encode_query if queries else self._model.encode_document
        return np.asarray(encode(list(texts), batch_size=128, show_progress_bar=False), dtype=np.float32)

    def score(self, query: str, texts: Sequence[str]) -> list[float]:
        import torch

        pairs = [(query, text) for text in texts]
        logits = self._model.predict(pairs, activation_fn=torch.nn.Identity(), show_progress_bar=False)
        return [float(np.ravel(row)[-1]) for row in logits]

    def count_tokens(self, text: str) -> int:
        return len(self._model.tokenizer.tokenize(text))


def has_gpu() -> bool:
    """Importing torch takes seconds, so it is asked only where NVIDIA's driver is installed."""
    if not shutil.which("nvidia-smi"):
        return False
    import torch

    return bool(torch.cuda.is_available())
