"""Changing one member of a JSON file that may have comments, and leaving every other character as it was."""

import json
import re
from collections.abc import Sequence
from typing import Any

_STRING = r'"(?:[^"\\]|\\.)*"'


def parse(text: str) -> Any:
    return json.loads(re.sub(rf"({_STRING})|,(?=\s*[}}\]])", lambda found: found[1] or " ", _bare(text)))


def with_member(text: str, path: Sequence[str], value: object, start: int = 0) -> str:
    """`start` is at or before the object in which the path begins."""
    bare = _bare(text)
    start = bare.index("{", start)
    if span := _value_of(bare, path[0], start):
        if len(path) > 1 and bare[span[0]] == "{":
            return with_member(text, path[1:], value, span[0])
        return text[: span[0]] + _written(path[1:], value, _indent(bare, span[0])) + text[span[1] :]
    indent = _indent(bare, start)
    ending = f"\n{indent}" if bare[start + 1 :].lstrip().startswith("}") else ","
    member = f"\n{indent}  {json.dumps(path[0], ensure_ascii=False)}: {_written(path[1:], value, indent + '  ')}"
    return text[: start + 1] + member + ending + text[start + 1 :]


def _bare(text: str) -> str:
    """With spaces for its comments."""
    return re.sub(rf"({_STRING})|//[^\n]*|/\*[\s\S]*?\*/", lambda found: found[1] or re.sub(".", " ", found[0]), text)


def _value_of(bare: str, key: str, start: int) -> tuple[int, int] | None:
    depth, begun = 0, None
    for token in re.compile(rf"({_STRING})(\s*:\s*)?|[{{}}\[\],]").finditer(bare, start):
        if depth == 1 and begun is not None and token[0] in ",}":
            return begun, len(bare[: token.start()].rstrip())
        if depth == 1 and token[2] and json.loads(token[1]) == key:
            begun = token.end()
        if not (depth := depth + (token[0] in "{[") - (token[0] in "}]")):
            break
    return None


def _indent(bare: str, place: int) -> str:
    line = bare[bare.rfind("\n", 0, place) + 1 :]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _written(path: Sequence[str], value: object, indent: str) -> str:
    for key in reversed(path):
        value = {key: value}
    return json.dumps(value, indent=2, ensure_ascii=False).replace("\n", f"\n{indent}")
