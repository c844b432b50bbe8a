"""groundwell against the stock pipeline, on the 2wiki folder, in one run: python benchmarks/speed.py EVALS WORK

The models must be cached already, and the machine otherwise idle.
"""

import asyncio
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
import suites
from mcp import Client, StdioServerParameters

GROUNDWELL = [sys.executable, "-m", "groundwell"]
QUESTIONS = 30
REPEATS = 3
# Vectors are timed on one file in so many. For all of them, the stock pipeline takes over a quarter of an hour.
SAMPLED = 8


def timed(*command):
    start = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start


def server(where, **environment):
    return StdioServerParameters(
        command=sys.executable, args=[*GROUNDWELL[1:], "mcp", *where], env=os.environ | environment
    )


async def time_to_list_tools(where, **environment):
    start = time.perf_counter()
    async with Client(server(where, **environment)) as client:
        await client.list_tools()
        return time.perf_counter() - start


async def serve(where, questions):
    """The median search, what each found, and the memory held once a Chinese question has loaded the last model."""
    seconds, found = [], []
    async with Client(server(where)) as client:
        for question in questions:
            start = time.perf_counter()
            result = await client.call_tool("search", {"query": question})
            seconds.append(time.perf_counter() - start)
            found.append([hit["source"] for hit in result.structured_content["results"]])
        await client.call_tool("ask", {"question": "这部电影的导演是谁？"})
        resident = sum(child.memory_info().rss for child in psutil.Process().children(recursive=True))
    return statistics.median(seconds[1:]), found, resident


def recall(found, cases):
    pairs = zip(found, cases, strict=True)
    return statistics.fmean(len({*names} & {*case.sources}) / len(case.sources) for names, case in pairs)


def main(evals, work):
    folder, cases = suites.load("2wiki", evals, work)
    cases = cases[:QUESTIONS]
    questions = [case.question for case in cases]
    suites.indexed(folder).close()
    with tempfile.TemporaryDirectory() as scratch:
        (sample := Path(scratch, "sample")).mkdir()
        for file in sorted(folder.iterdir())[::SAMPLED]:
            shutil.copy(file, sample)
        baseline = [sys.executable, suites.HERE / "stock.py", folder, sample, json.dumps(questions)]
        stock = json.loads(subprocess.check_output(baseline, stderr=subprocess.DEVNULL))
        stores = f"{scratch}/cold", f"{folder}.store", f"{scratch}/empty"
        cold, where, empty = (["-d", str(folder), "--store", store] for store in stores)
        first = timed(*GROUNDWELL, "ask", questions[0], *cold)
        index_sample = [*GROUNDWELL, "index", "-d", sample, "--store", f"{sample}.store"]
        vectors = timed(*index_sample)
        again = statistics.median(timed(*index_sample) for _ in range(REPEATS))
        search, found, resident = asyncio.run(serve(where, questions))
        bare = statistics.median(timed(sys.executable, "-c", "import mcp.server") for _ in range(REPEATS))
        listing = statistics.median(asyncio.run(time_to_list_tools(where)) for _ in range(REPEATS))
        uncached = asyncio.run(time_to_list_tools(empty, GROUNDWELL_CACHE=f"{scratch}/cache"))
    print("| What | groundwell | Against | Ratio |\n| --- | --- | --- | --- |")
    for what, ours, theirs in [
        ("Cold folder to first cited answer", first, stock["first"]),
        (f"Vectors of one file in {SAMPLED}", vectors, stock["vectors"]),
        ("Warm search, median", search, stock["search"]),
    ]:
        print(f"| {what} | {ours:.3g} s | stock, {theirs:.3g} s | {theirs / ours:.1f} times as fast |")
    print(f"| `index` with nothing changed | {again:.2g} s | its first run | {again / vectors:.1%} |")
    for what, ours in [("`mcp` lists its tools", listing), ("The same, with an empty model cache", uncached)]:
        print(f"| {what} | {ours:.2g} s | importing `mcp.server`, {bare:.2g} s | {ours / bare:.1f} times as long |")
    print(f"| Resident, all models loaded | {resident / 1e9:.2f} GB | | |")
    print(f"| recall@5 of those searches | {recall(found, cases):.3f} | stock, {recall(stock['found'], cases):.3f} | |")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
