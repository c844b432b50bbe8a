"""Whole commands, against importing the libraries that they need: python benchmarks/start.py WORK"""

import json
import os
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

ROUNDS = 7
GROUNDWELL = [sys.executable, "-m", "groundwell"]
QUESTIONS = ["how much pto do we get", "金卡会员打几折？", "How many orders were cancelled?"]


def seconds(command):
    start = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start


def main(work):
    # As groundwell does, or the bare import would also start the reporting.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    folder = shutil.copytree(Path(__file__).parents[1] / "examples/shop", Path(work, "shop"), dirs_exist_ok=True)
    where = ["-d", folder, "--store", Path(work, "shop.store")]
    subprocess.run([*GROUNDWELL, "index", *where], check=True, capture_output=True)
    commands = {
        "imports": [sys.executable, "-c", "import lancedb, onnxruntime, tokenizers"],
        "--help": [*GROUNDWELL, "--help"],
        **{question: [*GROUNDWELL, "ask", *where, question] for question in QUESTIONS},
    }
    rounds = [{name: seconds(command) for name, command in commands.items()} for _ in range(ROUNDS)]
    ratios = {name: round(statistics.median(each[name] / each["imports"] for each in rounds), 2) for name in commands}
    print(json.dumps(ratios | {"imports s": statistics.median(each["imports"] for each in rounds)}, ensure_ascii=False))


if __name__ == "__main__":
    main(*sys.argv[1:])
