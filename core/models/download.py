"""Fetching a model's large files into the hub's cache, so that a download that is cut short goes on later.

The hub's client starts such a file again in each new process.
"""

import hashlib
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from filelock import FileLock
from huggingface_hub import get_hf_file_metadata, hf_hub_url, snapshot_download
from huggingface_hub.file_download import http_get
from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]

from .cache import Download

# The other files are small, or are the same weights for other runtimes.
LARGE = ["model*.safetensors", "tokenizer.json"]


def download_of(name: str) -> Download:
    place, files = _lacking(name)
    begun = sum(path.stat().st_size for path in place.glob("blobs/*.part"))
    return Download(place, max(0, sum(file.file_size or 0 for file in files) - begun))


def fetch_large(name: str) -> None:
    place, files = _lacking(name)
    for file in files:
        url = hf_hub_url(name, file.filename, revision=file.commit_hash)
        # Only a file in the hub's large storage is named by its SHA-256.
        if re.fullmatch("[0-9a-f]{64}", digest := get_hf_file_metadata(url).etag or ""):
            _resume(url, place / "blobs" / digest, file.file_size)


def _lacking(name: str) -> tuple[Path, list[Any]]:
    # Asking for one file first fails in a moment with no network, where a whole load retries each file.
    place = Path(snapshot_download(name, allow_patterns=["config.json"])).parents[1]
    with suppress(OSError):
        files = snapshot_download(name, allow_patterns=LARGE, dry_run=True)
        return place, [file for file in files if file.will_download]
    return place, []


def _resume(url: str, blob: Path, size: int | None) -> None:
    part = blob.with_suffix(".part")
    with FileLock(blob.parents[1] / "groundwell.lock"):
        if blob.exists():
            return
        with part.open("ab+") as file:
            http_get(url, file, resume_size=file.tell(), headers=build_hf_headers(), expected_size=size)
            file.seek(0)
            is_whole = hashlib.file_digest(file, "sha256").hexdigest() == blob.name
        # The hub's client then fetches a damaged one anew.
        part.replace(blob) if is_whole else part.unlink()
