"""The `grep` tool. It matches with RE2, in Arrow and in DuckDB, so it takes linear time."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Annotated

from pydantic import Field

from ..core.errors import UsageError
from ..core.passages import Passage
from ..core.patterns import matches
from ..core.records import Record
from ..core.store.quoting import literal, quoted
from ..core.store.views import TableView
from ..core.text.normal import simplified, traditional
from ..core.text.voice import ENGLISH
from ..core.validity import in_force
from .caveats import of_unread
from .rows import id_of, row_line, sheets_of
from .toolbox import AsOf, SourceGlob, Tool, ToolArguments, Toolbox, offset_of

PAGE, LINE_LENGTH, SECTION_LENGTH, SOURCES_NAMED = 20, 160, 80, 12
# One query counts in so many tables.
TABLES_AT_ONCE = 25


class GrepArguments(ToolArguments):
    pattern: Annotated[str, Field(min_length=1, max_length=1000)]
    """Text within one line. Case matters only if it has a capital."""
    regex: bool = False
    """Whether it is a regular expression, in RE2's syntax."""
    source: SourceGlob = None
    cursor: str | None = None
    as_of: AsOf = None


class Match(Record):
    id: str
    source: str
    line: int | None = None
    """As `fetch` counts them. In a table, the row."""
    page: int | None = None
    section: str | None = None
    """The definition or heading that it stands under."""
    text: str


class GrepResult(Record):
    matches: list[Match]
    total: int
    """Of lines and rows that match, on all pages."""
    next_cursor: str | None = None
    notes: list[str] | None = None


def grep(box: Toolbox, arguments: GrepArguments) -> GrepResult:
    from ..core.store.lines import matching_lines

    box, pattern = box.matching(arguments.source), _expression(arguments)
    lines, tables = matching_lines(box.reader, pattern), _counted(box, pattern)
    start, total = offset_of(arguments.cursor), len(lines) + sum(tables.values())
    found = [
        Match(
            id=each.id,
            source=each.source,
            line=number,
            page=each.page,
            section=_section(box, each),
            text=_excerpt(text, pattern),
        )
        for each, number, text in lines.read(start, start + PAGE)
    ]
    skipped = max(0, start - len(lines))
    for view, count in tables.items():
        if skipped < count and len(found) < PAGE:
            found += _rows(box, view, pattern, skipped, PAGE - len(found))
        skipped = max(0, skipped - count)
    is_cut = start + PAGE < total
    notes = [*_hints(box, arguments, total), *box.notes_of_store(), *([] if total else of_unread(box, "")[1])]
    by_table = (Counter({view.source: count}) for view, count in tables.items())
    if is_cut and not start and len(counts := sum(by_table, lines.by_source())) > 1:
        notes.insert(
            0, "By source: " + ENGLISH.some_of([f"{name} {n}" for name, n in counts.most_common()], SOURCES_NAMED)
        )
    return GrepResult(
        matches=found, total=total, next_cursor=str(start + PAGE) if is_cut else None, notes=notes or None
    )


def _expression(arguments: GrepArguments) -> str:
    given = arguments.pattern.encode(errors="replace").decode()
    if "\n" in given:
        raise UsageError("A pattern matches within one line. Give one line of it.")
    # Chinese is found in either script.
    forms = dict.fromkeys(
        [given] if arguments.regex or given.isascii() else [given, simplified(given), traditional(given)]
    )
    expression = given if arguments.regex else "|".join(re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", each) for each in forms)
    letters = re.sub(r"\\[pP]\{\w+\}|\\.|\(\?P<", "", given) if arguments.regex else given
    return f"(?m{'i' * (letters == letters.lower())}){expression}"


def _hints(box: Toolbox, arguments: GrepArguments, total: int) -> Iterator[str]:
    if total:
        return
    yield f"No line has it. Files searched: {len(box.readable()):,}."
    dated = (name for name, own in box.visible.validity.items() if not in_force(own, box.scope.day))
    if count := sum(name in box.visible.permitted and matches(arguments.source or "**", name) for name in dated):
        yield f"Not searched, since they are not in force on {box.scope.day}: {count:,}. `as_of` gives another day."
    if not arguments.regex and re.search(r"[|^]|\.[*+]|\\[a-z(.]", arguments.pattern):
        yield "It was taken literally. For a regular expression, set `regex`."
    elif arguments.pattern != arguments.pattern.lower() and not arguments.regex:
        yield "In lower case it would match any case."


def _section(box: Toolbox, passage: Passage) -> str | None:
    headings = passage.headings[passage.headings[:1] == (box.title_of(passage),) :]
    return " > ".join(headings[-2:])[-SECTION_LENGTH:] or None


def _excerpt(line: str, pattern: str) -> str:
    from ..core.store.lines import place_of

    text = line.strip()
    if len(text) <= LINE_LENGTH:
        return text
    start = min(max(0, place_of(pattern, text) - LINE_LENGTH // 3), len(text) - LINE_LENGTH)
    return "…" * (start > 0) + text[start : start + LINE_LENGTH] + "…" * (start + LINE_LENGTH < len(text))


def _test(view: TableView, pattern: str) -> str:
    """Each cell is a line, so that ^ and $ are its ends."""
    cells = ", ".join(f"CAST({quoted(column.name)} AS VARCHAR)" for column in view.columns)
    return f"regexp_matches(concat_ws(chr(10), {cells}), {literal(pattern)})"


def _counted(box: Toolbox, pattern: str) -> dict[TableView, int]:
    views, counts = sorted(sheets_of(box), key=lambda view: view.source), list[int]()
    for start in range(0, len(views), TABLES_AT_ONCE):
        parts = (
            f"(SELECT count(*) FROM {quoted(v.name)} WHERE {_test(v, pattern)})"
            for v in views[start : start + TABLES_AT_ONCE]
        )
        counts += [int(cell or 0) for cell in box.catalog.run(f"SELECT {', '.join(parts)}").rows[0]]
    return {view: count for view, count in zip(views, counts, strict=True) if count}


def _rows(box: Toolbox, view: TableView, pattern: str, skipped: int, wanted: int) -> Sequence[Match]:
    numbered = f'SELECT row_number() OVER () AS "row number", * FROM {quoted(view.name)}'
    query = f"SELECT * FROM ({numbered}) WHERE {_test(view, pattern)} ORDER BY 1 LIMIT {wanted} OFFSET {skipped}"
    place = {"id": id_of(box, view), "source": view.source, "page": view.page}
    return [
        Match.model_validate(place | {"line": number, "text": _excerpt(row_line(cells), pattern)})
        for number, *cells in box.catalog.run(query, wanted).rows
    ]


GREP = Tool(
    "grep",
    "Find exact text or a regular expression in every file, including PDF, Word and spreadsheets. Use it first for a "
    "symbol, an error message, a name or a number. One line a match, with its section and the true `total`. "
    "Read around a match with `fetch` and `lines`.",
    GrepArguments,
    GrepResult,
    grep,
)
