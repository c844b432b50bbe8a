"""The TOML files that are installed beside the code: words, replies and weights."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any


@cache
def packaged(package: str | None, name: str) -> dict[str, Any]:
    return tomllib.loads((files(package or "") / f"{name}.toml").read_text(encoding="utf-8"))
