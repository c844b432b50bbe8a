"""The `fetch` tool."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from pydantic import Field, field_validator

from ..core.errors import UsageError
from ..core.passages import Passage
from ..core.patterns import tidy
from ..core.records import Record
from ..core.store.quoting import quoted
from ..core.store.views import TableView
from ..core.text.normal import width
from .rows import header_lines, row_line, sheets_of
from .toolbox import RESULT_WIDTH, AsOf, Tool, ToolArguments, Toolbox, Wording, offset_of

# No page of text holds more passages, or more rows, than this.
PAGE_PASSAGES, PAGE_ROWS = 300, 50
_LINES = re.compile(r"L?(\d{1,9})(?: ?([-–:,]) ?L?(\d{1,9})?)?")


class FetchArguments(ToolArguments):
    id: Wording
    """A file's path, or the `id` of a passage or match."""
    lines: str | None = None
    """Such as "10-40", "10-" or "10". Of a table, its rows."""
    around: int = Field(0, ge=0, le=50)
    """With a passage's id: so many more passages on each side."""
    cursor: str | None = None
    as_of: AsOf = None

    @field_validator("lines", mode="before")
    @classmethod
    def _range(cls, given: object) -> object:
        text = "-".join(map(str, given)) if isinstance(given, list | tuple) else str(given).strip()
        if not (match := _LINES.fullmatch(text)) or not 0 < int(match[1]) <= int(match[3] or match[1]):
            raise ValueError('write it as "10-40", counting from 1')
        return text

    @property
    def span(self) -> tuple[int, int | None]:
        """The first and the last line."""
        match = _LINES.fullmatch(self.lines or "1-")
        assert match
        return int(match[1]), int(match[3]) if match[3] else None if match[2] else int(match[1])


class FetchResult(Record):
    id: str
    title: str
    url: str
    text: str
    metadata: dict[str, Any]
    next_cursor: str | None = None


def passage_by_id(box: Toolbox, wanted: str) -> Passage | None:
    if not (parts := re.fullmatch(r"(.+)#(\d{1,7})-\w+", wanted)):
        return None
    return next((passage for passage in box.reader.passages(parts[1], int(parts[2]), 1) if passage.id == wanted), None)


def passages_named(box: Toolbox, wanted: str, cursor: str | None) -> list[Passage]:
    """One part of a document, or a passage and those around it."""
    if passage := passage_by_id(box, wanted):
        return box.reader.passages(passage.source, max(passage.ordinal - 1, 0), 4)
    if found := list(_within_budget(box.reader.passages(tidy(wanted), offset_of(cursor), PAGE_PASSAGES))):
        return found
    raise UsageError(f"There is no passage or document {wanted}, or no more of it. {box.similar_to(wanted)}".strip())


def _within_budget(passages: Sequence[Passage]) -> Iterator[Passage]:
    room = RESULT_WIDTH
    for passage in passages:
        yield passage
        if (room := room - width(passage.text)) < 0:
            return


def fetch(box: Toolbox, arguments: FetchArguments) -> FetchResult:
    passage = passage_by_id(box, arguments.id)
    if passage and not arguments.lines:
        return _passage(box, passage, arguments)
    name, table = (passage.source, None) if passage else _named(box, arguments.id)
    sheets = [table] if table else sheets_of(box, name)
    text = "" if table else "".join(each.original.text for each in box.reader.document(name) if each.original)
    if sheets and arguments.lines and len(sheets) > 1 and not text:
        raise UsageError(f"{name} has several tables. For rows, give one as the id: {name}#{sheets[0].name}.")
    # A cursor is a place in the text, or the number of a table and of its next row.
    place, _, row = (arguments.cursor or "").partition(":")
    if row or not text or (arguments.lines and len(sheets) == 1 and not passage):
        part, cursor, facts = _rows(box, sheets, arguments, offset_of(place), offset_of(row))
    else:
        part, cursor, facts = _lines(text, 1, arguments)
        if sheets and not cursor and not arguments.lines:
            rows, cursor, _ = _rows(box, sheets, arguments, 0, 0)
            part += f"\n\n{rows}"
    return FetchResult(
        id=arguments.id if table else name,
        title=box.visible.permitted[name].title or name,
        url=box.url_of(name),
        text=part,
        metadata=_metadata(box, name, tables=box.catalog.names_from(name), **facts),
        next_cursor=cursor,
    )


def _named(box: Toolbox, wanted: str) -> tuple[str, TableView | None]:
    name, readable = wanted if wanted in box.visible.permitted else tidy(wanted), box.readable()
    if (source := box.reader.sources.get(name)) and source.skipped:
        raise UsageError(f"{name} was skipped. {source.skipped}")
    if name in readable:
        return name, None
    if table := next((v for v in box.catalog.stored.values() if name in (v.name, f"{v.source}#{v.name}")), None):
        return table.source, table
    hint = (
        box.similar_to(re.sub(r"#[^#]*$", "", name))
        or "Use an `id` or `source` from a recent result, with the same `as_of`."
    )
    raise UsageError(f"Nothing has the id {wanted}. {hint}")


def _passage(box: Toolbox, passage: Passage, arguments: FetchArguments) -> FetchResult:
    """Code is its own lines. Prose comes under its headings, without which it may not say what it is about."""
    source, facts = box.reader.sources[passage.source], {"lines": passage.lines()}
    text, cursor = passage.text if source.form == "code" else passage.shown, None
    if arguments.around:
        near = box.reader.document(passage.source)[
            max(0, passage.ordinal - arguments.around) : passage.ordinal + arguments.around + 1
        ]
        own = [each.original for each in near if each.original and each.original.text]
        whole = "".join(each.text for each in own) or "\n\n".join(each.shown for each in near)
        text, cursor, shown = _lines(whole, own[0].line if own else 1, arguments)
        facts = {"lines": shown["lines"]} if own else {}
    section = " > ".join(passage.headings) if source.form == "code" else None
    return FetchResult(
        id=passage.id,
        title=box.title_of(passage),
        url=box.url_of(passage.source, passage),
        text=text,
        metadata=_metadata(box, passage.source, page=passage.page, section=section, **facts),
        next_cursor=cursor,
    )


def _lines(text: str, first: int, arguments: FetchArguments) -> tuple[str, str | None, dict[str, Any]]:
    """As much as fits of the lines wanted, and whole lines where it can. The parts join to the whole."""
    starts = [0, *(end.end() for end in re.finditer("\n(?=.)", text, re.S))]
    low, high = arguments.span
    if low > len(starts):
        raise UsageError(f"It has only {len(starts):,} lines.")
    start, stop = (
        max(starts[low - 1], offset_of(arguments.cursor)),
        starts[high] if high and high < len(starts) else len(text),
    )
    part = text[start : min(stop, start + RESULT_WIDTH)]
    part = part[: len(part) * RESULT_WIDTH // max(RESULT_WIDTH, width(part))]
    if start + len(part) < stop:
        part = part[: part.rfind("\n") + 1] or part
    top = first + text.count("\n", 0, start)
    facts = {"lines": (top, top + part.removesuffix("\n").count("\n")), "total_lines": len(starts)}
    return part, str(start + len(part)) if start + len(part) < stop else None, facts


def _rows(
    box: Toolbox, sheets: Sequence[TableView], arguments: FetchArguments, place: int, done: int
) -> tuple[str, str | None, dict[str, Any]]:
    """Markdown tables, from the row after `done` of the sheet at `place`."""
    (low, high), parts, facts, room = arguments.span, [], {}, RESULT_WIDTH
    for number, view in list(enumerate(sheets))[place:]:
        start = max(low - 1, done) if number == place else 0
        wanted = min(high - start, 1000) if high else PAGE_ROWS
        total = int(box.catalog.run(f"SELECT count(*) FROM {quoted(view.name)}").rows[0][0] or 0)
        if start >= total > 0 or wanted < 1:
            raise UsageError(f"{view.name} has only {total:,} rows.")
        lines: list[str] = []
        for row in box.catalog.run(f"SELECT * FROM {quoted(view.name)} LIMIT {wanted} OFFSET {start}", wanted).rows:
            if room > 0 or not lines:
                lines.append(row_line(row))
                room -= width(lines[-1])
        end = start + len(lines)
        title = f"Table {view.name}, rows {start + bool(lines)}-{end} of {total}. Query it with `sql`."
        parts.append("\n".join([title, "", header_lines(view), *lines, "", ""]))
        facts = {"lines": (start + 1, end), "total_lines": total} if len(sheets) == 1 else {}
        if end < min(high or total, total) or (room <= 0 and sheets[number + 1 :]):
            return "".join(parts), f"{number}:{end}" if end < total else f"{number + 1}:0", facts
    return "".join(parts), None, facts


def _metadata(box: Toolbox, source: str, **more: object) -> dict[str, Any]:
    facts = {"source": source, **more, **box.edition_of(source), "later_edition": box.visible.later.get(source)}
    return {key: value for key, value in facts.items() if value}


FETCH = Tool(
    "fetch",
    "Read a file by its path, or a passage by its `id`. A text file comes line for line, and a sheet as rows. Ask for "
    "just the `lines` that you need. A long text comes in parts: pass `next_cursor` as `cursor`.",
    FetchArguments,
    FetchResult,
    fetch,
)
