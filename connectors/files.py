"""A folder as a connector: its files, a cheap revision for each, and how to read one."""

import os
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from pathspec import PathSpec

from ..core.documents import Document, ReadOptions
from ..core.errors import Unreadable, UsageError
from ..core.patterns import tidy
from ..core.settings import FILE_NAME
from . import formats

MAX_DEPTH = 64
# Never sources: hidden files, settings, keys, editors' and Office's leftovers, lock files and vendored code.
LEFT_OUT = f"""
.* {FILE_NAME} *.pem *.key *.p12 *.pfx *.env id_rsa* id_ed25519* secrets.* credentials.json *~ ~$* *.swp *.tmp thumbs.db
desktop.ini *-wal *-shm *-journal *.lock package-lock.json pnpm-lock.yaml *.min.js *.min.css *.pyc
node_modules/ __pycache__/ site-packages/ *.egg-info/
"""


@dataclass(frozen=True)
class Entry:
    """A source that a connector offers."""

    name: str
    revision: str
    place: Path
    read: Callable[[ReadOptions], Document]

    @property
    def url(self) -> str:
        return self.place.as_uri()


def list_files(folder: Path, exclude: Sequence[str], private: Sequence[Path]) -> Iterator[Entry]:
    """`private` are the store and the trusted settings, which may lie inside the folder."""
    if not folder.is_dir():
        raise UsageError(f"{folder} is not a folder. Name the folder to read with --dir.")
    left_out = PathSpec.from_lines("gitignore", [*LEFT_OUT.split(), *(tidy(line).casefold() for line in exclude)])
    unread = set(map(str, private))

    def walk(path: str, prefix: str) -> Iterator[Entry]:
        with os.scandir(path) as listing:
            children = sorted(listing, key=lambda child: child.name)
        for child in children:
            name = prefix + unicodedata.normalize("NFC", os.fsencode(child.name).decode(errors="backslashreplace"))
            is_folder = child.is_dir(follow_symlinks=False)
            if child.path in unread or left_out.match_file(name.casefold() + "/" * is_folder):
                continue
            try:
                if not is_folder:
                    yield _file(name, child)
                elif name.count("/") >= MAX_DEPTH:
                    yield _refused(name, child, f"It is nested more than {MAX_DEPTH} folders deep.")
                else:
                    yield from walk(child.path, f"{name}/")
            except FileNotFoundError:
                continue
            except OSError as error:
                yield _refused(f"{name}/" if is_folder else name, child, f"It cannot be opened ({error.strerror}).")

    try:
        yield from walk(str(folder), "")
    except OSError as error:
        raise UsageError(f"{folder} cannot be opened ({error.strerror}).") from None


def _file(name: str, child: os.DirEntry[str]) -> Entry:
    if not child.is_file(follow_symlinks=False):
        # Even a link that stays inside could show a restricted file under an open name.
        return _refused(name, child, "It is a link or a special file, and those are not followed.")
    status = child.stat()
    revision = f"{status.st_size}-{status.st_mtime_ns}-{status.st_ctime_ns}"
    if name.endswith((".db", ".db3", ".sqlite", ".sqlite3")) and os.path.exists(log := f"{child.path}-wal"):
        # SQLite's newest commits are in its log, and leave the file itself untouched.
        revision += f"-{os.path.getsize(log)}-{os.path.getmtime(log)}"
    path = Path(child.path)
    return Entry(name, revision, path, partial(formats.read, path))


def _refused(name: str, child: os.DirEntry[str], reason: str) -> Entry:
    def read(options: ReadOptions) -> Document:
        raise Unreadable(reason)

    return Entry(name, reason, Path(child.path), read)
