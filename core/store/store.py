"""A store on disk. Readers follow the manifest and take no lock."""

import hashlib
import json
import os
import re
import threading
from collections.abc import Callable, Collection
from functools import cached_property
from pathlib import Path
from typing import Any, BinaryIO

import platformdirs
from cachetools import LRUCache

from ..errors import GroundwellError, UsageError
from ..passages import Passage
from .manifest import FORMAT, TUNED, Manifest

MANIFEST = "manifest.json"
# LanceDB's own defaults are several gigabytes.
INDEX_CACHE_BYTES = 512 << 20
METADATA_CACHE_BYTES = 64 << 20
# Decoding a row costs five times as much as finding it, so recent passages are kept: about 80 MB of them.
TERM_CHARACTERS_KEPT = 3_000_000


def default_location(folder: Path) -> Path:
    digest = hashlib.sha256(os.fsencode(os.path.normcase(folder))).hexdigest()[:12]
    readable = re.sub(r"\W+", "-", folder.name)[:40]
    return platformdirs.user_data_path("groundwell") / "stores" / f"{readable}-{digest}"


def load_engine() -> Any:
    """LanceDB takes over a second to import, so it is imported when first needed."""
    # Its warnings are for programmers, and would otherwise reach users.
    os.environ.setdefault("LANCEDB_LOG", "error")
    import lancedb

    return lancedb


def _weight(passage: Passage) -> int:
    return len(passage.indexed[0]) + 100


def _stamp(file: BinaryIO) -> tuple[int, ...]:
    status = os.fstat(file.fileno())
    return status.st_ino, status.st_mtime_ns, status.st_size


class Store:
    def __init__(self, location: Path) -> None:
        self.location = location
        self.tables_folder = location / "tables"
        self.models_folder = location / "models"
        self.memos_folder = location / "memos"
        """A file for each origin, named by its identity, in which its connector notes what spares it work next time."""
        self._lock = threading.Lock()
        self._read: tuple[tuple[int, ...], Manifest] = ((), Manifest())
        self._opened: LRUCache[tuple[str, int], Any] = LRUCache(4)
        self._passages: LRUCache[tuple[int, int], Passage] = LRUCache(TERM_CHARACTERS_KEPT, _weight)

    def manifest(self) -> Manifest:
        """The latest. It is the same object for as long as nothing is committed."""
        try:
            with self._lock, open(self.location / MANIFEST, "rb") as file:
                if (stamp := _stamp(file)) != self._read[0]:
                    self._read = stamp, self._parse(file.read())
                return self._read[1]
        except FileNotFoundError:
            return Manifest()
        except OSError as error:
            raise UsageError(f"The store {self.location} cannot be opened: {error.strerror}.") from None

    def publish(self, manifest: Manifest) -> None:
        """For the holder of the writer's lock."""
        draft = self.location / f"{MANIFEST}.draft"
        with open(draft, "wb") as file:
            file.write(manifest.model_dump_json(exclude_none=True).encode())
            file.flush()
            os.fsync(file.fileno())
            stamp = _stamp(file)
        with self._lock:
            draft.replace(self.location / MANIFEST)
            # A manifest of 50,000 sources takes a second to parse, which the next request is spared.
            self._read = stamp, manifest

    def model(self, name: str) -> str:
        """A model's name in the manifest, as it can be loaded."""
        return str(self.models_folder / name.removeprefix(TUNED)) if name.startswith(TUNED) else name

    @cached_property
    def lance(self) -> Any:
        lancedb = load_engine()
        session = lancedb.Session(INDEX_CACHE_BYTES, METADATA_CACHE_BYTES)
        return lancedb.connect(self.location / "index", session=session)

    def table_at(self, name: str, version: int) -> Any:
        """A LanceDB table as a manifest named it, whatever has been written since."""
        with self._lock:
            if (name, version) not in self._opened:
                self._opened[name, version] = self.lance.open_table(name, version=version)
            return self._opened[name, version]

    def passages_at(
        self, version: int, uids: Collection[int], read: Callable[[list[int]], dict[int, Passage]]
    ) -> dict[int, Passage]:
        """`read` is given those that were not read lately."""
        with self._lock:
            known = {uid: passage for uid in uids if (passage := self._passages.get((version, uid)))}
        fresh = read(new) if (new := [uid for uid in uids if uid not in known]) else {}
        with self._lock:
            self._passages.update({(version, uid): passage for uid, passage in fresh.items()})
        return known | fresh

    def _parse(self, data: bytes) -> Manifest:
        try:
            fields = json.loads(data)
            if fields["format"] > FORMAT:
                raise UsageError(f"The store {self.location} was written by a newer groundwell. Upgrade to open it.")
            return Manifest.model_validate(fields)
        except (ValueError, KeyError, TypeError):
            raise GroundwellError(
                f"{self.location / MANIFEST} is not a store's manifest. "
                "Choose another --store or, if this store is damaged, delete it: it is rebuilt from the sources."
            ) from None
