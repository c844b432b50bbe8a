"""Turns a file's bytes into text."""

from pathlib import Path

import chardet

from ...core.errors import Unreadable

# The encoding is judged by this much of a file.
SAMPLE_BYTES = 1 << 20


def encoding_of(path: Path) -> str:
    with path.open("rb") as file:
        # ASCII is common to the encodings, so a long stretch of it tells nothing.
        sample = file.read(SAMPLE_BYTES)
        while sample.isascii() and b"\0" not in sample and (more := file.read(SAMPLE_BYTES)):
            sample = more
    # A log's colour codes would otherwise count as binary data.
    encoding = chardet.detect(sample.replace(b"\x1b[", b""), max_bytes=SAMPLE_BYTES)["encoding"]
    if encoding is None:
        raise Unreadable("It holds binary data, not text. Give it the suffix of its real format, or exclude it.")
    return encoding


def undecodable(error: UnicodeError) -> Unreadable:
    return Unreadable(f"Its text is damaged or mixes encodings ({error}). Save it again as UTF-8.")


def read_text(path: Path) -> str:
    """The file's text, with \\n for each line end."""
    try:
        text = path.read_text(encoding_of(path))
    except UnicodeError as error:
        raise undecodable(error) from error
    return text.removeprefix("\ufeff")
