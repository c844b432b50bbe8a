import subprocess
import sys

import psutil
import pytest

from groundwell import GroundwellError
from groundwell.connectors import parsing
from groundwell.connectors.formats import ocr
from groundwell.core.documents import Document

# The real worker, with a reader that misbehaves as a file's name says.
FAULTY_WORKER = """
import os, time
from groundwell.connectors import formats, parse_worker

def read(path, options, real=formats.read):
    print("noise on standard output", flush=True)
    if path.stem == "hangs":
        time.sleep(600)
    if path.stem == "crashes":
        os.abort()
    if path.stem == "swells":
        hoard = b"x" * (400 << 20)
        time.sleep(600)
    if path.stem == "raises":
        raise OSError("bad magic number")
    if path.stem == "fills":
        raise OSError(28, "No space left on device")
    return real(path, options)

formats.read = read
parse_worker.main()
"""


@pytest.fixture
def faulty(monkeypatch):
    monkeypatch.setattr(parsing, "module_command", lambda module: [sys.executable, "-c", FAULTY_WORKER])


@pytest.mark.parametrize(
    ("name", "limits", "reason"),
    [
        ("hangs", {"BASE_SECONDS": 3}, "over 3 seconds"),
        ("crashes", {}, "crashed its parser"),
        ("swells", {"MAX_MEMORY": 300 << 20}, "over 300 MB of memory"),
        ("raises", {}, "bad magic number"),
    ],
)
def test_a_file_that_defeats_its_parser_is_skipped_and_the_rest_goes_on(
    name, limits, reason, faulty, assistant_with, write, remarks, monkeypatch
):
    for limit, value in limits.items():
        monkeypatch.setattr(parsing, limit, value)
    write({f"{name}.html": "<p>Bad.</p>", "z.html": "<p>Good.</p>"})
    before = set(psutil.Process().children())
    assistant = assistant_with()
    said = remarks(assistant)
    assert list(said) == [f"{name}.html"]
    assert reason in said[f"{name}.html"]
    assert assistant.fetch("z.html").text == "Good."
    assert set(psutil.Process().children()) <= before


def test_a_full_disk_is_not_blamed_on_the_file(faulty, assistant_with, write):
    write({"fills.html": "<p>Text.</p>"})
    with pytest.raises(GroundwellError, match="could not be written"):
        assistant_with().status()


def test_a_file_past_the_size_limit_is_not_opened(assistant_with, write, remarks):
    with (write({}) / "huge.pdf").open("wb") as file:
        file.truncate(parsing.MAX_BYTES + 1)
    assert "limit of 512 MB" in remarks(assistant_with())["huge.pdf"]


def test_neither_small_text_nor_unchanged_files_start_a_worker(assistant_with, write, monkeypatch):
    write({"a.html": "<p>Text.</p>", "broken.pdf": b"%PDF-1.4 nonsense"})
    assistant_with().index()
    write({"b.md": "More."})
    monkeypatch.setattr(subprocess, "Popen", None)
    assert assistant_with().index().sources == 2


def test_installing_ocr_has_only_the_pictures_read_again(assistant_with, write, monkeypatch):
    write({"a.md": "Text.", "scan.png": b"PNG"})
    read = []
    monkeypatch.setattr(parsing.Parser, "read", lambda _, path, options: read.append(path.name) or Document())
    for installed in (False, True, True):
        monkeypatch.setattr(ocr, "installed", lambda installed=installed: installed)
        assistant_with().status()
    assert read == ["a.md", "scan.png", "scan.png"]
