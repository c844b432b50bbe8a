"""Finding damage in a store, and forgetting what is damaged, so that the next pass derives it again."""

import hashlib
import logging
import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from ..errors import Damaged, GroundwellError
from ..records import Record
from . import rows
from .engine import load_engine
from .manifest import Manifest, Source, Space, VectorSet
from .store import MANIFEST
from .writer import Writer

# Which models a store uses cannot be derived from its sources, so it is also kept outside the manifest.
_MODELS = "models.json"
_PROBED = "probed"

log = logging.getLogger("groundwell")


class _Models(Record):
    space: Space | None = None
    previous: Space | None = None


@dataclass(frozen=True)
class Damage:
    files: frozenset[str]
    """Parquet files."""
    tables: frozenset[str]
    """LanceDB tables."""

    def __bool__(self) -> bool:
        return bool(self.files or self.tables)


class Repairer(Writer):
    def mend(self, *, always: bool = False) -> None:
        """LanceDB is probed only if its files have changed since the last time, or `always`."""
        store = self._store
        if not (manifest := self._manifest()).id:
            return
        mark = store.memos_folder / _PROBED
        files = _fingerprint(store.location / "index")
        probes = always or not mark.exists() or mark.read_text() != files
        if self._damage(manifest, probes=probes):
            # Another process may only have replaced what was looked at.
            with self._locked() as before:
                if damage := self._damage(before, probes=True):
                    log.warning("The store %s was damaged. What it lost is being rebuilt.", store.address)
                    self._forget(before, damage)
        elif probes:
            with suppress(OSError):
                mark.write_text(files)
        self._keep_models(manifest)

    def forget_readings(self) -> None:
        """Has everything read and embedded again. What is out of reach meanwhile keeps whatever is sound."""
        if self._manifest().id:
            with self._locked() as before:
                damage = self._damage(before, probes=True, whole=True)
                vectors = {each.table for each in _vector_sets(before)}
                sources = {name: each.model_copy(update={"revision": ""}) for name, each in before.sources.items()}
                self._forget(
                    before.model_copy(update={"sources": sources}), Damage(damage.files, damage.tables | vectors)
                )

    def forget_disks(self) -> None:
        """Accepts each folder as it is now, even one that looks unmounted."""
        if self._manifest().id:
            with self._locked() as before:
                fresh = {"devices": {}, "had_settings": False}
                visits = {origin: visit.model_copy(update=fresh) for origin, visit in before.visits.items()}
                self._publish(before.model_copy(update={"visits": visits}))

    def _manifest(self) -> Manifest:
        """One that is damaged or lost is replaced by an empty one, which still names the store's models."""
        store = self._store
        try:
            if (manifest := store.manifest()).id or not store.state(_MODELS):
                return manifest
        except Damaged:
            # Many programs have a file of that name.
            if not (store.tables_folder.is_dir() and store.state_folder.is_dir()):
                raise
            log.warning("The manifest of %s was damaged. The store is being rebuilt.", store.address)
            store.drop(store.location / MANIFEST)
        kept = _Models()
        with suppress(ValidationError):
            kept = _Models.model_validate_json(store.state(_MODELS))
        with self._locked() as before:
            if not before.id:
                store.drop(store.location / "index")
                self._publish(Manifest(space=kept.space, previous=kept.previous))
        return store.manifest()

    def _keep_models(self, manifest: Manifest) -> None:
        data = _Models(space=manifest.space, previous=manifest.previous).model_dump_json().encode()
        if manifest.space and self._store.state(_MODELS) != data:
            with suppress(GroundwellError):
                self._store.change_state(_MODELS, lambda _: data)

    def _damage(self, manifest: Manifest, *, probes: bool, whole: bool = False) -> Damage:
        store, named = self._store, manifest.table_files()
        if store.exclusive:
            files = {name for name in named if not _is_parquet(store.tables_folder / name)}
        else:
            files = named - set(store.table_files()) if probes else set()
        versions = {each.table: each.version for each in _vector_sets(manifest)}
        versions[rows.PASSAGES] = manifest.passages_version or 0
        used = {name: version for name, version in versions.items() if version and probes}
        lance = store.connect() if used else None
        tables = {name for name, version in used.items() if not _is_sound(lance, name, version, whole=whole)}
        return Damage(frozenset(files), frozenset(tables))

    def _forget(self, before: Manifest, damage: Damage) -> None:
        has_passages = rows.PASSAGES not in damage.tables
        # A vector is found by its passage's place, so none outlasts the passages.
        lost = damage.tables if has_passages else {rows.PASSAGES, *(each.table for each in _vector_sets(before))}
        sources = {name: _without(each, damage.files, has_passages) for name, each in before.sources.items()}
        pending = frozenset(each.key for each in sources.values() if each.passages)

        def kept(vectors: VectorSet | None) -> VectorSet | None:
            is_lost = vectors and vectors.table in lost
            return vectors.model_copy(update={"version": 0, "pending": pending}) if vectors and is_lost else vectors

        fields = {
            # Every process forgets what it had read of a store with another id.
            "id": "",
            "sources": sources,
            "passages_version": before.passages_version if has_passages else None,
            "vectors": kept(before.vectors),
            "spare": kept(before.spare),
            "by_language": {key: each for key, each in before.by_language.items() if each.table not in lost},
            "visits": {origin: visit.model_copy(update={"at": None}) for origin, visit in before.visits.items()},
        }
        self._publish(before.model_copy(update=fields))
        for name in lost:
            self._store.drop(self._store.location / "index" / f"{name}.lance")


def _without(source: Source, files: frozenset[str], has_passages: bool) -> Source:
    tables = tuple(table for table in source.tables if table.file not in files)
    passages = source.passages if has_passages else 0
    if (tables, passages) == (source.tables, source.passages):
        return source
    unread = None if tables or passages else "What the store had of it was damaged. It will be read again."
    return source.model_copy(update={"revision": "", "tables": tables, "passages": passages, "skipped": unread})


def _vector_sets(manifest: Manifest) -> list[VectorSet]:
    return [each for each in (manifest.vectors, manifest.spare, *manifest.by_language.values()) if each]


def _is_parquet(path: Path) -> bool:
    """Its ending is written last."""
    try:
        with open(path, "rb") as file:
            file.seek(max(0, os.fstat(file.fileno()).st_size - 4))
            return file.read() == b"PAR1"
    except FileNotFoundError:
        return False


def _fingerprint(folder: Path) -> str:
    digest = hashlib.sha256()
    for parent, folders, names in os.walk(folder):
        folders.sort()
        for name in sorted(names):
            with suppress(FileNotFoundError):
                status = os.stat(os.path.join(parent, name))
                digest.update(f"{name} {status.st_size} {status.st_mtime_ns}".encode())
    return digest.hexdigest()


def _is_sound(lance: Any, name: str, version: int, *, whole: bool) -> bool:
    """Opens each data file, and asks each index once. With `whole`, it reads every column too."""
    try:
        lance.open_table(name).tags.list()
        table = lance.open_table(name, version=version)
        for _ in table.search().select(table.schema.names if whole else ["uid"]).limit(None).to_batches():
            pass
        for row in table.search().limit(1).to_list():
            for column in ("uid", "key"):
                table.count_rows(f"{column} = {row[column]}")
            if "vector" in row:
                table.search(row["vector"]).distance_type("dot").select(["uid", "_distance"]).limit(1).to_list()
            for column in (each for each in rows.KEYWORD_COLUMNS if each in row):
                query = load_engine().query.MatchQuery(row[column] or row["terms"] or "a", column)
                table.search(query, query_type="fts").select(["uid", "_score"]).limit(1).to_list()
        table.stats()
    except (RuntimeError, OSError, ValueError) as error:
        return _is_passing(error)
    return True


def _is_passing(error: Exception) -> bool:
    """Too many open files, a refusal or a lost connection says nothing of the data."""
    text = str(error).casefold()
    return any(sign in text for sign in ("os error 13)", "os error 24)", "os error 12)", "error sending request"))
