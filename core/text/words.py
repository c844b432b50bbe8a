"""The word lists of words.toml and numbers.toml."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any


@cache
def _lists(file: str = "words.toml") -> dict[str, Any]:
    return tomllib.loads((files(__package__) / file).read_text(encoding="utf-8"))


@cache
def words(name: str) -> frozenset[str]:
    return frozenset(_lists()[name].split())


@cache
def alternatives(name: str) -> str:
    """A list of patterns as one."""
    return "(?:" + "|".join(_lists()[name]) + ")"


def table(name: str) -> dict[str, list[str]]:
    """A table of meanings, each with the ways to say it."""
    return dict(_lists()[name])


@cache
def values(name: str) -> dict[str, int]:
    """A table of words, each with the number that it stands for."""
    return dict(_lists("numbers.toml")[name])
