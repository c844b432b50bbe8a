"""A folder as a connector: its files, a cheap revision for each, and how to read one."""

import os
import stat
import time
import unicodedata
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from ..core.documents import Document, ReadOptions
from ..core.errors import Unreadable
from ..core.origins import Origin
from ..core.store.manifest import MAIN
from .entries import Entry, Gap, Listing, Run, Unreachable, refused
from .exclusions import Surroundings, holds_private_key, is_settings
from .parsing import Parser

MAX_DEPTH = 64
# A file that changes while it is read is read again, so many times in all.
ATTEMPTS = 3
# Two writes within one tick of a file system's clock leave the same times. FAT's tick is two seconds.
FINE_TICK, COARSE_TICK = 0.02, 2.0
_SQLITE = (".db", ".db3", ".sqlite", ".sqlite3")


def list_main(run: Run) -> Listing:
    taken = {origin.name.casefold() for origin in run.settings.sources}
    return _Walk(run, MAIN, run.private, taken).of(run.folder, "")


def list_folder(origin: Origin, run: Run) -> Listing:
    """A file has one name only: under a second, the rules for its first would not protect it."""
    folders = [(None, run.folder), *((o.name, Path(os.path.realpath(o.path))) for o in run.settings.sources if o.path)]
    place = next(place for place, (name, _) in enumerate(folders) if name == origin.name)
    own = folders[place][1]
    for name, earlier in folders[:place]:
        if own.is_relative_to(earlier):
            reason = f"It lies in {name or 'the main folder'}, which is read already."
            return Listing([refused(f"{origin.name}/", own.as_uri(), reason)])
    unread = [*run.private, *(folder for _, folder in folders[:place])]
    return _Walk(run, origin.identity, unread).of(own, f"{origin.name}/")


def absence(folder: Path, device: int | None) -> str | None:
    """Why the folder is out of reach, if it is. `device` is the disk that it was on."""
    try:
        with os.scandir(folder) as children:
            return _unmounted(not any(children), os.stat(folder).st_dev, device)
    except OSError as error:
        return _unopened(error)


def _unmounted(empty: bool, device: int, before: int | None) -> str | None:
    """A folder that is empty on the same disk was emptied on purpose."""
    gone = empty and before not in (None, device)
    return "Its folder is empty and no longer on the same disk, so it is taken to be unmounted." if gone else None


def _unopened(error: OSError) -> str:
    return f"Its folder cannot be opened ({error.strerror})."


class _Walk:
    def __init__(self, run: Run, origin: str, unread: Collection[Path], taken: Collection[str] = ()) -> None:
        self._run, self._taken, self._is_main = run, taken, origin == MAIN
        self._unread = {os.path.realpath(path) for path in unread}
        visit = run.store.manifest().visits.get(origin)
        self._devices: Mapping[str, int] = visit.devices if visit else {}
        self._listing = Listing()

    def of(self, folder: Path, prefix: str) -> Listing:
        url = folder.as_uri().rstrip("/") + "/"
        try:
            self._folder(str(folder), prefix, url, Surroundings(), None)
        except OSError as error:
            self._gap(prefix, url, _unopened(error))
        return self._listing

    def _gap(self, prefix: str, url: str, reason: str) -> None:
        self._listing.gaps.append(Gap(prefix, url, reason))
        self._listing.devices |= {name: disk for name, disk in self._devices.items() if name.startswith(prefix)}

    def _folder(self, path: str, prefix: str, url: str, around: Surroundings, outer_device: int | None) -> None:
        with os.scandir(path) as listing:
            children = {child.name: child for child in listing}
        device = os.stat(path).st_dev
        if reason := _unmounted(not children, device, self._devices.get(prefix)):
            return self._gap(prefix, url, reason)
        if device != outer_device and children:
            self._listing.devices[prefix] = device
        if outer_device is not None and "pyvenv.cfg" in children:
            return None
        around = around.inside(path, prefix, children)
        for _, child in sorted(children.items()):
            raw = os.fsencode(child.name) + b"/" * child.is_dir(follow_symlinks=False)
            own = unicodedata.normalize("NFC", raw.decode(errors="backslashreplace"))
            if child.path not in self._unread and not self._left_out(prefix + own, own, around):
                self._child(child, prefix + own, url + quote(raw), around, device)
        return None

    def _left_out(self, name: str, own: str, around: Surroundings) -> bool:
        verdict = self._run.exclusions.verdict(name)
        if verdict or is_settings(own):
            return True
        # The main folder's settings may be a stranger's, and so can ask for nothing beyond it.
        return not (verdict is False and self._is_main) and around.leave_out(name, own)

    def _child(self, child: os.DirEntry[str], name: str, url: str, around: Surroundings, device: int) -> None:
        add = self._listing.entries.append
        try:
            if name.rstrip("/").casefold() in self._taken:
                add(refused(f"./{name}", url, "Its name is taken by one of the [[sources]]. Rename either."))
            elif name.count("/") > MAX_DEPTH:
                add(refused(name, url, f"It is nested more than {MAX_DEPTH} folders deep."))
            elif name.endswith("/"):
                self._folder(child.path, name, url, around, device)
            elif child.is_file(follow_symlinks=False):
                file, status = _File(child.path, self._run.parser), os.lstat(child.path)
                add(Entry(name, _revision(child.path, status), url, file.read, file.look, size=status.st_size))
            else:
                # Even a link that stays inside could show a restricted file under an open name.
                add(refused(name, url, "It is a link or a special file, and those are not followed."))
        except (FileNotFoundError, NotADirectoryError):
            return
        except PermissionError as error:
            add(refused(name, url, f"It cannot be opened ({error.strerror})."))
        except OSError as error:
            if name.endswith("/"):
                self._gap(name, url, _unopened(error))
            else:
                add(Entry(name, str(error.errno), url, _File(child.path, self._run.parser).read))


def _revision(path: str, status: os.stat_result) -> str:
    revision = f"{status.st_size}-{status.st_mtime_ns}-{status.st_ctime_ns}"
    if path.lower().endswith(_SQLITE) and os.path.exists(log := f"{path}-wal"):
        # SQLite's newest commits are in its log, and leave the file itself untouched.
        try:
            return f"{revision}-{_revision(log, os.stat(log))}"
        except FileNotFoundError:
            return revision
    return revision


@dataclass(frozen=True, slots=True)
class _File:
    path: str
    parser: Parser

    def look(self) -> str | None:
        try:
            return _revision(self.path, os.lstat(self.path))
        except OSError:
            return None

    def read(self, options: ReadOptions) -> Document:
        path = Path(self.path)
        for _ in range(ATTEMPTS):
            document, before = None, self._settled(path)
            try:
                document = self.parser.read(path, options)
            except Unreadable:
                if self.look() == before:
                    raise
            if document and self.look() == before:
                return document
        # A busy log is of use as it stands, and SQLite is read in a transaction. Half a table would give wrong sums.
        if document and (not document.tables or self.path.lower().endswith(_SQLITE)):
            return document
        raise Unreachable("It is still being written, and will be read again.")

    def _settled(self, path: Path) -> str:
        """Its revision, at a moment after which any write will change that."""
        try:
            status = os.lstat(self.path)
            if not stat.S_ISREG(status.st_mode):
                raise Unreadable("It is a link or a special file, and those are not followed.")
            tick = FINE_TICK if status.st_ctime_ns % 10_000_000 else COARSE_TICK
            if 0 <= (age := time.time() - status.st_ctime) < tick:
                time.sleep(tick - age)
            if holds_private_key(path, status.st_size):
                raise Unreadable("It holds a private key.")
        except PermissionError as error:
            raise Unreadable(f"It cannot be opened ({error.strerror}). Check that it may be read.") from None
        except OSError as error:
            raise Unreachable(f"It cannot be opened ({error.strerror}).") from None
        return _revision(self.path, status)
