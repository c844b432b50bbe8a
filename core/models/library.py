"""The models that the settings name, loaded when first needed."""

import atexit
import threading
from collections.abc import Collection, Sequence
from concurrent.futures import Future
from functools import cached_property

import numpy as np
from cachetools import LRUCache

from ..errors import ModelUnavailable
from ..progress import Progress, silent
from ..settings import ModelSettings
from ..text.normal import Language
from . import cache, prefetch
from .card import Kind
from .reader import FidReader
from .runtimes import OnnxRuntime, Runtime, TorchRuntime, Vectors, has_gpu
from .scale import Levels, excess_of, levels_of, probe_words, usual_levels
from .vocabulary import Vocabularies

# About 30 MB of word vectors, and the scores of the last hundred or so questions.
WORDS_KEPT = 20_000
SCORES_KEPT = 4_000
DEFAULTS = ModelSettings()

_LOADING, _ENDING = threading.Lock(), threading.Event()


@atexit.register
def _finish_loading() -> None:
    """A thread that is inside ONNX Runtime when the interpreter ends would abort the process."""
    _ENDING.set()
    with _LOADING:
        pass


class Models:
    """Thread-safe. The methods that serve a question give None when their model cannot be had; `faults` says why."""

    def __init__(self, settings: ModelSettings, progress: Progress = silent) -> None:
        self.settings = settings
        self.patience: float | None = None
        """How many seconds a question waits for a first download, which then goes on behind. None: until it ends."""
        self._progress = progress
        self._faults: dict[str, str] = {}
        self._lock = threading.Lock()
        self._loading = threading.Lock()
        self._runtimes: dict[tuple[Kind, str], Future[Runtime]] = {}
        self._readers: dict[str, FidReader] = {}
        self._levels: dict[tuple[str, bool], Levels] = {}
        self._vocabularies = Vocabularies()
        self._words: LRUCache[tuple[str, str], Vectors] = LRUCache(WORDS_KEPT)
        self._scores: LRUCache[tuple[str, str, str], float] = LRUCache(SCORES_KEPT)

    @cached_property
    def embedder(self) -> str:
        """Names the vector space."""
        return cache.identity(self.settings.embedder)

    @cached_property
    def language_embedders(self) -> dict[Language, str]:
        named: dict[Language, str] = {"en": self.settings.english_embedder, "zh": self.settings.chinese_embedder}
        return {language: cache.identity(name) for language, name in named.items() if name}

    @property
    def faults(self) -> list[str]:
        """At most one: the models usually fail together, for want of a network.

        A language's embedder is left out, since the quick one answers in its place.
        """
        optional = set(self.language_embedders.values()) - {self.embedder}
        return [fault for name, fault in list(self._faults.items()) if name not in optional][:1]

    def fetch(self, embedder: str, *, wait: bool = False) -> bool:
        """Whether a language's embedder can be used. One that is not in the cache is fetched, by default behind."""
        if not self._is_at_hand("embedder", embedder):
            if wait:
                prefetch.fetch(embedder, self._progress)
            else:
                prefetch.fetch_behind(embedder)
        return self._is_at_hand("embedder", embedder)

    def fault_of(self, embedder: str) -> str | None:
        """Why it could not be fetched or loaded, the last time that was tried."""
        future = self._runtimes.get(("embedder", embedder))
        error = future.exception() if future and future.done() else None
        return str(error) if error else prefetch.failure(embedder)

    def prepare(self, languages: Collection[Language] = ("en", "zh")) -> None:
        """Puts the embedder and the rerankers for those languages in the cache, loading none."""
        self._export("embedder", self.settings.embedder)
        for name in self._rerankers(languages):
            self._export("reranker", name)

    def start_loading(self, embedders: Sequence[str], languages: Collection[Language]) -> None:
        """Those embedders and the rerankers for those languages, if they are in the cache. It returns at once."""
        wanted: list[tuple[Kind, str]] = [("embedder", name) for name in embedders]
        for kind, name in [*wanted, *(("reranker", name) for name in self._rerankers(languages))]:
            if cache.folder_of(kind, name).is_dir():
                self._runtime(kind, name)

    def embed_passages(self, texts: Sequence[str], model: str | None = None) -> Vectors:
        return _unit(self._runtime("embedder", model or self.embedder).result().embed(texts, queries=False))

    def embed_words(self, texts: Sequence[str], model: str | None = None) -> Vectors | None:
        """Unit vectors of queries, words or phrases.

        With no `model` they are the settings' embedder's, for comparing with each other on the default one's scale.
        """
        if model or self.embedder == DEFAULTS.embedder:
            return self._embed_words(texts, model or self.embedder)
        probes = probe_words()
        if (vectors := self._embed_words([*probes, *texts], self.embedder)) is None:
            return None
        return _unit(vectors[len(probes) :] - excess_of(vectors[: len(probes)]))

    def _embed_words(self, texts: Sequence[str], name: str) -> Vectors | None:
        if not (runtime := self._ready("embedder", name)):
            return None
        with self._lock:
            known = {text: self._words[name, text] for text in texts if (name, text) in self._words}
        if new := list(dict.fromkeys(text for text in texts if text not in known)):
            fresh = dict(zip(new, _unit(runtime.embed(new, queries=True)), strict=True))
            with self._lock:
                self._words.update({(name, text): vector for text, vector in fresh.items()})
            known |= fresh
        return np.array([known[text] for text in texts], dtype=np.float32)

    def rerank(self, query: str, texts: Sequence[str], *, english: bool) -> list[float] | None:
        """How well each text answers the query, as logits on the default model's scale."""
        name = self.settings.english_reranker if english else self.settings.reranker
        if not (runtime := self._ready("reranker", name)):
            return None
        with self._lock:
            known = {text: self._scores[name, query, text] for text in texts if (name, query, text) in self._scores}
        if new := sorted({text for text in texts if text not in known}, key=len, reverse=True):
            known.update(zip(new, runtime.score(query, new), strict=True))
            with self._lock:
                self._scores.update({(name, query, text): known[text] for text in new})
        if name == (DEFAULTS.english_reranker if english else DEFAULTS.reranker):
            return [known[text] for text in texts]
        if (name, english) not in self._levels:
            self._levels[name, english] = levels_of(runtime, english=english)
        own, usual = self._levels[name, english], usual_levels(english=english)
        return [own.moved(known[text], usual) for text in texts]

    def is_english_word(self, word: str) -> bool:
        """Whether it is among the 20,000 or so common words that the English reranker reads whole."""
        runtime = self._ready("reranker", self.settings.english_reranker)
        return not runtime or runtime.count_tokens(word) == 1

    def reader(self, name: str) -> FidReader:
        with self._loading:
            if name not in self._readers:
                self._progress(f"Loading {name}", 0, None)
                self._readers = {name: FidReader(name)}
            return self._readers[name]

    def _rerankers(self, languages: Collection[Language]) -> list[str]:
        """In English too, the multilingual one gives a second opinion on an answer."""
        return [self.settings.english_reranker] * ("en" in languages) + [self.settings.reranker] * bool(languages)

    def _ready(self, kind: Kind, name: str) -> Runtime | None:
        future = self._runtime(kind, name)
        try:
            # Having waited in vain once, a question does not wait again at each of its steps.
            runtime = future.result(0 if self.patience and self.faults else self.patience)
        except ModelUnavailable as error:
            self._faults[name] = str(error)
        except TimeoutError:
            self._faults[name] = f"The model {name} is still being prepared, so keywords alone were used. Ask again."
        else:
            self._faults.pop(name, None)
            return runtime
        return None

    def _runtime(self, kind: Kind, name: str) -> Future[Runtime]:
        with self._lock:
            known = self._runtimes.get((kind, name))
            # After a failure, another process may have fetched it.
            if not known or (known.done() and known.exception() and cache.folder_of(kind, name).is_dir()):
                future = self._runtimes[kind, name] = Future[Runtime]()
                threading.Thread(target=self._load, args=(kind, name, future), daemon=True).start()
            return self._runtimes[kind, name]

    def _load(self, kind: Kind, name: str, future: Future[Runtime]) -> None:
        try:
            if has_gpu():
                future.set_result(TorchRuntime(kind, name))
                return
            self._export(kind, name)
            with _LOADING:
                if _ENDING.is_set():
                    raise ModelUnavailable("The process is ending.")
                folder = cache.folder_of(kind, name)
                future.set_result(OnnxRuntime(folder, self._vocabularies.of(folder)))
        except ModelUnavailable as error:
            future.set_exception(error)
        except Exception as error:
            place = cache.folder_of(kind, name)
            future.set_exception(
                ModelUnavailable(f"The model {name} did not load ({error}). Delete {place} and retry.")
            )

    def _export(self, kind: Kind, name: str) -> None:
        if not self._is_at_hand(kind, name):
            cache.exported(kind, name, self._progress)

    def _is_at_hand(self, kind: Kind, name: str) -> bool:
        """A GPU needs no export."""
        return cache.folder_of(kind, name).is_dir() or has_gpu()


def _unit(vectors: Vectors) -> Vectors:
    scaled: Vectors = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
    return scaled
