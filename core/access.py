"""Who may see which sources, rows and columns."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from .documents import TableShape
from .errors import UsageError
from .patterns import matches, matches_table, tidy
from .settings import AccessRule, Settings, User

_FOLDER_PATTERN = re.compile(r"((?:[^*?\[]+/)?)\*\*|([^*?\[]+/)")


@dataclass(frozen=True)
class Grant:
    """The rules that let a caller in. Their restrictions add up."""

    rules: tuple[AccessRule, ...] = ()

    @property
    def hidden_columns(self) -> set[str]:
        return {column for rule in self.rules for column in rule.hide_columns}

    @property
    def row_filters(self) -> tuple[str, ...]:
        return tuple(rule.rows for rule in self.rules if rule.rows is not None)

    @property
    def whole(self) -> bool:
        return not self.hidden_columns and not self.row_filters


class Access:
    """The rules as they apply to one user. With no user it is the owner, who sees everything."""

    def __init__(self, settings: Settings, name: str | None) -> None:
        if name is not None and name not in settings.users:
            raise UsageError(f"There is no user named '{name}'. Add them under [users] in the settings.")
        self.user = User() if name is None else settings.users[name]
        self._roles = {"*", name, *self.user.groups}
        self._rule_sets = () if name is None else settings.rule_sets

    def to_source(self, source: str) -> Grant | None:
        return self._grant(lambda patterns: _in_force(patterns, source))

    def to_table(self, source: str, table: TableShape) -> Grant | None:
        return self._grant(
            lambda patterns: [
                *_in_force(patterns, source),
                *(pattern for pattern in patterns if matches_table(pattern, source, table.part, table.sheet)),
            ]
        )

    def _grant(self, choose: Callable[[list[str]], Iterable[str]]) -> Grant | None:
        granted = []
        for rules in self._rule_sets:
            for pattern in choose(list(dict.fromkeys(tidy(rule.match) for rule in rules))):
                allowing = (rule for rule in rules if tidy(rule.match) == pattern and self._roles & set(rule.allow))
                if not (first := next(allowing, None)):
                    return None
                granted.append(first)
        return Grant(tuple(granted))


def _in_force(patterns: Sequence[str], source: str) -> list[str]:
    """The patterns that match, less those that a more exact one replaces."""
    if source in patterns:
        return [source]
    matching = [pattern for pattern in patterns if matches(pattern, source)]
    folders = {pattern: folder for pattern in matching if (folder := _folder_of(pattern)) is not None}
    # Only a pattern spelled exactly as the path may replace another: replacing can open what was closed.
    deepest = max((len(folder) for folder in folders.values() if source.startswith(folder)), default=0)
    above = {p for p, folder in folders.items() if len(folder) < deepest and source.startswith(folder)}
    return [pattern for pattern in matching if pattern not in above]


def _folder_of(pattern: str) -> str | None:
    whole = _FOLDER_PATTERN.fullmatch(pattern)
    return whole and (whole[1] or whole[2] or "")
