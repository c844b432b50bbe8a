"""A store in object storage. `location` is then this machine's own folder: its scratch, copies and query log."""

import tempfile
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from ..errors import GroundwellError, TakenOver, UsageError
from .bucket import Bucket, Version
from .lease import LEASE, Lease
from .manifest import TUNED, Manifest
from .store import MANIFEST, OWN_FILES, Rules, Store, data_folder

# One request reads the manifest several times, and asks the bucket for it once.
FRESH_SECONDS = 0.25
CHANGE_ATTEMPTS = 20
SPARED_SECONDS = 3_600


class BucketStore(Store):
    exclusive = False

    def __init__(self, address: str) -> None:
        self._bucket = Bucket(address)
        super().__init__(data_folder(self._bucket.address, f"{self._bucket.endpoint} {self._bucket.address}"))
        self.address = self._bucket.address
        self._asking, self._claiming, self._copying = threading.Lock(), threading.Lock(), threading.Lock()
        self._latest = Version(), Manifest()
        self._asked: float | None = None
        self._states: dict[str, Version] = {}
        self._indexer: tuple[Lease, Rules] | None = None
        self._claims = 0

    @property
    def replica(self) -> bool:
        return self._indexer is None

    @contextmanager
    def indexing(self, rules: Rules) -> Iterator[None]:
        with self._claiming:
            if not self._claims:
                self._require_own()
                lease = Lease(self._bucket)
                with self._asking:
                    self._indexer, self._asked = (lease, rules), None
            self._claims += 1
        try:
            yield
        finally:
            with self._claiming:
                self._claims -= 1
                if not self._claims and self._indexer:
                    self._indexer[0].release()
                    self._indexer = None

    def confirm(self) -> None:
        if not self._indexer:
            raise UsageError(f"Only `groundwell index` and `groundwell tune` write to {self.address}.")
        self._indexer[0].renew()
        self._make_home()

    def manifest(self) -> Manifest:
        """The indexer reads it once and then knows its own, so it cannot publish over one that it has not seen."""
        with self._asking:
            if self._asked is None or (self.replica and time.monotonic() - self._asked > FRESH_SECONDS):
                if (version := self._bucket.get(MANIFEST, self._latest[0])) != self._latest[0]:
                    self._latest = version, self._followed(self._parse(version.data) if version.tag else Manifest())
                    self._forget_copies(self._latest[1])
                self._asked = time.monotonic()
            return self._latest[1]

    def stamped(self, manifest: Manifest) -> Manifest:
        return manifest.model_copy(update={"rules": self._indexer[1](manifest)}) if self._indexer else manifest

    def publish(self, manifest: Manifest) -> None:
        self.confirm()
        with self._asking:
            if not (version := self._bucket.replace(MANIFEST, self._latest[0], manifest.dumped())):
                raise TakenOver(f"Another process has written to {self.address}. Run `groundwell index` again.")
            self._latest = version, self._followed(manifest)

    def keep(self, path: Path) -> None:
        for file in filter(Path.is_file, (path, *path.rglob("*"))):
            self._bucket.upload(self._name(file), file)

    def bring(self, files: Iterable[Path]) -> None:
        for file in files:
            self._copy_once(file, self._bucket.download)

    def drop(self, path: Path) -> None:
        for name in list(self._bucket.names(self._name(path))):
            self._bucket.delete(name)
        super().drop(path)

    def table_files(self) -> list[str]:
        return [name.removeprefix("tables/") for name in self._bucket.names("tables/")]

    def model(self, name: str) -> str:
        if name.startswith(TUNED):
            self._copy_once(Path(super().model(name)), self._download_folder)
        return super().model(name)

    def state(self, name: str) -> bytes:
        self._states[name] = version = self._bucket.get(f"state/{name}", self._states.get(name))
        return version.data

    def change_state(self, name: str, change: Callable[[bytes], bytes]) -> None:
        self._require_own()
        for _ in range(CHANGE_ATTEMPTS):
            old = self._bucket.get(f"state/{name}")
            if self._bucket.replace(f"state/{name}", old, change(old.data)):
                return
        raise GroundwellError(f"Others keep changing {self.address}/state/{name}. Try again.")

    def _connection(self) -> dict[str, Any]:
        return {"uri": f"{self.address}/index", "storage_options": self._bucket.engine_options()}

    def _name(self, path: Path) -> str:
        return path.relative_to(self.location).as_posix()

    def _copy_once(self, path: Path, download: Callable[[str, Path], None]) -> None:
        if not path.exists():
            with self._copying:
                if not path.exists():
                    self._make_home()
                    download(self._name(path), path)

    def _download_folder(self, name: str, folder: Path) -> None:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            draft = Path(scratch, "model").resolve()
            for each in self._bucket.names(f"{name}/"):
                if (file := (draft / each.removeprefix(f"{name}/")).resolve()).is_relative_to(draft):
                    self._bucket.download(each, file)
            # Another process may have been quicker.
            with suppress(OSError):
                draft.rename(folder)

    def _require_own(self) -> None:
        if not self._bucket.get(MANIFEST).tag and any(
            name.partition("/")[0] not in {LEASE, *OWN_FILES} for name in self._bucket.names("")
        ):
            raise UsageError(f"{self.address} holds other files. Give --store a new or empty prefix.")

    def _forget_copies(self, manifest: Manifest) -> None:
        """A new copy is spared: it may be one that this machine's indexer is about to publish."""
        named = manifest.table_files() | manifest.retired.keys() | manifest.tuned_models()
        for copy in (*self.tables_folder.glob("*"), *self.models_folder.glob("*")):
            with suppress(OSError):
                if copy.name not in named and time.time() - copy.stat().st_ctime > SPARED_SECONDS:
                    super().drop(copy)
