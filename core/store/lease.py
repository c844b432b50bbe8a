"""The right to write a store in a bucket, which one process holds at a time. No two machines' clocks are compared."""

import os
import socket
import threading
import time
from contextlib import suppress

from ..errors import GroundwellError, TakenOver
from .bucket import Bucket, Version

LEASE = "indexer.lease"
RENEW_SECONDS = 3.0
# A holder that has been silent this long is taken to be dead.
SILENT_SECONDS = 30.0
_FREE = b"free"


class Lease:
    def __init__(self, bucket: Bucket) -> None:
        """Takes it, or refuses as soon as its holder shows a sign of life."""
        self._bucket, self._lock, self._released = bucket, threading.Lock(), threading.Event()
        self._holder = f"process {os.getpid()} on {socket.gethostname()}\n{os.urandom(8).hex()}".encode()
        held = bucket.replace(LEASE, self._vacant(), self._claim())
        if not held:
            raise self._taken(bucket.get(LEASE))
        if bucket.replace(LEASE, Version(), _FREE):
            raise GroundwellError(
                f"The service behind {bucket.address} ignores conditional writes, so two indexers could damage the "
                "store. Upgrade it, or use another."
            )
        self._held = held
        threading.Thread(target=self._keep, daemon=True).start()

    def renew(self) -> None:
        """Raises if another process has taken over."""
        self._write(self._claim())

    def release(self) -> None:
        with suppress(GroundwellError):
            self._write(_FREE)
        self._released.set()

    def _write(self, data: bytes) -> None:
        with self._lock:
            # A renewal may have landed though it seemed to fail, so the lease is its own for as long as it says so.
            while self._held.data.startswith(self._holder):
                if held := self._bucket.replace(LEASE, self._held, data):
                    self._held = held
                    return
                self._held = self._bucket.get(LEASE)
        raise TakenOver(f"Another indexer has taken over {self._bucket.address}, so this one writes no more.")

    def _claim(self) -> bytes:
        """Never the same twice, so that each renewal changes the object's tag."""
        return self._holder + os.urandom(8).hex().encode()

    def _keep(self) -> None:
        while not self._released.wait(RENEW_SECONDS):
            # The next commit renews it too, and reports the failure.
            with suppress(GroundwellError):
                self.renew()

    def _vacant(self) -> Version:
        first = seen = self._bucket.get(LEASE)
        deadline = time.monotonic() + SILENT_SECONDS
        while seen.tag and seen.data != _FREE:
            if seen != first:
                raise self._taken(seen)
            if time.monotonic() > deadline:
                break
            time.sleep(RENEW_SECONDS / 6)
            seen = self._bucket.get(LEASE)
        return seen

    def _taken(self, lease: Version) -> GroundwellError:
        holder = lease.data.decode(errors="replace").partition("\n")[0][:100]
        return GroundwellError(
            f"{self._bucket.address} is being indexed already ({holder}). Wait until that ends, or stop it."
        )
