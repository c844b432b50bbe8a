"""A user's questions, from JSON Lines or CSV."""

import csv
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, Literal

from pydantic import ValidationError

from ..connectors.formats.decoding import read_text
from ..connectors.tables.dates import days_meant, read_date
from ..core.errors import Unreadable, UsageError
from ..core.patterns import tidy
from ..core.records import Record
from ..core.settings import explain
from ..core.text.names import name_key
from ..tools.toolbox import AsOf, Wording

MAX_BYTES = 100 << 20
# Each field's headers, compared without case, spaces or underscores. Others are ignored.
_HEADERS = {
    "question": "question questions query 问题",
    "answers": "answer answers expected expectedanswer expectedanswers 答案 预期答案 期望答案 标准答案",
    "sources": "source sources expectedsource expectedsources 来源 出处 预期来源",
    "decline": "decline shoulddecline unanswerable 拒答 应拒答",
    "as_of": "asof",
    "hide": "hide",
    "drafted_by": "draftedby",
}
_FIELDS = {header: field for field, headers in _HEADERS.items() for header in headers.split()}
_DECLINE = ("shoulddecline", "decline", "拒答", "应拒答")
_FLAGS = {"x": True, "是": True, "否": False} | dict.fromkeys(_DECLINE, True)


class Case(Record):
    question: Wording
    answers: tuple[str, ...] = ()
    """Any one will do."""
    sources: tuple[str, ...] = ()
    """All are needed."""
    decline: bool = False
    as_of: AsOf = None
    hide: tuple[str, ...] = ()
    """Sources that are taken away while it is asked."""
    drafted_by: Literal["rule", "llm"] | None = None


def read_cases(path: Path) -> list[Case]:
    if not path.is_file() or path.stat().st_size > MAX_BYTES:
        raise UsageError(f"{path} is not a file of at most {MAX_BYTES >> 20} MB. Name a JSON Lines or CSV file.")
    try:
        # A chat assistant gives its questions inside a code fence.
        text = re.sub(r"\A\s*```\w*|^```\s*\Z", "", read_text(path), flags=re.M)
        rows = list(_json_rows(text) if text.lstrip().startswith("{") else _csv_rows(text))
    except (Unreadable, csv.Error, UsageError) as error:
        raise UsageError(f"{path}: {error}") from None
    cases, order = [], _day_order(row for _, row in rows)
    for line, row in rows:
        try:
            cases.append(_case(row, order))
        except ValueError as error:
            why = explain(error) if isinstance(error, ValidationError) else error
            raise UsageError(f"{path}, line {line}: {why}.") from None
    if not cases:
        raise UsageError(f"{path} holds no questions.")
    return cases


def _json_rows(text: str) -> Iterator[tuple[int, Mapping[str, Any]]]:
    for number, line in enumerate(text.split("\n"), 1):
        try:
            yield from [(number, {**json.loads(line)})] if line.strip() else []
        except (ValueError, TypeError, RecursionError):
            raise UsageError(f"line {number} is not one JSON object.") from None


def _csv_rows(text: str) -> Iterator[tuple[int, Mapping[str, Any]]]:
    """The header is the first row with a cell that says `question`, which also shows the separator."""
    lines = text.splitlines(keepends=True)
    for start, line in enumerate(lines[:50]):
        for separator in ",;\t|":
            header = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            fields = [_FIELDS.get(name_key(cell)) for cell in header]
            if "question" in fields and len(set(fields) - {None}) > 1:
                rows = csv.reader(lines[start + 1 :], delimiter=separator, skipinitialspace=True)
                for row in (row for row in rows if "".join(row).strip() and row != header):
                    if "".join(row[len(header) :]).strip():
                        raise UsageError(
                            f"line {start + 1 + rows.line_num} has more cells than the header. Quote its text."
                        )
                    yield start + 1 + rows.line_num, dict(zip(header, row, strict=False))
                return
    raise UsageError("no header row has `question` beside `answer`, `sources` or `decline`.")


def _given(row: Mapping[str, Any]) -> dict[str, Any]:
    cells = {
        _FIELDS.get(name_key(key)): value.strip() if isinstance(value, str) else value for key, value in row.items()
    }
    return {field: value for field, value in cells.items() if field and value not in (None, "")}


def _day_order(rows: Iterable[Mapping[str, Any]]) -> str | None:
    """Whether days or months come first, if only one of the two reads every date."""
    moments = [moment for row in rows if (moment := read_date(str(_given(row).get("as_of", ""))))]
    orders = [order for order in ("dmy", "mdy") if all(getattr(moment, order) for moment in moments)]
    return orders[0] if len(orders) == 1 else None


def _case(row: Mapping[str, Any], order: str | None) -> Case:
    given = _given(row)
    if days := days_meant(str(given.get("as_of", "")), order):
        if len(days) > 1:
            raise ValueError(f"{given['as_of']} may be {days[0]} or {days[1]}. Write it as YYYY-MM-DD")
        given["as_of"] = days[0]
    given["answers"] = _listed(given.get("answers"), r"\|")
    for field in ("sources", "hide"):
        given[field] = [tidy(each) for each in _listed(given.get(field), r"[|;；\n]")]
    given["decline"] = _FLAGS.get(name_key(str(given.get("decline"))), given.get("decline", False))
    if [name_key(each) in _DECLINE for each in given["answers"]] == [True]:
        given |= {"answers": [], "decline": True}
    case = Case.model_validate(given)
    if not (case.answers or case.sources or case.decline):
        raise ValueError("give its answer, its sources, or that it should be declined")
    return case


def _listed(value: object, separators: str) -> list[str]:
    parts = value if isinstance(value, list) else [] if value is None else re.split(separators, str(value))
    return [str(part).strip() for part in parts if str(part).strip()]
