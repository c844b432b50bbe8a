"""Each provider's wire format and faults, against a mock on loopback."""

import json
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from pydantic import Field

from groundwell.core.errors import UsageError
from groundwell.core.llm import chat
from groundwell.core.llm.chat import Chat, LlmFailure, Meter, Overflow
from groundwell.core.llm.moves import Move
from groundwell.core.settings import LlmSettings

ARGUMENTS = {"query": "年假"}
PATHS = {"openai": "/v1/chat/completions", "anthropic": "/v1/messages", "ollama": "/api/chat"}


class Search(Move):
    """Find passages."""

    query: str
    source: str = ""


class Quote(Move):
    id: str
    title: str = ""
    """The source's own."""


class Statement(Move):
    text: str
    evidence: list[Quote] = Field(default_factory=list)


class Answer(Move):
    """Answer."""

    claims: list[Statement]


WRITTEN = json.dumps({"call": {"name": "search", "arguments": ARGUMENTS}})


def success(provider, text=None, name="search", arguments=ARGUMENTS):
    """A tool call or, given `text`, a plain reply."""
    if provider == "anthropic":
        block = {"type": "tool_use", "id": "toolu_1", "name": name, "input": arguments}
        content = [{"type": "text", "text": text} if text else block]
        usage = {"input_tokens": 7, "output_tokens": 3}
        return 200, {
            "id": "m",
            "type": "message",
            "role": "assistant",
            "model": "m",
            "content": content,
            "usage": usage,
        }
    function = {"name": name, "arguments": arguments if provider == "ollama" else json.dumps(arguments)}
    calls = {} if text else {"tool_calls": [{"id": "call_1", "type": "function", "function": function}]}
    message = {"role": "assistant", "content": text or "", **calls}
    if provider == "ollama":
        return 200, {"model": "m", "message": message, "done": True, "prompt_eval_count": 7, "eval_count": 3}
    usage = {"prompt_tokens": 7, "completion_tokens": 3, "total_tokens": 10}
    return 200, {"id": "c", "object": "chat.completion", "choices": [{"index": 0, "message": message}], "usage": usage}


def cut_off(provider):
    status, body = success(provider, "<think>The user asks about")
    if provider == "openai":
        body["choices"][0]["finish_reason"] = "length"
        return status, body
    return status, body | ({"done_reason": "length"} if provider == "ollama" else {"stop_reason": "max_tokens"})


def fault(provider, status, message, **headers):
    bodies = {"ollama": {"error": message}, "anthropic": {"type": "error", "error": {"message": message}}}
    return status, bodies.get(provider, {"error": {"message": message}}), headers


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        mock = self.server
        mock.seen.append((self.path, self.headers, json.loads(self.rfile.read(int(self.headers["Content-Length"])))))
        reply = mock.replies.pop(0) if len(mock.replies) > 1 else mock.replies[0]
        if reply == "hang":
            mock.done.wait()
            return
        if reply == "drip":
            self.drip()
            return
        status, body, headers = (200, {"id": "cut short"}, {}) if reply == "cut" else (*reply, {})[:3]
        data = json.dumps(body).encode()
        self.send_response(status)
        length = len(data) + 99 * (reply == "cut")
        for name, value in ({"Content-Type": "application/json", "Content-Length": length} | headers).items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(data)

    def drip(self):
        self.send_response(200)
        self.end_headers()
        with suppress(OSError):
            while not self.server.done.wait(0.01):
                self.wfile.write(b" ")
        self.server.left.set()

    def log_message(self, *_):
        pass


@pytest.fixture
def mock(monkeypatch):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.seen, server.pauses, server.done = [], [], threading.Event()
    server.left = threading.Event()
    monkeypatch.setattr(chat, "sleep", server.pauses.append)
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()

    def choose(provider, *replies, seconds=60, name="some:model", **settings):
        url = f"http://127.0.0.1:{server.server_port}" + "/v1" * (provider == "openai")
        server.chat = Chat(LlmSettings(model=f"{provider}:{name}", url=url, **settings))
        assert server.chat.send
        return again(*replies, seconds=seconds)

    def again(*replies, seconds=60):
        server.replies, server.meter = list(replies), Meter(time.monotonic() + seconds)
        return server.chat.choose("Be brief.", "年假?", [Search, Answer], server.meter)

    server.choose, server.again = choose, again
    server.sent = lambda field: [body.get(field) for _, _, body in server.seen]
    yield server
    server.done.set()
    server.shutdown()
    server.server_close()


@pytest.fixture(params=PATHS)
def provider(request):
    return request.param


def test_a_tool_call_and_its_tokens(mock, provider, monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_ORG_ID", "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "OLLAMA_API_KEY"):
        monkeypatch.setenv(name, "for-its-own-provider")
    assert (mock.choose(provider, success(provider)), mock.meter.tokens) == ([Search(**ARGUMENTS)], 10)
    ((path, headers, body),) = mock.seen
    assert (path, body["model"], body["messages"][-1]["role"]) == (PATHS[provider], "some:model", "user")
    tool = body["tools"][1]
    schema = tool["input_schema"] if provider == "anthropic" else tool["function"]["parameters"]
    assert "title" in json.dumps(schema["properties"]["claims"]["items"])
    assert "for-its-own-provider" not in str(headers)


def test_the_key_for_a_named_server_is_sent_and_follows_no_redirect(mock, provider, monkeypatch):
    monkeypatch.setenv("GROUNDWELL_LLM_KEY", "mine")
    with pytest.raises(LlmFailure):
        mock.choose(provider, fault(provider, 307, "moved", Location="/elsewhere"))
    ((_, headers, _),) = mock.seen
    assert headers["x-api-key"] == "mine" if provider == "anthropic" else headers["authorization"] == "Bearer mine"


@pytest.mark.parametrize("trouble", [429, 500, 503, 529, "cut"])
def test_passing_faults_are_retried_a_bounded_number_of_times(mock, provider, trouble):
    bad = trouble if trouble == "cut" else fault(provider, trouble, "busy")
    assert mock.choose(provider, bad, success(provider))
    with pytest.raises(LlmFailure):
        mock.choose(provider, bad)
    assert len(mock.seen) == 2 + chat.ATTEMPTS


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
def test_retry_after_is_kept_unless_it_outlasts_the_budget(mock, provider):
    assert mock.choose(provider, fault(provider, 429, "slow down", Retry_After=7), success(provider))
    with pytest.raises(LlmFailure, match="429"):
        mock.choose(provider, fault(provider, 429, "slow down", Retry_After=600))
    assert mock.pauses == [7]


def test_a_server_that_hangs_is_given_up(mock, provider):
    with pytest.raises(LlmFailure, match="out of time"):
        mock.choose(provider, "hang", seconds=0.3)


@pytest.mark.parametrize(
    ("status", "message", "error", "said"),
    [
        (401, "bad key sk-123", UsageError, "GROUNDWELL_LLM_KEY"),
        (404, "not found", UsageError, "no model some:model"),
        (400, "prompt is too long: 9 tokens > 8 maximum", Overflow, "context"),
        (400, "This model's maximum context length is 8 tokens", Overflow, "context"),
        (429, "insufficient_quota", LlmFailure, "quota"),
    ],
)
def test_lasting_faults_are_not_retried(mock, provider, status, message, error, said):
    with pytest.raises(error, match=said) as raised:
        mock.choose(provider, fault(provider, status, message))
    assert (len(mock.seen), "sk-123" in str(raised.value)) == (1, False)


@pytest.mark.parametrize(("provider", "field"), [("openai", "response_format"), ("ollama", "format")])
def test_a_server_that_refuses_tools_is_sent_a_schema(mock, provider, field):
    written = success(provider, WRITTEN)
    assert mock.choose(provider, fault(provider, 400, "m does not support tools"), written) == [Search(**ARGUMENTS)]
    assert (bool(mock.seen[1][2].get("tools")), field in mock.seen[1][2]) == (False, True)


def test_a_missing_key_or_provider_is_a_clear_error(monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    monkeypatch.setenv("GROUNDWELL_LLM_KEY", "for-another-server")
    with pytest.raises(UsageError, match="OPENAI_API_KEY"):
        assert Chat(LlmSettings(model="openai:m")).send
    with pytest.raises(UsageError, match="PROVIDER:MODEL"):
        Chat(LlmSettings(model="gpt"))


def test_lists_written_as_json_and_nulls_are_accepted_at_any_depth(mock, provider):
    evidence = json.dumps([{"id": "E1", "title": None}])
    claims = json.dumps([{"text": "[1]", "evidence": evidence}, {"text": "b", "evidence": None}])
    (answer,) = mock.choose(provider, success(provider, name="answer", arguments={"claims": claims}))
    assert answer == Answer(claims=[Statement(text="[1]", evidence=[Quote(id="E1")]), Statement(text="b")])
    assert mock.again(success(provider, arguments=ARGUMENTS | {"source": None})) == [Search(**ARGUMENTS)]
    with pytest.raises(LlmFailure, match="malformed"):
        mock.again(success(provider, arguments={"query": None}))


def test_content_in_parts_is_read_without_its_thinking(mock):
    thinking = {"type": "thinking", "thinking": [{"type": "text", "text": "{hm}"}]}
    parts = [thinking, {"type": "text", "text": WRITTEN[:9]}, {"type": "text", "text": WRITTEN[9:]}]
    assert mock.choose("openai", success("openai", parts)) == [Search(**ARGUMENTS)]


def test_a_server_that_drips_bytes_is_given_up_and_disconnected(mock, provider):
    mock.choose(provider, success(provider))
    with pytest.raises(LlmFailure, match="out of time"):
        mock.again("drip", seconds=1)
    assert mock.left.wait(60)


def test_extra_fields_are_sent(mock, provider):
    mock.choose(provider, success(provider), extra_body={"routing": {"sort": "price"}})
    assert mock.sent("routing") == [{"sort": "price"}]


def test_thinking_is_turned_off_for_a_server_that_demands_it(mock):
    refusal = fault("openai", 400, "parameter.enable_thinking must be set to false for non-streaming calls")
    mock.choose("openai", refusal, success("openai"))
    mock.again(success("openai"))
    assert mock.sent("enable_thinking") == [None, False, False]
    with pytest.raises(LlmFailure, match="enable_thinking must be"):
        mock.choose("openai", refusal, extra_body={"enable_thinking": True})


def test_ollama_is_told_not_to_truncate_and_how_much_to_think(mock):
    mock.choose("ollama", success("ollama"))
    mock.choose("ollama", success("ollama"), name="gpt-oss:20b")
    mock.choose("ollama", success("ollama"), extra_body={"think": True, "options": {"seed": 1}})
    assert (mock.sent("truncate"), mock.sent("think")) == ([False] * 3, [False, "low", True])
    assert mock.sent("options")[2] == mock.sent("options")[0] | {"seed": 1}


@pytest.mark.parametrize("status", [400, 401, 404, 503])
def test_the_servers_reason_is_shown_and_logged_without_key_or_address(mock, provider, status, monkeypatch, caplog):
    monkeypatch.setenv("GROUNDWELL_LLM_KEY", "gsk_Zq81mmTT0041xyzw")
    message = (
        "Account suspended.\nKey gsk_Zq81mmTT0041xyzw (gsk_Zq81mm..., ****xyzw) "
        f"at 127.0.0.1:{mock.server_port}, via http://gpu.example/v1 and pool.example:8000"
    )
    with pytest.raises((LlmFailure, UsageError), match=f"HTTP {status}: Account suspended. Key") as raised:
        mock.choose(provider, fault(provider, status, message))
    assert [each for each in ("Zq81", "xyzw", "127.0", ".example") if each in str(raised.value)] == []
    (logged,) = [record.getMessage() for record in caplog.records if record.name == "groundwell"]
    assert [each in logged for each in ("Account suspended", "gpu.example", "Zq81", "xyzw")] == [True] * 2 + [False] * 2


def test_an_error_under_http_200_gives_the_hosts_reason(mock):
    error = {"code": 402, "message": "Provider returned error", "metadata": {"raw": "No credit"}}
    with pytest.raises(LlmFailure, match="HTTP 402: Provider returned error: No credit"):
        mock.choose("openai", (200, {"error": error}))


def test_openrouters_404_for_tools_is_not_a_missing_model(mock):
    forcing = fault("openai", 404, "No endpoints found that support the provided 'tool_choice' value.")
    tools = fault("openai", 404, "No endpoints found that support tool use.")
    assert mock.choose("openai", forcing, tools, success("openai", WRITTEN)) == [Search(**ARGUMENTS)]
    assert mock.sent("tool_choice") == ["required", None, None]
    assert list(map(bool, mock.sent("tools"))) == [True, True, False]
    with pytest.raises(LlmFailure, match="data policy"):
        mock.again(fault("openai", 404, "No endpoints found matching your data policy"))


def test_a_missing_model_with_tool_in_its_name_is_a_missing_model(mock):
    with pytest.raises(UsageError, match="no model"):
        mock.choose("ollama", fault("ollama", 404, "model 'groq-tool-use' not found"), name="groq-tool-use")
    assert len(mock.seen) == 1


def test_a_reasoning_model_behind_a_url_gets_max_completion_tokens(mock):
    message = "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens'."
    mock.choose("openai", fault("openai", 400, message), success("openai"))
    mock.again(success("openai"))
    assert (mock.sent("max_tokens"), mock.sent("max_completion_tokens")) == ([4000, None, None], [None, 4000, 4000])


def test_the_reply_is_given_only_its_share_of_a_small_context(mock, provider):
    mock.choose(provider, success(provider), context_tokens=4096)
    body = mock.seen[0][2]
    assert (body["options"]["num_predict"] if provider == "ollama" else body["max_tokens"]) == 1024


def test_a_context_smaller_than_the_settings_say_is_learnt_from_the_server(mock):
    message = "'max_tokens' is too large: 4000. This model's maximum context length is 4096 tokens"
    assert mock.choose("openai", fault("openai", 400, message), success("openai"))
    assert (mock.sent("max_tokens"), mock.chat.settings.prompt_tokens) == ([4000, 1024], 3072)
    with pytest.raises(Overflow):
        mock.again(fault("openai", 400, message))


def test_the_fields_beside_an_errors_message_are_read(mock):
    small = {"message": "the request exceeds the available context size", "n_prompt_tokens": 9000, "n_ctx": 8192}
    assert mock.choose("openai", (400, {"error": small}), success("openai"))
    with pytest.raises(LlmFailure, match="quota is used up; HTTP 429: Check your plan"):
        mock.again((429, {"error": {"message": "Check your plan.", "code": "insufficient_quota"}}))
    assert mock.sent("max_tokens") == [4000, 2048, 2048]


def test_replies_cut_off_while_thinking_leave_tools_on(mock, provider):
    with pytest.raises(LlmFailure, match="cut off at 4000 tokens"):
        mock.choose(provider, cut_off(provider))
    assert mock.again(cut_off(provider), success(provider)) == [Search(**ARGUMENTS)]
    assert list(map(bool, mock.sent("tools"))) == [True, True, False, True, True]
    assert "It was cut off" in json.dumps(mock.sent("messages")[-1])


def test_a_tool_call_that_ollama_cannot_parse_leaves_tools_on(mock):
    mock.choose("ollama", fault("ollama", 500, "error parsing tool call: raw='{'"), success("ollama"))
    assert list(map(bool, mock.sent("tools"))) == [True, True]


def test_nested_shapes_are_also_given_in_words(mock, provider):
    mock.choose(provider, success(provider))
    assert [tool.get("function", tool)["description"] for tool in mock.sent("tools")[0]] == [
        "Find passages.",
        "Answer. `claims` is a list of objects {`text`: a string; `evidence`: a list of objects "
        "{`id`: a string; `title`: a string, optional (The source's own)}, optional}.",
    ]
