"""Turns a file's bytes into text."""

from pathlib import Path

import chardet

from ...core.errors import Unreadable

# The encoding is judged by this much of a file.
SAMPLE_BYTES = 1 << 20


def encoding_of(data: bytes) -> str:
    if data.isascii() and b"\0" not in data:
        return "utf-8"  # ASCII is UTF-8, and so, most likely, is what follows an ASCII sample
    encoding = chardet.detect(data, max_bytes=SAMPLE_BYTES)["encoding"]
    if encoding is None:
        raise Unreadable("It holds binary data, not text. Give it the suffix of its real format, or exclude it.")
    return encoding


def undecodable(error: UnicodeError) -> Unreadable:
    return Unreadable(f"Its text is damaged or mixes encodings ({error}). Save it again as UTF-8.")


def read_text(path: Path) -> str:
    """The file's text, with \\n for each line end."""
    data = path.read_bytes()
    try:
        text = data.decode(encoding_of(data))
    except UnicodeError as error:
        raise undecodable(error) from error
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
