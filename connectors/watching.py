"""Hearing of changes in folders."""

import logging
import os
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

# How often the set of folders is looked at, and how often a folder that gives no events is polled.
TICK_MS = 1_000
POLL_MS = 5_000
_UNREAD_FOLDERS = {".git", ".hg", ".svn", ".venv", "node_modules", "__pycache__"}

log = logging.getLogger("groundwell")


def watch_folders(
    folders: Callable[[], Sequence[Path]], store: Path, changed: Callable[[], object], stop: threading.Event
) -> None:
    """Calls `changed` after any change, and whenever watching begins anew, since it may have missed one."""
    from watchfiles import watch

    def matters(change: object, path: str) -> bool:
        inner = next((Path(path).relative_to(root) for root in roots if Path(path).is_relative_to(root)), Path())
        return not Path(path).is_relative_to(store) and _UNREAD_FOLDERS.isdisjoint(inner.parts)

    polling = False
    while not stop.is_set():
        if not (roots := _present(folders())):
            stop.wait(TICK_MS / 1000)
            continue
        try:
            ticks = watch(
                *roots,
                watch_filter=matters,
                stop_event=stop,
                rust_timeout=TICK_MS,
                yield_on_timeout=True,
                force_polling=polling or None,
                poll_delay_ms=POLL_MS,
                ignore_permission_denied=True,
            )
            for tick, changes in enumerate(ticks):
                moved = _present(folders()) != roots
                if changes or moved or not tick:
                    changed()
                if moved:
                    break
        except Exception as error:
            # A folder that went away just now is no reason to give up on events.
            if not polling and _present(folders()) == roots:
                log.warning("Following the folders failed, and goes on by polling: %s", error)
                polling = True
            stop.wait(TICK_MS / 1000)


def _present(folders: Sequence[Path]) -> dict[Path, tuple[int, int]]:
    """With what identifies each: a folder that is mounted or made again must be watched anew."""
    present = {}
    for folder in folders:
        with suppress(OSError):
            status = folder.stat()
            present[Path(os.path.realpath(folder))] = (status.st_dev, status.st_ino)
    return present
