"""The cache of exported models, shared by every store of this user."""

import hashlib
import os
import shutil
import time
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

import platformdirs
from filelock import FileLock

from ..errors import ModelUnavailable
from ..progress import Progress, silent
from ..worker import Crashed, OutOfTime, Worker, module_command
from .card import Kind

# Raise it when an earlier export of the same model would give other results.
EXPORT_VERSION = 1
# The export takes under a minute. The rest is for downloading a gigabyte on a slow line.
EXPORT_SECONDS = 1_800
MB = 1_000_000
SECONDS_BETWEEN_LOOKS = 0.5


class Download(NamedTuple):
    place: Path
    """In the hub's cache."""
    size: int
    """The bytes that it lacks."""


def identity(name: str) -> str:
    """A hub name as it stands. A folder's name changes with its files, as it then holds another model."""
    if not Path(name).is_dir():
        return name
    files = sorted((path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in Path(name).iterdir())
    return f"{name}@{hashlib.sha256(repr(files).encode()).hexdigest()[:8]}"


def source_of(name: str) -> str:
    """What to load for a name or an identity."""
    folder = name.rpartition("@")[0]
    if Path(name).is_dir() or not folder:
        return name
    if identity(folder) != name:
        raise ModelUnavailable(f"The model in {folder} has changed or gone. Run `groundwell index --reembed`.")
    return folder


def folder_of(kind: Kind, name: str) -> Path:
    root = Path(os.environ.get("GROUNDWELL_CACHE") or platformdirs.user_cache_path("groundwell"))
    digest = hashlib.sha256(f"{EXPORT_VERSION} {kind} {identity(name)}".encode()).hexdigest()[:12]
    return root / "models" / f"{Path(identity(name)).name}-{digest}"


def exported(kind: Kind, name: str, progress: Progress = silent) -> Path:
    """The model's folder in the cache, downloading and exporting it first if need be."""
    folder = folder_of(kind, name)
    if folder.is_dir():
        return folder
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if not folder.is_dir():
            _export(kind, name, folder, progress)
    return folder


def _export(kind: Kind, name: str, folder: Path, progress: Progress) -> None:
    draft = Path(f"{folder}.draft")
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir()
    with closing(Worker[Download | str | None](module_command(f"{__package__}.export"))) as worker:
        try:
            progress(f"Preparing {name} (first use only)", 0, None)
            if not isinstance(reason := worker.call(kind, source_of(name), None, seconds=EXPORT_SECONDS), str):
                watch = _watcher(name, reason, progress) if reason and reason.size else lambda: None
                reason = worker.call(kind, source_of(name), draft, seconds=EXPORT_SECONDS, check=watch)
        except OutOfTime:
            reason = f"it took over {EXPORT_SECONDS / 60:g} minutes"
        except Crashed as error:
            reason = str(error)
    if reason:
        shutil.rmtree(draft, ignore_errors=True)
        raise ModelUnavailable(
            f"The model {name} could not be fetched or loaded ({reason}). Keyword search and SQL still work. "
            "Run `groundwell index` once with a network, or name a model's folder under [models]."
        )
    draft.rename(folder)


def _watcher(name: str, download: Download, progress: Progress) -> Callable[[], None]:
    """Another process fetches it, so its progress is read from the disk."""

    def stored() -> int:
        with suppress(OSError):
            return sum(path.stat().st_size for path in (download.place / "blobs").iterdir())
        return 0

    before, total, looked = stored(), -(-download.size // MB), 0.0

    def watch() -> None:
        nonlocal looked
        if time.monotonic() - looked > SECONDS_BETWEEN_LOOKS:
            looked, done = time.monotonic(), -(-max(0, stored() - before) // MB)
            if done < total:
                progress(f"Fetching {name} ({total:,} MB)", done, total)
            else:
                progress(f"Optimising {name}", 1, None)

    return watch
