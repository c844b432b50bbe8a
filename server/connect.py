"""MCP clients' config files."""

import os
import re
import shutil
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import platformdirs
import tomlkit

from ..core.errors import UsageError
from . import jsonc


@dataclass(frozen=True)
class Client:
    file: Callable[[], Path]
    section: str
    typed: bool = False
    """Whether its entries name their transport."""


CLIENTS = {
    "claude-code": Client(lambda: Path.cwd() / ".mcp.json", "mcpServers", typed=True),
    "claude-desktop": Client(
        lambda: platformdirs.user_config_path("Claude", False, roaming=True) / "claude_desktop_config.json",
        "mcpServers",
    ),
    "cursor": Client(lambda: Path.cwd() / ".cursor/mcp.json", "mcpServers"),
    "vscode": Client(lambda: Path.cwd() / ".vscode/mcp.json", "servers", typed=True),
    "codex": Client(
        lambda: Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex") / "config.toml", "mcp_servers"
    ),
}


def client_named(name: str) -> Client:
    if name not in CLIENTS:
        raise UsageError(f"There is no client named {name}. The clients: {', '.join(CLIENTS)}.")
    return CLIENTS[name]


def config(client: Client, folder: Path, flags: Sequence[str], text: str = "") -> str:
    """A config file's `text`, with the server for this folder added or brought up to date."""
    # A client starts servers with a bare environment, in any directory; -P keeps that one off the import path.
    entry = {"command": sys.executable, "args": ["-P", "-m", "groundwell", "mcp", "-d", str(folder), *flags]}
    if client.file().suffix == ".toml":
        document = tomlkit.parse(text)
        servers = document.setdefault(client.section, tomlkit.table(is_super_table=True))
        servers.setdefault(_name(servers, folder), tomlkit.table()).update(entry)
        return tomlkit.dumps(document)
    text = text if text.strip() else "{}\n"
    name = _name(jsonc.parse(text).get(client.section) or {}, folder)
    for key, value in reversed((({"type": "stdio"} if client.typed else {}) | entry).items()):
        text = jsonc.with_member(text, [client.section, name, key], value)
    return text


def merge(client: Client, folder: Path, flags: Sequence[str]) -> Path:
    file = client.file().resolve()
    try:
        text = config(client, folder, flags, file.read_text(encoding="utf-8-sig") if file.exists() else "")
    except (ValueError, AttributeError, TypeError) as error:
        raise UsageError(f"{file} is not a valid config ({error}), and was left as it is. Mend it first.") from None
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_name(f"{file.name}.draft")
    draft.touch(0o600)
    if file.exists():
        shutil.copymode(file, draft)
    draft.write_text(text, encoding="utf-8")
    draft.replace(file)
    return file


def _name(servers: Mapping[str, Any], folder: Path) -> str:
    """That of this folder's entry, or else a free one."""
    longer = "groundwell-" + (re.sub(r"[^A-Za-z0-9]+", "-", folder.name).strip("-") or "folder")
    names = ["groundwell", longer, *(f"{longer}-{number}" for number in range(2, len(servers) + 2))]
    own = (name for name in names if name in servers and str(folder) in servers[name].get("args", ()))
    return next(own, None) or next(name for name in names if name not in servers)
