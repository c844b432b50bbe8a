import json
import tomllib

import pytest

from groundwell import GroundwellError
from groundwell.server import connect, jsonc


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("HOME", "CODEX_HOME", "XDG_CONFIG_HOME"):
        monkeypatch.setenv(name, str(tmp_path))


@pytest.mark.parametrize("name", connect.CLIENTS)
def test_writing_twice_changes_nothing_and_another_folder_is_added(name, tmp_path):
    client, folder = connect.CLIENTS[name], tmp_path / '我的 "files"'
    file = connect.merge(client, folder, [])
    first = file.read_text()
    assert connect.merge(client, folder, []).read_text() == first
    connect.merge(client, tmp_path / "b", ["--as", "sam"])
    servers = (tomllib.loads if name == "codex" else json.loads)(file.read_text())[client.section]
    assert (servers["groundwell"]["args"][-1], servers["groundwell-b"]["args"][-1]) == (str(folder), "sam")


def test_comments_and_other_servers_are_kept(tmp_path):
    own = {"args": ["-d", str(tmp_path)], "env": {"A": "1"}}
    before = '// mine {\n{"inputs": [],\n "servers": {"other": {"url": "http://x//y"}, /* why */'
    before += f'"groundwell": {json.dumps(own)},}}}}'
    (tmp_path / ".vscode").mkdir()
    (tmp_path / ".vscode/mcp.json").write_text(before)
    after = connect.merge(connect.CLIENTS["vscode"], tmp_path, []).read_text()
    servers = jsonc.parse(after)["servers"]
    assert ("// mine {" in after, "/* why */" in after, servers["other"]) == (True, True, {"url": "http://x//y"})
    assert (servers["groundwell"]["env"], "mcp" in servers["groundwell"]["args"]) == ({"A": "1"}, True)
    (tmp_path / "config.toml").write_text('model = "m"  # mine\n[mcp_servers.other]\ncommand = "x"\n')
    assert (
        connect.merge(connect.CLIENTS["codex"], tmp_path, [])
        .read_text()
        .startswith('model = "m"  # mine\n[mcp_servers.other]')
    )


def test_a_broken_config_is_left_alone(tmp_path):
    (tmp_path / ".mcp.json").write_text('{"mcpServers": ')
    with pytest.raises(GroundwellError, match="left as it is"):
        connect.merge(connect.CLIENTS["claude-code"], tmp_path, [])
    assert (tmp_path / ".mcp.json").read_text() == '{"mcpServers": '


def test_the_printed_config_has_absolute_paths(command, write, tmp_path):
    folder = write({"a.md": "A."})
    entry = json.loads(command("connect", "cursor", "--store", "../s", cwd=folder).stdout)["mcpServers"]["groundwell"]
    assert entry["args"][-4:] == ["-d", str(folder), "--store", str(tmp_path / "s")]
