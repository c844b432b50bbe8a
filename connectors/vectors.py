"""Filling in the vectors that passages lack. It can stop at any moment and go on later."""

import time
from collections.abc import Iterator, Sequence

from ..core.models.library import Models
from ..core.passages import Passage
from ..core.progress import Progress
from ..core.store.reader import Reader
from ..core.store.store import Store
from ..core.store.writer import Embedded, Writer
from ..core.text.normal import width

# Passages read from the store at a time, and embedded between two reports of progress.
READ_PASSAGES = 2_000
STEP_PASSAGES = 32
COMMIT_SECONDS = 15
STAGE = "Embedding passages"


def fill_vectors(
    store: Store, models: Models, progress: Progress, *, at_most: int | None = None, embedder: str | None = None
) -> None:
    """By default for the embedder in use. With `at_most`, only if the text that lacks them is no wider than that."""
    embedder = embedder or store.manifest().space_in_use(models.embedder).passages
    reader = _reader(store, embedder)
    if not (names := reader.lacking_vectors()):
        return
    if at_most is not None and not _fits(reader, names, at_most):
        return
    writer, total, done = Writer(store), sum(reader.sources[name].passages for name in names), 0
    batch: list[Embedded] = []
    finished: dict[str, str] = {}
    started = time.monotonic()
    for planned in _groups(reader, names):
        # An old version is kept only briefly, so a long run reads each group from the latest.
        reader = _reader(store, embedder)
        group = [name for name in planned if name in reader.sources]
        passages = reader.unembedded(group)
        done += sum(reader.sources[name].passages for name in group) - len(passages)
        for start in range(0, len(passages), STEP_PASSAGES):
            progress(STAGE, done + start, total)
            batch += _embed(passages[start : start + STEP_PASSAGES], reader, models, store.model(embedder))
            if time.monotonic() - started > COMMIT_SECONDS:
                writer.commit_vectors(embedder, batch, finished)
                batch, finished, started = [], {}, time.monotonic()
        done += len(passages)
        finished |= {name: reader.sources[name].revision for name in group}
    writer.commit_vectors(embedder, batch, finished)
    progress(STAGE, total, total)


def _reader(store: Store, embedder: str) -> Reader:
    """The whole store, with that embedder's vectors if it has any."""
    manifest = store.manifest()
    own = next((each for each in (manifest.vectors, manifest.spare) if each and each.embedder == embedder), None)
    return Reader(store, manifest.model_copy(update={"vectors": own}), manifest.sources)


def _fits(reader: Reader, names: Sequence[str], room: int) -> bool:
    for group in _groups(reader, names):
        room -= sum(width(passage.shown) for passage in reader.unembedded(group))
        if room < 0:
            return False
    return True


def _groups(reader: Reader, names: Sequence[str]) -> Iterator[list[str]]:
    group, size = [], 0
    for name in names:
        group.append(name)
        size += reader.sources[name].passages
        if size >= READ_PASSAGES:
            yield group
            group, size = [], 0
    if group:
        yield group


def _embed(passages: Sequence[Passage], reader: Reader, models: Models, model: str) -> Iterator[Embedded]:
    windows = [passage.embedded_spans() for passage in passages]
    texts = [passage.in_context(span) for passage, spans in zip(passages, windows, strict=True) for span in spans]
    vectors = models.embed_passages(texts, model)
    for passage, spans in zip(passages, windows, strict=True):
        yield Embedded(passage, reader.sources[passage.source].revision, spans, vectors[: len(spans)])
        vectors = vectors[len(spans) :]
