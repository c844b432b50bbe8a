"""Which store a folder has."""

import os
from pathlib import Path

from ..errors import UsageError
from .bucket import SCHEME
from .bucket_store import BucketStore
from .store import Store, data_folder


def open_store(place: Path | str | None, folder: Path) -> Store:
    """`place` is a folder or an s3:// address. Without it, the store is in the user's data folder."""
    if str(place).startswith(SCHEME):
        return BucketStore(str(place))
    if "://" in str(place):
        raise UsageError(f"A store is a folder or an {SCHEME} address, and {place} is neither.")
    location = Path(place or data_folder(folder.name, os.path.normcase(folder))).expanduser().resolve()
    if folder.is_relative_to(location):
        raise UsageError(f"The store {location} would hold the folder itself. Give --store a folder of its own.")
    return Store(location)
