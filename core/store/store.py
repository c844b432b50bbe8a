"""A store on disk. Readers follow the manifest and take no lock."""

import hashlib
import json
import os
import re
import shutil
import threading
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property, partial
from pathlib import Path
from typing import Any, BinaryIO

import platformdirs
from cachetools import LRUCache
from filelock import FileLock

from ..errors import Damaged, Unavailable, Unwritable, UsageError
from ..passages import Passage
from ..private import make_private
from ..settings import SharedSettings
from .engine import load_engine
from .held import HELD_BYTES, HELD_ROWS, Held
from .manifest import FORMAT, TUNED, Manifest

MANIFEST = "manifest.json"
OWN_FILES = {MANIFEST, f"{MANIFEST}.draft", "index", "tables", "memos", "models", "scratch", "state", "writer.lock"}
Rules = Callable[[Manifest], SharedSettings]
"""Gives the settings to publish with a manifest."""
# LanceDB's own defaults are several gigabytes.
INDEX_CACHE_BYTES = 512 << 20
METADATA_CACHE_BYTES = 64 << 20
# Decoding a row costs five times as much as finding it, so recent passages are kept: about 80 MB of them.
TERM_CHARACTERS_KEPT = 3_000_000
REPLACE_PAUSES = (0.01, 0.03, 0.1, 0.3, 1.0, 3.0)


def data_folder(name: str, identity: str) -> Path:
    digest, readable = hashlib.sha256(os.fsencode(identity)).hexdigest()[:12], re.sub(r"\W+", "-", name)[:40]
    return platformdirs.user_data_path("groundwell") / "stores" / f"{readable}-{digest}"


def _weight(passage: Passage) -> int:
    return len(passage.indexed[0]) + 100


def _size(held: Held | None) -> int:
    """However small or wide, it takes one of a few places."""
    return min(max(held.size if held else 0, HELD_BYTES // 8), HELD_BYTES)


def _stamp(file: BinaryIO) -> tuple[int, ...]:
    status = os.fstat(file.fileno())
    return status.st_ino, status.st_mtime_ns, status.st_size


def _replace(path: Path, data: bytes, mode: int = 0o666) -> tuple[int, ...]:
    """Whole or not at all. For the holder of a lock."""
    draft = path.with_name(f"{path.name}.draft")
    with open(draft, "wb", opener=partial(os.open, mode=mode)) as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
        stamp = _stamp(file)
    # Windows refuses to replace a file that a reader or a virus scanner has open.
    for pause in REPLACE_PAUSES:
        with suppress(PermissionError):
            draft.replace(path)
            return stamp
        time.sleep(pause)
    draft.replace(path)
    return stamp


class Store:
    exclusive = True
    """Whether the writer's lock is sure to keep every other writer out."""

    def __init__(self, location: Path) -> None:
        self.location, self.address = location, str(location)
        self.tables_folder = location / "tables"
        self.models_folder = location / "models"
        self.state_folder = location / "state"
        self.memos_folder = location / "memos"
        """A file for each origin, named by its identity, in which its connector notes what spares it work next time."""
        self._lock = threading.RLock()
        self._id = ""
        self._read: tuple[tuple[int, ...], Manifest] = ((), Manifest())
        self._opened: LRUCache[tuple[str, int], Any] = LRUCache(8)
        self._held: LRUCache[tuple[str, int], Held | None] = LRUCache(HELD_BYTES, _size)
        self._holding = threading.Lock()
        self._passages: LRUCache[tuple[int, int], Passage] = LRUCache(TERM_CHARACTERS_KEPT, _weight)

    @property
    def replica(self) -> bool:
        """Whether this process only reads what another writes."""
        return False

    @contextmanager
    def indexing(self, rules: Rules) -> Iterator[None]:
        """Inside it, this process is no replica. On a disk, any process may write, one commit at a time."""
        yield

    def confirm(self) -> None:
        """Makes the store if need be. Raises unless this process may write to it."""
        location = self.location
        if location.is_dir() and not (location / MANIFEST).exists() and set(os.listdir(location)) - OWN_FILES:
            raise UsageError(f"{location} holds other files. Give --store a new or empty folder.")
        self._make_home()

    def manifest(self) -> Manifest:
        """The latest. It is the same object for as long as nothing is committed."""
        try:
            with self._lock, open(self.location / MANIFEST, "rb") as file:
                if (stamp := _stamp(file)) != self._read[0]:
                    self._read = stamp, self._followed(self._parse(file.read()))
                return self._read[1]
        except FileNotFoundError:
            return self._followed(Manifest())
        except OSError as error:
            raise Unavailable(f"The store {self.location} cannot be opened: {error.strerror}.") from None

    def require_published(self, manifest: Manifest) -> None:
        """A replica knows no rules until its indexer has published them."""
        if self.replica and not (manifest.rules and manifest.sources):
            raise UsageError(f"{self.address} holds nothing yet. Run `groundwell index` with this --store.")

    def stamped(self, manifest: Manifest) -> Manifest:
        """As it would be published now."""
        return manifest

    def publish(self, manifest: Manifest) -> None:
        """For the holder of the writer's lock."""
        # A folder that is somebody else's may have to stay open to all.
        data, mode = manifest.dumped(), 0o666 if make_private(self.location) else 0o600
        with self._lock:
            # A manifest of 50,000 sources takes a second to parse, which the next request is spared.
            self._read = _replace(self.location / MANIFEST, data, mode), self._followed(manifest)

    def keep(self, path: Path) -> None:
        """Makes a table's file or a model's folder, which was just put under `location`, part of the store."""

    def bring(self, files: Iterable[Path]) -> None:
        """Makes sure that these tables' files are under `location`."""

    def drop(self, path: Path) -> None:
        if path.is_dir():
            shutil.rmtree(path, ignore_errors=True)
        else:
            path.unlink(missing_ok=True)

    def table_files(self) -> list[str]:
        return os.listdir(self.tables_folder)

    def state(self, name: str) -> bytes:
        """A small file that any process may change. It is empty until one does."""
        with self._state_failures():
            return file.read_bytes() if (file := self.state_folder / name).exists() else b""

    def change_state(self, name: str, change: Callable[[bytes], bytes]) -> None:
        with self._state_failures():
            self.confirm()
            with FileLock(self.state_folder / f"{name}.lock"):
                _replace(self.state_folder / name, change(self.state(name)))

    def model(self, name: str) -> str:
        """A model's name in the manifest, as it can be loaded."""
        return str(self.models_folder / name.removeprefix(TUNED)) if name.startswith(TUNED) else name

    @cached_property
    def lance(self) -> Any:
        return self.connect()

    def connect(self) -> Any:
        """To LanceDB, with nothing remembered."""
        lancedb = load_engine()
        session = lancedb.Session(INDEX_CACHE_BYTES, METADATA_CACHE_BYTES)
        return lancedb.connect(**self._connection(), session=session)

    def table_at(self, name: str, version: int) -> Any:
        """A LanceDB table as a manifest named it, whatever has been written since."""
        with self._lock:
            if (name, version) not in self._opened:
                self._opened[name, version] = self.lance.open_table(name, version=version)
            return self._opened[name, version]

    def held_at(self, name: str, version: int) -> Held | None:
        """A table of vectors in memory, unless it is too large."""
        table = self.table_at(name, version)
        with self._holding:
            if (name, version) not in self._held:
                self._held[name, version] = Held.whole(table) if table.count_rows() <= HELD_ROWS else None
            return self._held[name, version]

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

    def _followed(self, manifest: Manifest) -> Manifest:
        """Forgets all that was read of another store in the same place."""
        with self._lock:
            if self._id and manifest.id != self._id:
                self._opened.clear()
                self._passages.clear()
                with self._holding:
                    self._held.clear()
                vars(self).pop("lance", None)
            self._id = manifest.id
        return manifest

    def _connection(self) -> dict[str, Any]:
        return {"uri": self.location / "index"}

    def _make_home(self) -> None:
        # The store holds every source's text, whatever the rules say.
        is_private = make_private(self.location)
        for name in ("tables", "memos", "scratch", "state"):
            (self.location / name).mkdir(exist_ok=True)
        for name in () if is_private else ("tables", "memos", "scratch", "state", "index", "models"):
            make_private(self.location / name)

    @contextmanager
    def _state_failures(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise Unwritable(
                f"{self.state_folder} cannot be used ({error.strerror}). Check its disk and permissions."
            ) from error

    def _parse(self, data: bytes) -> Manifest:
        try:
            fields = json.loads(data)
            if fields["format"] > FORMAT:
                raise UsageError(f"The store {self.address} was written by a newer groundwell. Upgrade to open it.")
            return Manifest.model_validate(fields)
        except (ValueError, KeyError, TypeError):
            raise Damaged(
                f"{self.address}/{MANIFEST} is not a store's manifest. If this is a store, `groundwell index` rebuilds "
                "it, and keeps its tokens and log. Otherwise choose another --store."
            ) from None
