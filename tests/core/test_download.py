"""Fetching a model's weights from a stand-in for the hub, on loopback."""

import hashlib
import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

FILES = {"config.json": b"{}", "model.safetensors": bytes(range(256)) * 100_000}
WEIGHTS, COMMIT, SENT_AT_FIRST = FILES["model.safetensors"], "c" * 40, 22_000_000
FETCH = """
from groundwell.core.models.download import download_of, fetch_large
from huggingface_hub import hf_hub_download
print(download_of("a/b").size)
fetch_large("a/b")
print(hf_hub_download("a/b", "model.safetensors"))
"""

pytestmark = pytest.mark.slow


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.open(FILES[self.path.rpartition("/")[2]])

    def do_GET(self):
        if "/tree/" in self.path:
            listed = [{"type": "file", "path": name, "size": len(data), "oid": "0"} for name, data in FILES.items()]
            self.wfile.write(self.open(json.dumps(listed).encode()))
        elif self.path.startswith("/api/"):
            info = {"id": "a/b", "sha": COMMIT, "siblings": [{"rfilename": name} for name in FILES]}
            self.wfile.write(self.open(json.dumps(info).encode()))
        elif self.path.endswith("config.json"):
            self.wfile.write(self.open(FILES["config.json"]))
        else:
            self.server.starts.append(start := int(self.headers.get("Range", "bytes=0-")[6:-1]))
            body = self.open(WEIGHTS, start)
            self.wfile.write(body if self.server.is_mended.is_set() else body[:SENT_AT_FIRST])
            self.server.is_mended.wait()

    def open(self, data, start=0):
        self.send_response(206 if start else 200)
        self.send_header("Content-Length", str(len(data) - start))
        self.send_header("ETag", hashlib.sha256(data).hexdigest())
        self.send_header("X-Repo-Commit", COMMIT)
        self.end_headers()
        return data[start:]


@pytest.fixture
def interrupted(tmp_path, eventually):
    """Kills a download part-way. Gives the server, the part that it left, and a function that fetches again."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as hub:
        hub.starts, hub.is_mended = [], threading.Event()
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        own = {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "HF_HOME": str(tmp_path), "HF_HUB_OFFLINE": "0"}
        command = {"args": [sys.executable, "-c", FETCH], "env": os.environ | own | {"HF_HUB_CACHE": str(tmp_path)}}
        with subprocess.Popen(**command) as first:
            try:
                (part,) = eventually(lambda: [each for each in tmp_path.rglob("*.part") if each.stat().st_size], 30)
            finally:
                first.kill()
                hub.is_mended.set()
        yield hub, part, lambda: subprocess.check_output(**command, text=True).splitlines()
        hub.shutdown()


def test_a_download_goes_on_where_a_killed_one_stopped(interrupted, tmp_path):
    hub, part, fetch = interrupted
    kept = part.stat().st_size
    lacking, path = fetch()
    assert (hub.starts, int(lacking)) == ([0, kept], len(WEIGHTS) - kept)
    assert (tmp_path / path).read_bytes() == WEIGHTS


def test_a_damaged_part_is_fetched_anew(interrupted, tmp_path):
    hub, part, fetch = interrupted
    part.write_bytes(b"damaged")
    assert (tmp_path / fetch()[1]).read_bytes() == WEIGHTS
    assert hub.starts == [0, len(b"damaged"), 0]
