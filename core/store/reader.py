"""Reading passages. A Reader is one version of the store as one Scope sees it: nothing else can come out of it."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property
from typing import Any, Literal

import numpy as np

from ..models.library import Models
from ..models.runtimes import Vectors
from ..passages import Passage, rendered
from ..text.normal import Language
from ..text.sentences import Span
from . import nearest, rows
from .engine import load_engine
from .held import PLACE, Held
from .manifest import Manifest, Source, Space
from .store import Store

Clause = tuple[str, Sequence[str]]
SCANNED_AT_ONCE = 16_384


class Reader:
    def __init__(self, store: Store, manifest: Manifest, sources: Mapping[str, Source]) -> None:
        self._store, self._manifest = store, manifest
        self.sources = sources
        self._names = {source.key: name for name, source in sources.items() if source.passages}
        self.passage_count = sum(source.passages for source in sources.values())

    @cached_property
    def _filter(self) -> str | None:
        """Lists the visible sources or the hidden ones, whichever are fewer."""
        everything = self._manifest.sources
        if 2 * len(self.sources) < len(everything):
            return rows.among("key", self._names)
        hidden = [source.key for name, source in everything.items() if source.passages and name not in self.sources]
        return f"NOT {rows.among('key', hidden)}" if hidden else None

    @cached_property
    def _total(self) -> int:
        return self._manifest.passage_count()

    def within(self, names: Iterable[str]) -> "Reader":
        return Reader(self._store, self._manifest, {name: self.sources[name] for name in names if name in self.sources})

    def space(self, models: Models) -> Space:
        return self._manifest.space_in_use(models.embedder)

    def model(self, models: Models, role: Literal["queries", "passages", "reader"]) -> str:
        """As it can be loaded. Queries are embedded by the store's own model, whatever the settings name."""
        return self._store.model(getattr(self.space(models), role) or models.settings.reader)

    def by_language(self, models: Models) -> dict[Language, "Reader"]:
        """The same sources, each time with one language's stronger vectors in place of the quick ones."""
        readers = {}
        for language, embedder in self._manifest.language_embedders(models, replica=self._store.replica).items():
            own = self._manifest.by_language.get(language)
            # No question waits for the download of a model that it can do without.
            if own and own.version and not models.fetch(embedder):
                own = None
            readers[language] = reader = copy(self)
            reader._manifest = self._manifest.model_copy(update={"vectors": own, "space": Space.of(embedder)})
            reader._filter, reader._total = self._filter, self._total
        return readers

    @property
    def has_vectors(self) -> bool:
        return bool(self._manifest.vectors and self._manifest.vectors.version)

    def lacking_vectors(self) -> list[str]:
        vectors = self._manifest.vectors
        return [self._names[key] for key in (sorted(vectors.pending) if vectors else self._names) if key in self._names]

    def by_terms(self, terms: Sequence[str], limit: int) -> list[tuple[Passage, float]]:
        """With their BM25 scores."""
        return self._matching([("terms", terms)], limit)

    def by_names(
        self, column: Literal["anchors", "mentions"], keys: Collection[str], terms: Sequence[str], limit: int
    ) -> list[Passage]:
        """Passages with any of the keys. Rare keys and the terms bring a passage forward."""
        if not keys:
            return []
        return [passage for passage, _ in self._matching([(column, sorted(keys)), ("terms", terms)], limit)]

    def by_meaning(self, models: Models, text: str, limit: int) -> list[tuple[Passage, Span, float]]:
        """Nothing, while there are no vectors or no model."""
        vectors = models.embed_words([text], self.model(models, "queries")) if self._manifest.vectors else None
        return [] if vectors is None else self.by_vector(vectors[0], limit)

    def by_vector(self, vector: Vectors, limit: int) -> list[tuple[Passage, Span, float]]:
        """The nearest windows, with their cosines."""
        return [(passage, span, 1 - distance) for passage, span, distance in self._nearest(vector, limit, "_distance")]

    def windows_near(self, vector: Vectors, limit: int) -> list[tuple[Passage, Span, Vectors]]:
        """The same, with their vectors."""
        near = self._nearest(vector, limit, "vector")
        return [(passage, span, np.asarray(own, np.float32)) for passage, span, own in near]

    def windows_of(self, passages: Iterable[Passage]) -> tuple[list[tuple[Passage, Span]], Vectors]:
        """The embedded windows of those passages that this reader sees, and their vectors."""
        vectors, visible = self._manifest.vectors, (each for each in passages if each.source in self.sources)
        by_uid = {rows.uid_of(self.sources[each.source].key, each.ordinal): each for each in visible}
        if not vectors or not vectors.version or not by_uid:
            return [], np.zeros((0, 0), dtype=np.float32)
        if not (held := self._store.held_at(vectors.table, vectors.version)):
            table = self._store.table_at(vectors.table, vectors.version)
            held = Held(rows.with_vectors(table, rows.among("uid", by_uid), PLACE))
        places, own = held.windows_of(by_uid)
        return [(by_uid[uid], (start, stop)) for uid, start, stop in places], own

    def passages(self, source: str, start: int = 0, count: int | None = None) -> list[Passage]:
        """A run of one source's passages, in order."""
        if not (found := self.sources.get(source)) or not 0 <= start < found.passages:
            return []
        stop = found.passages if count is None else min(start + count, found.passages)
        run = self._where(f"uid >= {rows.uid_of(found.key, start)} AND uid < {rows.uid_of(found.key, stop)}")
        return [run[uid] for uid in sorted(run)]

    def document(self, source: str) -> list[Passage]:
        """All its passages, with their originals. Those of a store that has none are rendered."""
        if not (found := self.sources.get(source)) or not found.passages:
            return []
        run = self._where(rows.among("key", [found.key]), with_originals=True)
        passages = [run[uid] for uid in sorted(run)]
        if all(passage.original for passage in passages):
            return passages
        return [replace(each, original=own) for each, own in zip(passages, rendered(passages), strict=True)]

    def with_originals(self, uids: Collection[int]) -> dict[int, Passage]:
        """Of uids that `scan` gave."""
        return self._where(rows.among("uid", uids), with_originals=True) if uids else {}

    def scan(self) -> Iterator[tuple[Any, Any]]:
        """Every stored passage's uid and original text, or else its own, as Arrow arrays."""
        if not self._names:
            return
        table = self._table()
        text = "coalesce(original, text)" if "original" in table.schema.names else "text"
        query = table.search().select({"uid": "uid", "lines": text}).limit(None)
        for batch in (query.where(self._filter) if self._filter else query).to_batches(SCANNED_AT_ONCE):
            yield batch["uid"], batch["lines"]

    def name_of(self, key: int) -> str:
        return self._names[key]

    def sample(self, count: int) -> list[Passage]:
        """Passages spread evenly over the collection, or all if there are no more than `count`."""
        found = self._where(rows.among("uid", uids := self.spread(count)))
        return [found[uid] for uid in uids]

    def unembedded(self, sources: Collection[str]) -> list[Passage]:
        keys = rows.among("key", [self.sources[name].key for name in sources])
        passages = self._where(keys)
        if (vectors := self._manifest.vectors) and vectors.version:
            table = self._store.table_at(vectors.table, vectors.version)
            for row in table.search().where(keys).select(["uid"]).limit(None).to_list():
                passages.pop(row["uid"], None)
        return [passages[uid] for uid in sorted(passages)]

    def unstored(self) -> list[Passage]:
        """Passages that were made for this caller, and so have no vectors."""
        return []

    def spread(self, count: int) -> list[int]:
        """The uids of a sample."""
        step, place, uids = max(1.0, self.passage_count / count), 0.0, []
        for _, source in sorted(self.sources.items()):
            while place < source.passages:
                uids.append(rows.uid_of(source.key, int(place)))
                place += step
            place -= source.passages
        return uids

    def _nearest(self, vector: Vectors, limit: int, column: str) -> list[tuple[Passage, Span, Any]]:
        vectors = self._manifest.vectors
        if not vectors or not vectors.version or not self._names:
            return []
        if held := self._store.held_at(vectors.table, vectors.version):
            near = held.nearest(vector, limit, np.fromiter(self._names, np.int64))
        else:
            query = self._store.table_at(vectors.table, vectors.version).search(vector).distance_type("dot")
            query = nearest.tuned(query, self.passage_count, self._total)
            near = self._rows(query.select(list({*PLACE, "_distance", column})).limit(limit))
        passages = self._by_uid(near)
        return [(passages[row["uid"]], (row["start"], row["stop"]), row[column]) for row in near]

    def _matching(self, clauses: Sequence[Clause], limit: int) -> list[tuple[Passage, float]]:
        """Passages that match the first clause. The others add to their scores."""
        if not self._names or not clauses[0][1]:
            return []
        found = self._best_matches(clauses, limit)
        passages = self._by_uid(found)
        return [(passages[row["uid"]], row["_score"]) for row in found]

    def _best_matches(self, clauses: Sequence[Clause], limit: int) -> list[dict[str, Any]]:
        fts = load_engine().query
        first, *rest = (fts.MatchQuery(" ".join(keys), column) for column, keys in clauses if keys)
        parts = [(fts.Occur.MUST, first), *((fts.Occur.SHOULD, each) for each in rest)]
        query = self._table().search(fts.BooleanQuery(parts) if rest else first, query_type="fts")
        return self._rows(query.select(["uid", "_score"]).limit(limit))

    def _by_uid(self, found: Sequence[Mapping[str, Any]]) -> dict[int, Passage]:
        """The passages of rows that a filtered search gave."""
        version, uids = self._manifest.passages_version or 0, {row["uid"] for row in found}
        return self._store.passages_at(version, uids, lambda new: self._where(rows.among("uid", new)))

    def _where(self, condition: str, *, with_originals: bool = False) -> dict[int, Passage]:
        """The condition must name visible sources alone. A row of any other is an error."""
        if not self._names:
            return {}
        table = self._table()
        more = rows.ORIGINAL.names if with_originals and "original" in table.schema.names else []
        query = table.search().where(condition).select([*rows.STORED, *more]).limit(None)
        return {row["uid"]: self._passage(row) for row in query.to_list()}

    def _rows(self, query: Any) -> list[dict[str, Any]]:
        return list((query.where(self._filter) if self._filter else query).to_list())

    def _passage(self, row: dict[str, Any]) -> Passage:
        return rows.passage_of(row, self._names[row["uid"] >> rows.ORDINAL_BITS])

    def _table(self) -> Any:
        assert self._manifest.passages_version is not None
        return self._store.table_at(rows.PASSAGES, self._manifest.passages_version)
