"""A real llama.cpp server, with a model too weak to answer well. Whatever it writes, nothing unsupported gets out."""

import json
import os
import re
import socket
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import httpx
import pytest

from groundwell.agent.llm.moves import Reply
from groundwell.core.llm.chat import Chat, Meter
from groundwell.core.settings import LlmSettings
from groundwell.tools.check.matching import unsupported_figures

ROOT = Path(__file__).parents[2]
HOME = ROOT / ".servers/llama"
# Each takes up to a minute of a core.
QUESTIONS = int(os.environ.get("LLAMA_QUESTIONS", "1"))


@pytest.fixture
def url(require):
    require((HOME / "smol.gguf").exists(), "scripts/install-llama installs llama.cpp and its model")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    line = [HOME / "bin/llama-server", "-m", HOME / "smol.gguf", "--host", "127.0.0.1", "--port", str(port)]
    line += ["-c", "4096", "-np", "1", "-t", "1", "--seed", "0", "--offline"]
    with subprocess.Popen(line, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            while server.poll() is None:
                with suppress(httpx.TransportError):
                    if httpx.get(f"http://127.0.0.1:{port}/health").is_success:
                        break
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


@pytest.mark.slow
def test_a_model_that_calls_no_tool_still_gives_a_valid_move(url):
    chat, meter = Chat(LlmSettings(model="openai:smol", url=url, context_tokens=2000)), Meter(time.monotonic() + 300)
    (move,) = chat.choose("Call the tool.", "The user says: thank you!", [Reply], meter)
    assert (isinstance(move, Reply), meter.tokens > 0) == (True, True)


@pytest.mark.slow
@pytest.mark.timeout(300 * QUESTIONS)
def test_whatever_it_writes_the_answer_is_checked_or_says_why_there_is_none(
    url, shop, shop_folder, open_assistant, tmp_path
):
    config = tmp_path / "trusted.toml"
    config.write_text(
        f'[llm]\nmodel = "openai:smol"\nurl = "{url}"\ncontext_tokens = 2000\nreply_tokens = 100\nmax_hops = 1'
    )
    lines = (ROOT / "benchmarks/shop_questions.jsonl").read_text(encoding="utf-8").splitlines()
    with open_assistant(shop_folder, config=config) as assistant:
        answers = [
            assistant.ask(json.loads(line)["question"]) for line in lines[:: len(lines) // QUESTIONS][:QUESTIONS]
        ]
    assert any(step.tokens or step.kind == "fallback" for answer in answers for step in answer.steps)
    for answer in answers:
        # The first search finds a passage for each of these, so even a decline has one to show.
        shown = answer.citations or answer.nearest or []
        assert shown or answer.route == "none"
        evidence = str([query.model_dump() for query in answer.queries])
        for citation in (each for each in shown if each.id != each.source):
            evidence += (text := shop.fetch(citation.id).text)
            assert citation.quote in text
        claims = " ".join(re.findall(r"(.*?) (?:\[\d+\])+", answer.text))
        assert unsupported_figures(claims, [evidence]) == [], answer.text
