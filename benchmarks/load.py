"""32 clients at once against `groundwell serve`, while it re-indexes: python benchmarks/load.py EVALS WORK"""

import itertools
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import suites

CLIENTS, EACH = 32, 4
GROUNDWELL = [sys.executable, "-m", "groundwell"]


def timed(http, path, body=None):
    start = time.perf_counter()
    (http.post(path, json=body) if body else http.get(path)).raise_for_status()
    return time.perf_counter() - start


def p95(seconds):
    return statistics.quantiles(seconds, n=20)[-1]


def measure(http, folder, questions):
    def search(query):
        return timed(http, "/api/search", {"query": query})

    search(questions[0])
    alone = [search(each) for each in questions[1:21]]
    done, health = threading.Event(), []

    def disturb():
        for number in itertools.takewhile(lambda _: not done.wait(0.1), itertools.count()):
            health.append(timed(http, "/healthz"))
            if number % 20 == 0:
                (folder / f"edit-{number}.md").write_text(f"# Note {number}\n\nWritten while clients are searching.\n")

    with ThreadPoolExecutor(CLIENTS + 1) as pool:
        disturbing, start = pool.submit(disturb), time.perf_counter()
        try:
            together = list(pool.map(search, questions[21 : 21 + CLIENTS * EACH]))
        finally:
            done.set()
        rate = len(together) / (time.perf_counter() - start)
        disturbing.result()
    print(f"1 client: {1 / statistics.fmean(alone):.1f} searches a second, p95 {p95(alone):.2f} s")
    ratio = rate * statistics.fmean(alone)
    print(f"{CLIENTS} clients: {rate:.1f} a second ({ratio:.2f} times), p95 {p95(together):.2f} s")
    print(f"/healthz meanwhile: p95 {1000 * p95(health):.0f} ms. No request failed.")


def main(evals, work):
    source, cases = suites.load("2wiki", evals, work)
    suites.indexed(source).close()
    with tempfile.TemporaryDirectory() as scratch:
        folder = shutil.copytree(source, Path(scratch, "folder"))
        where = ["-d", folder, "--store", shutil.copytree(f"{source}.store", Path(scratch, "store"))]
        subprocess.run([*GROUNDWELL, "index", "--rebind", *where], check=True, capture_output=True)
        with subprocess.Popen(
            [*GROUNDWELL, "serve", "--port", "0", *where], stderr=subprocess.PIPE, text=True
        ) as server:
            try:
                with httpx.Client(base_url=server.stderr.readline().split()[-1], timeout=120) as http:
                    measure(http, folder, [case.question for case in cases])
            finally:
                server.terminate()


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
