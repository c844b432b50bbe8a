"""Says in plain words, in the asker's language, what a query computes, what its columns are, and in what units."""

import re
from collections.abc import Iterable, Sequence
from datetime import date

from ....core.packaged import packaged
from ....core.text.normal import HAN, traditional
from ....core.text.voice import Voice
from .algebra import AGGREGATES, COUNT, GRAINS, Query, Term, field_of, is_aggregate
from .calendar import Period

VALUES_LISTED = 6
_MIXED = re.compile(f"(?<=[{HAN}])(?=[A-Za-z])|(?<=[A-Za-z])(?=[{HAN}])")


def say(voice: Voice, reply: str, *operands: str, negated: bool = False, **parts: object) -> str:
    template: str = packaged(__package__, "replies")[voice.language][reply].split("|")[negated]
    return (traditional(template) if voice.traditional else template).format(*operands, **parts)


def spoken(name: str) -> str:
    """Without the letter that SQL needs before a name that opens with a digit."""
    return re.sub(r"^t_(?=\d)", "", name).replace("_", " ")


class Wording:
    def __init__(self, query: Query, voice: Voice) -> None:
        self._query, self._voice = query, voice

    def headings(self) -> list[str]:
        """Of its outputs, and then of its verdict. No two are alike."""
        query = self._query
        names = [
            each.value.field.name if each.op == "column" else self._words(each, query.table) for each in query.outputs
        ]
        names += [self._say("whether", what=self._words(query.verdict, query.table))] if query.verdict else []
        for at, name in enumerate(names):
            if name.casefold() in map(str.casefold, names[:at]):
                field = field_of(query.outputs[at])
                names[at] = f"{field.table if field else at + 1} {name}"
        return names

    def restatement(self) -> str:
        query, table = self._query, self._query.table
        ranked = query.order[0].by if query.limit else None
        is_broken_down = query.groups and not (query.limit or query.having)
        keys = [each for each in query.outputs if not is_aggregate(each)] if is_broken_down else []
        shown = [each for each in query.outputs if each not in (*keys, *query.within, ranked)] or list(query.outputs)
        shown = shown[-1:] if shown[-1:] and list(shown[-1].args) == shown[:-1] else shown
        shown = [each for each in shown if not any(each == test.args[0] for test in query.having)] or shown
        what = self._listed(shown) or self._say("all")
        line = what if shown == [COUNT] else self._say("select", what=what, table=spoken(table))
        line = self._say("once", line=line) if query.distinct else line
        for name, terms in (("where", query.where), ("group", keys), ("having", query.having)):
            if terms:
                line = self._say(name, line=line, what=self._listed(terms, "and" if name == "group" else "also"))
        if query.order and (query.limit or not query.groups):
            by, descending = query.order[0]
            end = self._say(("desc" if descending else "asc") + _dated(by))
            form = "sorted" if not query.limit else "nth" if query.nth else "first" if query.limit == 1 else "top"
            line = self._say(
                form, line=line, end=end, what=self._listed(each.by for each in query.order), limit=query.limit
            )
        line = self._say("within", line=line, what=self._listed(query.within)) if query.within else line
        line = self._say(f"outer_{query.outer}", line=line) if query.outer else line
        line = self._say("asked", whether=self.headings()[-1], line=line) if query.verdict else line
        return _MIXED.sub(" ", line) if self._voice.language == "zh" else line[:1].upper() + line[1:]

    def _say(self, reply: str, *operands: str, negated: bool = False, **parts: object) -> str:
        return say(self._voice, reply, *operands, negated=negated, **parts)

    def _listed(self, terms: Iterable[Term], last: str = "and", table: str = "") -> str:
        return self._joined([self._words(each, table or self._query.table) for each in terms], last)

    def _joined(self, items: Sequence[str], last: str) -> str:
        if last == "also" or len(items) < 2:
            return self._say(last).join(items)
        return self._say("list").join(items[:-1]) + self._say(last) + items[-1]

    def _words(self, node: Term, table: str, negated: bool = False) -> str:
        op, args = node.op, node.args
        if op == "not":
            return self._words(args[0], table, not negated)
        if op == "column":
            name, path = spoken(node.value.field.name), node.value.path
            owner = path[-1].source.name if path and path[-1].source.name != path[-1].target.name else ""
            return self._say("through", key=spoken(owner), name=name) if owner else name
        if op == "literal":
            is_whole = isinstance(node.value, float) and node.value.is_integer()
            return str(int(node.value) if is_whole else node.value)
        if op == "exists":
            child = node.value.source.table
            return self._filtered(self._say(op, spoken(child), negated=negated), args, child)
        if op in ("or", "and"):
            listed = self._listed(args, "or" if op == "or" else "also", table)
            return self._say("either" if op == "or" else "each", listed, negated=negated)
        operands = [self._words(each, table) for each in (args[:1] if op in AGGREGATES else args)]
        if op in AGGREGATES:
            said = self._say(op + _dated(args[0]) * (op in ("max", "min")), *operands, table=spoken(table))
            return self._filtered(said, args[1:], table)
        if op == "in":
            values, others = operands[1 : VALUES_LISTED + 1], len(operands) - 1 - VALUES_LISTED
            listed = self._say("more", listed=self._say("list").join(values), count=others) if others > 0 else ""
            return self._say(op, operands[0], listed or self._joined(values, "or"), negated=negated)
        if op == "between" and isinstance(first := args[1].value, date):
            if (grain := Period(first, args[2].value).grain) == "day":
                return self._say("=", *operands, negated=negated)
            if grain:
                parts = {
                    "year": first.year,
                    "quarter": (first.month + 2) // 3,
                    "month": first.month,
                    "name": f"{first:%B}",
                }
                return self._say(
                    "during", operands[0], say(self._voice, f"a_{grain}", negated=False, **parts), negated=negated
                )
        if op in "+-*/":
            operands = [f"({text})" if each.op in "+-*/" else text for each, text in zip(args, operands, strict=True)]
        return self._say(op + _dated(args[0]) if op[0] in "<>" else op, *operands, negated=negated)

    def _filtered(self, what: str, conditions: Sequence[Term], table: str) -> str:
        return self._say("filtered", what=what, where=self._listed(conditions, "also", table)) if conditions else what


def _dated(node: Term) -> str:
    field = field_of(node)
    return "_date" * (node.op in GRAINS or bool(field and field.kind == "date"))


def unit_of(node: Term) -> str:
    if field := field_of(node):
        return field.unit if field.kind == "number" else ""
    if node.op in ("share", "growth"):
        return "%"
    if node.op in ("count", "distinct", "days", "hours", *GRAINS) or not node.args:
        return ""
    if node.op in ("+", "-", "gap"):
        return unit if (unit := unit_of(node.args[0])) == unit_of(node.args[1]) else ""
    if node.op in ("*", "/"):
        one, other = map(unit_of, node.args)
        return "" if one and other else one or other * (node.op == "*")
    return unit_of(node.args[0])
